package checker

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// won says in the recipe's terms that a hold was granted.
func (t *trial) won(h *hold) string {
	if t.election() {
		return "became leader"
	}
	return "was granted " + t.prize(h)
}

// had says in the recipe's terms that a hold was in force.
func (t *trial) had(h *hold) string {
	switch {
	case t.election():
		return "led"
	case !t.exclusive():
		return fmt.Sprintf("held all %d permits", t.terms.Permits)
	}
	return "held " + t.prize(h)
}

func (t *trial) prize(h *hold) string {
	switch {
	case !t.exclusive():
		return "a permit"
	case t.terms.Kind == recipes.ReadWrite || h.mode == recipes.Read:
		return "the " + string(h.mode) + " lock"
	}
	return "the lock"
}

// names lists the clients of holds, as in "a, b and c".
func names(holds []*hold) string {
	var list []string
	for _, h := range holds {
		if !slices.Contains(list, h.client.name) {
			list = append(list, h.client.name)
		}
	}
	if len(list) > mostNamed+1 {
		list = append(list[:mostNamed], fmt.Sprintf("%d others", len(list)-mostNamed))
	}
	if n := len(list) - 1; n > 0 {
		return strings.Join(list[:n], ", ") + " and " + list[n]
	}
	return strings.Join(list, "")
}

// brief keeps a library's error, which may be a whole stack trace, to one short line.
func brief(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.160s", strings.TrimSpace(line))
}

func rounded(d time.Duration) time.Duration {
	if d < time.Millisecond {
		return d
	}
	return d.Round(time.Millisecond)
}
