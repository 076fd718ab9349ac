package page

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockpick/lockpick/checker"
)

// witness is what a history adds to its stories: which server answered, and who held, at the time
// of each line. The zero witness knows nothing.
type witness struct {
	times       []time.Duration // of the lines, in order
	involved    map[string]bool
	held        map[sighting]bool
	server      map[sighting]string
	firstServer map[string]string
}

type sighting struct {
	who string
	at  time.Duration
}

func newWitness(violations []checker.Violation) witness {
	w := witness{involved: map[string]bool{}, held: map[sighting]bool{}, server: map[sighting]string{}, firstServer: map[string]string{}}
	for _, v := range violations {
		for _, line := range v.Story {
			w.times, w.involved[line.Who] = append(w.times, line.Time), true
		}
	}
	slices.Sort(w.times)
	return w
}

func (w witness) sawHold(who string, from, to time.Duration) {
	if !w.involved[who] {
		return
	}
	for i, _ := slices.BinarySearch(w.times, from); i < len(w.times) && w.times[i] <= to; i++ {
		w.held[sighting{who, w.times[i]}] = true
	}
}

func (w witness) sawMessage(who string, at time.Duration, server int) {
	if _, told := slices.BinarySearch(w.times, at); !told || server == 0 {
		return
	}
	name := fmt.Sprint("server-", server)
	if w.server[sighting{who, at}] = name; w.firstServer[who] == "" {
		w.firstServer[who] = name
	}
}
