package page

import (
	"maps"
	"slices"

	"github.com/lockpick/lockpick/internal/result"
)

// grid is a search's messages against its faults.
type grid struct {
	Run    result.Run
	Faults []string
	Rows   []gridRow
	More   int
}

type gridRow struct {
	*result.Site
	Opens bool // it is the first of its script
	Cells []result.Tally
}

func newGrid(run result.Run, most int) grid {
	faults, scripts := map[string]bool{}, map[string]int{}
	for _, site := range run.Search.Sites {
		for fault := range site.Faults {
			faults[fault] = true
		}
		if _, seen := scripts[site.Script]; !seen {
			scripts[site.Script] = len(scripts)
		}
	}
	g := grid{Run: run, Faults: slices.Sorted(maps.Keys(faults))}
	sites := slices.Clone(run.Search.Sites)
	if len(sites) > most { // What broke must not be what is left out.
		slices.SortStableFunc(sites, func(a, b *result.Site) int { return b.Total().Broke - a.Total().Broke })
		sites, g.More = first(sites, most)
	}
	// Merged shards each bring some of every script's points.
	slices.SortStableFunc(sites, func(a, b *result.Site) int {
		if a.Script == b.Script {
			return a.Step - b.Step
		}
		return scripts[a.Script] - scripts[b.Script]
	})
	for i, site := range sites {
		row := gridRow{Site: site, Opens: i == 0 || sites[i-1].Script != site.Script}
		for _, fault := range g.Faults {
			row.Cells = append(row.Cells, site.Faults[fault])
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
