package page

import (
	"bytes"
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/internal/result"
)

const hostile = `</script><img src=x onerror=console.log(1)>'"><!--`

func TestInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed: scripts/install test")
	}
	named := save(t, begin(hostile),
		history.Event{Time: 1e6, Type: history.Invoke, F: history.Acquire, Key: hostile},
		history.Event{Time: 2e6, Process: history.Nemesis, Type: history.OK, F: hostile, Text: hostile})
	search := result.Run{Recipe: hostile, Search: &result.Search{Sites: []*result.Site{
		{Script: hostile, Client: hostile, Point: hostile, Faults: map[string]result.Tally{hostile: {Broke: 1}}},
	}}}
	r := result.New([]result.Run{failure(hostile, named, 2e6), failure("a", load(t, 60_000), 4*time.Second), search}, 1, 0, hostile)
	r.Comparison = &result.Comparison{Scenarios: []string{hostile}, Recipes: []result.Contender{
		{Recipe: hostile, Cells: []result.Cell{{Lacks: hostile}}, AfterFailover: new(1.0)},
	}}
	path := filepath.Join(t.TempDir(), result.HTMLFile)
	must(t, os.WriteFile(path, []byte(render(t, r)), 0o644))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	// The sandbox does not start as root. No name resolves, so the browser itself calls no one.
	cmd := exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir(),
		"--enable-logging=stderr", "--dump-dom", "file://"+path)
	var log bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &log, time.Second
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}

	// The page's policy refuses every request, and a refusal goes to the console as errors do.
	if complaints := regexp.MustCompile(`.*:CONSOLE.*`).FindAllString(log.String(), -1); complaints != nil {
		t.Errorf("the console has %q", complaints)
	}
	dom := string(out)
	if !strings.Contains(dom, "default-src 'none'") {
		t.Error("the page has no policy against requests")
	}
	if strings.Contains(dom, "<img") || !strings.Contains(html.UnescapeString(dom), "<h2>"+hostile+"</h2>") {
		t.Error("a name did not stay text")
	}
	views := regexp.MustCompile(`data-view="(\d+)-(\d+)"`).FindAllStringSubmatch(dom, -1)
	if len(views) != 2 {
		t.Fatalf("drew %d timelines, want 2", len(views))
	}
	from, _ := time.ParseDuration(views[1][1] + "us")
	to, _ := time.ParseDuration(views[1][2] + "us")
	if from <= 0 || from > 4*time.Second || to < 4*time.Second {
		t.Errorf("the timeline opens on %s to %s, and the violation is at 4s", from, to)
	}
}
