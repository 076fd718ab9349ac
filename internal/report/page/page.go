// Package page writes a result as report.html: one file that needs no network.
package page

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"strings"

	"github.com/lockpick/lockpick/internal/report"
	"github.com/lockpick/lockpick/internal/result"
)

const (
	maxSize     = 4_900_000 // bytes
	longestText = 400       // bytes of a name or an error
)

// budget is how much the whole page may show. Its timelines share the spans, bins and faults.
type budget struct{ findings, runs, points, timelines, spans, bins, faults int }

var fullBudget = budget{findings: 80, runs: 1000, points: 1000, timelines: 300, spans: 60_000, bins: 16_384, faults: 6000}

func (b budget) halved() budget {
	return budget{b.findings / 2, b.runs / 2, b.points / 2, b.timelines / 2, b.spans / 2, b.bins / 2, b.faults / 2}
}

//go:embed assets
var assets embed.FS

// Write writes the page, with timelines of those of the result's histories that can be read.
func Write(w io.Writer, r result.Result) error {
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"clip": clip, "count": report.Count, "facts": report.Facts, "judgements": report.Judgements,
		"renamings":   report.Renamings,
		"recurrence":  report.Recurrence,
		"expectation": report.Expectation,
		"coverage":    report.Coverage, "charts": report.Charts, "footnotes": report.Footnotes, "cellText": report.CellText,
		"css": asset[template.CSS], "js": asset[template.JS],
	}).ParseFS(assets, "assets/*.html")
	if err != nil {
		return err
	}
	// The full budget fits unless names and errors are both many and long.
	for b := fullBudget; ; b = b.halved() {
		var text bytes.Buffer
		if err := layout.Execute(&text, newView(r, b)); err != nil {
			return err
		}
		if text.Len() <= maxSize || b.findings == 0 {
			_, err := text.WriteTo(w)
			return err
		}
	}
}

func asset[T ~string](name string) (T, error) {
	text, err := assets.ReadFile("assets/" + name)
	return T(text), err
}

func clip(text string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + "…"
}

// first returns at most n of the items, and how many that leaves out.
func first[T any](items []T, n int) ([]T, int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}
