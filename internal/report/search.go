package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/result"
)

// mostListed is how many unreached points the terminal names; the result has them all.
const mostListed = 5

// Coverage tells how much a search tried, as lines.
func Coverage(s *result.Search) []string {
	total := s.Total()
	line := fmt.Sprintf("depth %d: %s, %s, %d of %s", s.Depth, Count(s.Scripts, "script"), Count(len(s.Sites), "point"), s.Done, Count(s.Planned, "trial"))
	if s.Depth > 1 {
		line += fmt.Sprintf(" and %d deeper", s.Deeper)
	}
	if len(s.Shards) == 1 && s.Shards[0].Of > 1 {
		line += ", shard " + s.Shards[0].String()
	}
	lines := []string{line}
	if nothing := total.NoTarget + total.NotApplicable; total.Missed+nothing > 0 {
		lines = append(lines, fmt.Sprintf("faults that never fired: %d whose message did not come, %d with nothing to hit", total.Missed, nothing))
	}
	if total.Inconclusive > 0 {
		lines = append(lines, Count(total.Inconclusive, "trial")+" showed too little to count as held")
	}
	unreached := s.Unreached()
	for _, site := range unreached[:min(len(unreached), mostListed)] {
		lines = append(lines, "not reached: "+site.String())
	}
	if more := len(unreached) - mostListed; more > 0 {
		lines = append(lines, "and "+Count(more, "more point"))
	}
	if len(s.Skipped) > 0 {
		lines = append(lines, "scripts left out: "+strings.Join(s.Skipped, "; "))
	}
	return lines
}

// Live shows a status line: on a terminal it is kept up to date in place, and in a log it is
// printed now and then.
type Live struct {
	w       io.Writer
	inPlace bool
	stop    func()

	mu sync.Mutex
}

// NewLive starts showing the status.
func NewLive(w io.Writer, status func() string) *Live {
	l := &Live{w: w, inPlace: IsTerminal(w)}
	ticker, stopped := time.NewTicker(map[bool]time.Duration{true: 200 * time.Millisecond, false: 10 * time.Second}[l.inPlace]), make(chan struct{})
	l.stop = func() {
		ticker.Stop()
		stopped <- struct{}{}
	}
	go func() {
		for {
			select {
			case <-ticker.C:
				line := status()
				// With wrapping off, a narrow terminal cuts the line short instead of scrolling.
				l.Above(func() {
					_, _ = fmt.Fprintf(w, map[bool]string{true: "\x1b[?7l%s\x1b[?7h", false: "· %s\n"}[l.inPlace], line)
				})
			case <-stopped:
				return
			}
		}
	}()
	return l
}

// Above clears the status line for other output.
func (l *Live) Above(write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inPlace {
		_, _ = io.WriteString(l.w, "\r\x1b[K")
	}
	write()
}

// Close takes the status line away.
func (l *Live) Close() {
	l.stop()
	l.Above(func() {})
}

// Write puts a log's lines above the status line.
func (l *Live) Write(line []byte) (n int, err error) {
	l.Above(func() { n, err = l.w.Write(line) })
	return n, err
}
