package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/history"
)

const (
	storyLines = 20
	longestRun = 4 // the most lines in a run that is collapsed when it repeats
	mostNamed  = 3 // the most clients that a sentence lists
)

// telling is what a guarantee says of a breach.
type telling struct {
	message string    // one sentence, without the fault
	last    string    // the story's last line, said of the client that broke the guarantee
	holds   []*hold   // the holds involved
	calls   []*call   // and the calls, apart from the breach's own
	changes []*change // that did the harm, apart from those that ended the holds
}

// story tells what led to a breach, from the diaries of those involved.
func (t *trial) story(b *breach, why *cause, told telling) []Line {
	entries := slices.Concat(t.nemesis.diary, why.diary)
	calls := append(slices.Clone(told.calls), b.call, why.call)
	harm := slices.Clone(told.changes)
	for _, h := range told.holds[:min(len(told.holds), mostNamed+1)] {
		entries, calls = append(entries, h.diary...), append(calls, h.call)
		harm = append(harm, h.footprint().taken, h.footprint().lapsed)
	}
	last := entry{at: b.at, client: b.client, text: told.last}
	if b.client != nil {
		entries = append(entries, b.client.diary...)
	}
	if why.fault != nil && why.fault.victim != nil {
		entries = append(entries, why.fault.victim.diary...)
	}
	landmarks := map[int64]bool{}
	for _, ch := range harm {
		if ch != nil {
			entries, calls, landmarks[ch.at.pos] = append(entries, ch.line()), append(calls, ch.call), true
		}
	}
	if f := why.fault; f != nil && f.victim != nil && b.lock != nil && !t.terms.Generated {
		// What the victim's requests did unbeknown to it shows nowhere else.
		for _, ch := range b.lock.changes {
			if ch.client == f.victim && !ch.answered && ch.effect != history.Renewed {
				entries = append(entries, ch.line())
			}
		}
	}
	for _, c := range calls {
		if c != nil {
			entries = slices.Concat(entries, c.diary, c.client.diary)
			landmarks[c.began.pos], landmarks[c.ended.pos] = true, true
		}
	}
	var fired instant
	if f := why.fault; f != nil {
		fired = f.fired
		landmarks[f.fired.pos], landmarks[f.healed.pos] = true, true
	}

	entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.at.before(b.at) })
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.at.pos, b.at.pos) })
	entries = shorten(collapse(slices.Compact(entries)), fired, landmarks)

	var lines []Line
	for _, e := range append(entries, last) {
		lines = append(lines, e.line())
	}
	return lines
}

// collapse keeps the first of a run of lines that repeats, and says so on the run's last line.
func collapse(entries []entry) (kept []entry) {
	for len(entries) > 0 {
		length, times := 1, 1
		for n := 1; n <= longestRun && times == 1; n++ {
			for (times+1)*n <= len(entries) && slices.EqualFunc(entries[:n], entries[times*n:][:n], entry.same) {
				length, times = n, times+1
			}
		}
		kept = append(kept, entries[:length]...)
		if times > 1 {
			e := &kept[len(kept)-1]
			*e = entry{at: e.at, client: e.client, fault: e.fault, text: e.line().Text + repeated(length, times)}
		}
		entries = entries[length*times:]
	}
	return kept
}

func repeated(length, times int) string {
	if length == 1 {
		return fmt.Sprintf(" (%d times)", times)
	}
	return fmt.Sprintf(" (these %d lines %d times)", length, times)
}

// shorten keeps the landmarks, and then the lines nearest to the fault and to the end.
func shorten(entries []entry, fired instant, landmarks map[int64]bool) []entry {
	fault := slices.IndexFunc(entries, func(e entry) bool { return e.at == fired })
	distance := func(i int) int {
		d := len(entries) - i
		switch {
		case landmarks[entries[i].at.pos]:
			return 0
		case fault >= 0:
			d = min(d, max(i-fault, 2*(fault-i))) // what followed a fault matters more
		}
		if entries[i].fault {
			d = (d + 2) / 3
		}
		return d
	}
	order := make([]int, len(entries))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	order = order[:min(len(order), storyLines-1)]
	slices.Sort(order)

	kept := make([]entry, len(order))
	for i, index := range order {
		kept[i] = entries[index]
	}
	return kept
}
