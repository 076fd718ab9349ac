package page

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lockpick/lockpick/checker"
	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, events ...history.Event) string {
	t.Helper()
	path, err := (&result.Folder{Dir: t.TempDir()}).SaveHistory("run", events)
	must(t, err)
	return path
}

func begin(clients ...string) history.Event {
	header := &history.Header{Version: history.Version, Kind: "mutex", Generated: true, Clients: clients}
	return history.Event{Process: history.Runner, Type: history.Info, F: history.Begin, Header: header}
}

// load writes a history in which twenty clients take turns, with an operation every 100 µs and a
// fault every 2 s.
func load(t *testing.T, operations int) string {
	t.Helper()
	path := save(t, begin())
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	w := bufio.NewWriterSize(file, 1<<20)
	for i := range operations {
		// Under the race detector, fmt or a history.Writer would take longer than the page does.
		at, who, f := i*100_000, `,"process":`+strconv.Itoa(i/2%20), []string{history.Acquire, history.Release}[i%2]
		_, _ = w.WriteString(`{"time":` + strconv.Itoa(at) + who + `,"type":"invoke","f":"` + f + "\"}\n" +
			`{"time":` + strconv.Itoa(at+50_000) + who + `,"type":"ok","f":"` + f + "\"}\n")
		if i%20_000 == 10_000 {
			_, _ = fmt.Fprintf(w, `{"time":%d,"process":"nemesis","type":"ok","f":"cut","fault":%d}`+"\n", at+60_000, i)
		}
	}
	must(t, w.Flush())
	must(t, file.Close())
	return path
}

func failure(text, path string, at time.Duration) result.Run {
	story := []checker.Line{{Who: text, Text: "get /x -> " + text}, {Text: text, Fault: true}, {Time: at, Who: text, Text: text}}
	return result.Run{Scenario: text, Recipe: text, Expected: "pass", Verdict: checker.Fail, History: path, Notes: []string{text}, Violations: []result.Violation{{
		Violation: checker.Violation{ID: text, Guarantee: text, Message: text, Time: at, Story: story}, Command: text,
	}}}
}

func render(t *testing.T, r result.Result) string {
	t.Helper()
	var page bytes.Buffer
	must(t, Write(&page, r))
	if page.Len() >= 5_000_000 {
		t.Errorf("the page has %d bytes", page.Len())
	}
	return page.String()
}

func TestMillionOperations(t *testing.T) {
	t.Parallel()
	r := result.New([]result.Run{failure("a", load(t, 1_000_000), 70*time.Second)}, 1, 0)
	began := time.Now()
	page := render(t, r)
	t.Logf("%d bytes in %s", len(page), time.Since(began))
	if !strings.Contains(page, "[70000000,50,0,0,0]") {
		t.Error("the call at the violation is not drawn")
	}
}

func TestHundredsOfRunsWithLongErrors(t *testing.T) {
	t.Parallel()
	path, r := load(t, 200), result.Result{Verdict: checker.Fail}
	for i := range 600 {
		r.Runs = append(r.Runs, failure(fmt.Sprint(i, strings.Repeat("<", 2000)), path, time.Millisecond))
	}
	if page := render(t, r); !strings.Contains(page, "600 findings") || !strings.Contains(page, "more findings") {
		t.Error("the page does not say what it left out")
	}
}

func TestWindowsHaveEverySpan(t *testing.T) {
	t.Parallel()
	path, broke := load(t, 40_000), []checker.Violation{{Time: 2 * time.Second}}
	whole := readTrace(path, broke, budget{spans: 1e6, faults: 9}).timeline
	part := readTrace(path, broke, budget{spans: 2000, faults: 9}).timeline
	if len(whole.Spans) != 60_000 || len(part.Spans) > 2000 || len(part.Windows) != 4 {
		t.Fatalf("kept %d spans, in %v", len(part.Spans), part.Windows)
	}
	for _, s := range whole.Spans {
		within := slices.ContainsFunc(part.Windows, func(w [2]int64) bool { return s[0] < w[1] && s[0]+s[1] > w[0] })
		if within && !slices.Contains(part.Spans, s) {
			t.Fatalf("%v is missing from %v", s, part.Windows)
		}
	}
}

func TestLostReplyIsDrawnFromTheLastServer(t *testing.T) {
	story := []checker.Line{
		{Time: 1, Who: "a", Text: "exists /x -> ok"},
		{Time: 2, Who: "a", Text: `the reply "create /x -> ok" is lost, with its connection`, Fault: true},
		{Time: 3, Who: "a", Text: "acquire fails: x -> y"},
		{Time: 4, Who: "a", Text: "still owns /x"},
	}
	path := save(t, begin("a"), history.Event{Time: 1, Type: history.Info, F: history.Wire, Server: 2})
	d := newDiagram(story, readTrace(path, []checker.Violation{{Story: story}}, fullBudget).witness)
	if !slices.Equal(d.Lanes, []lane{{"a", false}, {"server-2", true}}) || d.Steps[2].Arrows != nil || d.Steps[3].Kind != "broke" ||
		!slices.Equal(d.Steps[1].Arrows, []arrow{{Text: "create /x"}, {Text: "ok", Back: true, Stopped: "lost"}}) {
		t.Errorf("got %+v", d)
	}
}

func TestMissingHistory(t *testing.T) {
	page := render(t, result.New([]result.Run{failure("a", filepath.Join(t.TempDir(), "gone"), 1)}, 1, 0))
	if !strings.Contains(page, "No timeline") || !strings.Contains(page, "Guarantee broken") {
		t.Error("a finding with no history must keep its diagram")
	}
}
