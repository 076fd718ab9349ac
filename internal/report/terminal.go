// Package report tells results to people.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

// Terminal prints runs as they end, and tells each finding's story once.
type Terminal struct {
	w      io.Writer
	colour bool
	told   map[string]bool
}

// IsTerminal reports whether w is one.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// NewTerminal uses colour only on a terminal, and not with NO_COLOR set.
func NewTerminal(w io.Writer) *Terminal {
	return &Terminal{w: w, colour: IsTerminal(w) && os.Getenv("NO_COLOR") == "", told: map[string]bool{}}
}

// The terminal's codes for styles.
const (
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "33"
)

var verdictStyles = map[checker.Verdict]string{checker.Pass: green, checker.Fail: red, checker.Inconclusive: yellow}

func (t *Terminal) paint(style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (t *Terminal) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(t.w, format, args...) // With the output gone there is no one to tell.
}

func (t *Terminal) verdict(v checker.Verdict) string {
	return t.paint(verdictStyles[v], strings.ToUpper(string(v)))
}

// Run prints one run's verdict, the settings that it holds under, and what broke.
func (t *Terminal) Run(run result.Run) {
	title := cmp.Or(strings.TrimSpace(run.Scenario+"  "+run.Recipe), run.History)
	t.printf("%s  %s\n", t.verdict(run.Verdict), plain(strings.TrimSpace(title+"  "+Expectation(run))))
	t.printf("      %s\n", t.paint(faint, plain(Facts(run))))
	if run.Search != nil {
		for _, line := range Coverage(run.Search) {
			t.printf("      %s\n", plain(line))
		}
	}
	for _, line := range Judgements(run) {
		t.printf("      %s\n", t.paint(faint, line))
	}
	for _, warning := range run.Warnings {
		t.printf("      %s\n", t.paint(yellow, "warning: "+plain(warning)))
	}
	if m := run.Measures; m != nil {
		t.printf("      %s\n", t.paint(faint, fmt.Sprintf("%.0f handoffs a second; each takes %.1f messages and wakes %.1f waiters",
			m.HandoffsPerSecond, m.MessagesPerHandoff, m.WakeupsPerHandoff)))
	}
	for _, v := range run.Suspects {
		t.printf("      unconfirmed %s: %s\n", v.Guarantee, plain(v.Message))
	}
	remarks := run.Notes
	if run.Outcome() == checker.Inconclusive {
		remarks = slices.Concat(run.Doubts, remarks)
	}
	for _, remark := range remarks {
		t.printf("      %s\n", plain(remark))
	}
	for _, v := range run.Violations {
		t.Finding(run.Scenario, v)
	}
}

// Finding tells a violation's story, or only its id if it is known or has been told.
func (t *Terminal) Finding(scenario string, v result.Violation) {
	if key := fmt.Sprintln(scenario, v.ID, v.Guarantee, v.Recurred); v.Known || t.told[key] {
		t.printf("      %s%s\n", plain(v.ID), map[bool]string{true: " (known)"}[v.Known])
	} else {
		t.told[key] = true
		t.story(v)
	}
}

// Judgements says what became of each guarantee, as lines.
func Judgements(run result.Run) (lines []string) {
	for _, judgement := range []checker.Judgement{checker.Broken, checker.Held, checker.NotJudged} {
		names := run.Guarantees(judgement)
		for i, name := range names {
			if why := run.NotJudged[name]; why != "" {
				names[i] += " (" + plain(why) + ")"
			}
		}
		if len(names) > 0 {
			lines = append(lines, string(judgement)+": "+strings.Join(names, ", "))
		}
	}
	return lines
}

// Renamings tells, as lines, what to write in place of known ids of the former kind.
func Renamings(renamed map[string][]string) (lines []string) {
	for _, id := range slices.Sorted(maps.Keys(renamed)) {
		lines = append(lines, fmt.Sprintf("%s is an id of the former kind, which several bugs can share; in its place write %s",
			id, strings.Join(renamed[id], " or ")))
	}
	return lines
}

// Recurrence says how often a finding's replay failed. It is empty if there were no replays.
func Recurrence(v result.Violation) string {
	if v.Replays == 0 {
		return ""
	}
	text := fmt.Sprintf("recurred in %d of %s", v.Recurred, Count(v.Replays, "replay"))
	if v.Recurred == 0 {
		text += ", but the saved history proves it"
	}
	return text
}

