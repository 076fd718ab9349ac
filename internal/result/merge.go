package result

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/lockpick/lockpick/checker"
)

// Load reads a result, from its folder or its file. Its paths are mended if the folder has moved,
// as it does when CI gathers the shards' folders.
func Load(path string) (r Result, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, File)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > Version:
		return r, fmt.Errorf("%s has format version %d, and this lockpick reads up to %d: upgrade it", path, r.Version, Version)
	case err != nil:
		return r, fmt.Errorf("%s: %w", path, err)
	case !slices.Contains([]checker.Verdict{checker.Pass, checker.Fail, checker.Inconclusive}, r.Verdict):
		return r, fmt.Errorf("%s is not a result: it has no verdict", path)
	}
	for i := range r.Runs {
		r.Runs[i].rename(func(old string) string {
			// The result is a command's, with a folder for each run, or one run's own.
			for _, sub := range []string{filepath.Base(filepath.Dir(old)), ""} {
				moved := filepath.Join(filepath.Dir(path), sub, filepath.Base(old))
				if _, err := os.Stat(moved); err == nil {
					return moved
				}
			}
			return old
		})
	}
	return r, nil
}

// rename changes every path that the run has.
func (r *Run) rename(moved func(old string) string) {
	move := func(old string) string {
		if old == "" {
			return ""
		}
		return moved(old)
	}
	r.History = move(r.History)
	for i := range r.Violations {
		v := &r.Violations[i]
		v.Move(move(v.Replay))
		v.History = move(v.History)
	}
}

// Merge makes one result of several. The shards of a search become one run, which cannot pass with
// a shard missing.
func Merge(results []Result, known Known) Result {
	var runs []Run
	var doubts []string
	var took time.Duration
	var comparison *Comparison
	for _, r := range results {
		doubts, took = append(doubts, r.Doubts...), max(took, time.Duration(r.Seconds*float64(time.Second)))
		if r.Comparison != nil && len(results) == 1 {
			comparison = r.Comparison
		}
		for _, run := range r.Runs {
			for i, v := range run.Violations {
				run.Violations[i].Known = v.Known || !known.Lacks(v.Violation)
			}
			if i := slices.IndexFunc(runs, run.sameSearch); i >= 0 {
				runs[i].absorb(run)
			} else {
				runs = append(runs, run)
			}
		}
	}
	for i := range runs {
		if run := &runs[i]; run.Search != nil {
			doubts = append(doubts, run.missingShards()...)
			run.Conclude()
		}
	}
	merged := New(runs, results[0].Seed, took, slices.Compact(slices.Sorted(slices.Values(doubts)))...)
	if merged.Comparison = comparison; comparison != nil {
		merged.Verdict = results[0].Verdict
	}
	return merged
}

func (r Run) sameSearch(o Run) bool {
	return r.Search != nil && o.Search != nil && len(r.Search.Shards) > 0 && len(o.Search.Shards) > 0 &&
		r.Recipe == o.Recipe && r.Search.Depth == o.Search.Depth && r.Search.Shards[0].Of == o.Search.Shards[0].Of &&
		reflect.DeepEqual(r.Settings, o.Settings)
}

func (r *Run) absorb(o Run) {
	r.Counts, r.Trials, r.Seconds = r.Plus(o.Counts), r.Trials+o.Trials, max(r.Seconds, o.Seconds)
	r.Doubts, r.Notes = union(r.Doubts, o.Doubts), union(r.Notes, o.Notes)
	r.Suspects, r.Warnings = append(r.Suspects, o.Suspects...), union(r.Warnings, o.Warnings)
	for guarantee, judgement := range o.Judged {
		r.Judge(guarantee, judgement, o.NotJudged[guarantee])
	}
	for _, v := range o.Violations {
		if i := slices.IndexFunc(r.Violations, func(own Violation) bool { return own.ID == v.ID }); i >= 0 {
			r.Violations[i].Count += v.Count
			r.Violations[i].Known = r.Violations[i].Known || v.Known
		} else {
			r.Violations = append(r.Violations, v)
		}
	}
	s, other := r.Search, o.Search
	s.Shards, s.Complete = union(s.Shards, other.Shards), s.Complete && other.Complete
	s.Planned, s.Done, s.Deeper, s.Starved = s.Planned+other.Planned, s.Done+other.Done, s.Deeper+other.Deeper, s.Starved+other.Starved
	for _, site := range other.Sites {
		i := slices.IndexFunc(s.Sites, func(own *Site) bool { return own.String() == site.String() })
		if i < 0 {
			s.Sites = append(s.Sites, site)
			continue
		}
		for fault, tally := range s.Sites[i].Faults {
			site.Faults[fault] = site.Faults[fault].Plus(tally)
		}
		s.Sites[i] = site
	}
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

func (r *Run) missingShards() (doubts []string) {
	shards := r.Search.Shards
	for i := 1; len(shards) > 0 && i <= shards[0].Of; i++ {
		if shard := (Shard{i, shards[0].Of}); !slices.Contains(shards, shard) {
			doubts = append(doubts, fmt.Sprintf("shard %s of the search of %s is missing", shard, r.Recipe))
		}
	}
	return doubts
}