// Expectation says what a run was to break, and whether it did. It is empty if it was to pass.
func Expectation(run result.Run) string {
	switch outcome := run.Outcome(); {
	case run.Expected == scenarios.Pass:
		return ""
	case outcome == checker.Pass:
		return "breaks " + run.Expected + ", as expected"
	default:
		return "but was expected to break " + run.Expected
	}
}

// Facts are what a run did, and the settings that its verdict holds under.
func Facts(run result.Run) string {
	facts := slices.Concat(counts(run), settings(run.Settings))
	if run.Scenario != "" {
		facts = append(facts, fmt.Sprint("seed ", run.Seed))
	}
	return strings.Join(facts, ", ")
}

func counts(run result.Run) []string {
	parts := []string{Count(run.Operations, "operation"), Count(run.Faults, "fault")}
	if run.Search != nil {
		return parts
	}
	if run.Faults > 0 && run.HoldsAfterFault > 0 {
		parts = append(parts, fmt.Sprint(run.HoldsAfterFault, " succeeded after the last"))
	}
	for _, c := range []struct {
		n    int
		noun string
	}{{run.ExcusedOverlaps, "excused overlap"}, {run.LostUpdates, "lost update"}, {run.FencedWrites, "fenced-off write"}} {
		if c.n > 0 {
			parts = append(parts, Count(c.n, c.noun))
		}
	}
	return parts
}

func settings(s result.Settings) (parts []string) {
	add := func(set bool, part ...string) {
		if set {
			parts = append(parts, part...)
		}
	}
	add(s.Store != "", s.Store+" "+s.Topology)
	add(s.Servers > 0, Count(s.Servers, "server"))
	add(s.Observers > 0, Count(s.Observers, "observer"))
	add(s.Permits > 0, Count(s.Permits, "permit"))
	add(s.Lease != "", "lease "+s.Lease, "bound "+s.Bound)
	add(s.RTT != "", "rtt "+s.RTT)
	for _, name := range slices.Sorted(maps.Keys(s.Versions)) {
		parts = append(parts, name+" "+s.Versions[name])
	}
	for _, key := range slices.Sorted(maps.Keys(s.Set)) {
		parts = append(parts, key+"="+s.Set[key])
	}
	return parts
}

func (t *Terminal) story(v result.Violation) {
	t.printf("\n  %s  %s\n\n", t.paint(red, v.Guarantee), plain(v.Message))
	width := 0
	for _, line := range v.Story {
		width = max(width, len(line.Who))
	}
	for _, line := range v.Story {
		text := plain(line.Text)
		if line.Fault {
			text = t.paint(yellow, "! "+text)
		}
		t.printf("  %7dms  %-*s  %s\n", line.Time.Milliseconds(), width, plain(line.Who), text)
	}
	t.printf("\n")
	if recurrence := Recurrence(v); recurrence != "" {
		t.printf("  %s\n", recurrence)
	}
	t.printf("  id:      %s\n", plain(v.ID))
	if v.Command != "" {
		t.printf("  replay:  %s\n", plain(v.Command))
	}
	t.printf("\n")
}

// Summary closes the output. The folder may be empty.
func (t *Terminal) Summary(r result.Result, folder string) {
	expected := 0
	for _, run := range r.Runs {
		if run.Outcome() == checker.Pass {
			expected++
		}
	}
	t.printf("\n")
	for _, id := range r.Fixed {
		t.printf("known, but not seen this time: %s\n", plain(id))
	}
	for _, doubt := range slices.Concat(Renamings(r.Renamed), r.Doubts) {
		t.printf("%s\n", plain(doubt))
	}
	took := time.Duration(r.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	if r.Comparison != nil {
		t.printf("%s in %s\n", Count(len(r.Runs), "run"), took)
	} else {
		t.printf("%s  %d of %s ended as expected, in %s\n", t.verdict(r.Verdict), expected, Count(len(r.Runs), "run"), took)
	}
	if folder != "" {
		t.printf("      saved in %s\n", plain(folder))
		t.printf("      report:  %s\n", plain(filepath.Join(folder, result.HTMLFile)))
	}
}

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// plain keeps a library's error text from moving the cursor or starting a line of its own.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
