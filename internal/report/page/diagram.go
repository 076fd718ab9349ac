package page

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lockpick/lockpick/checker"
)

// anyServer is the lane of messages and faults whose server is not known.
const anyServer = "servers"

// diagram is a story as a sequence diagram. It is laid out on a grid with two columns for each
// lane, so that a lifeline is a grid line and the browser wraps the texts.
type diagram struct {
	Lanes []lane
	Steps []step
}

type lane struct {
	Name   string
	Server bool
}

// step is one line of a story: arrows between a client and a server, a label on a lane, or both.
type step struct {
	Time    string
	Kind    string // "fault", "broke" or empty
	Label   string
	Arrows  []arrow
	Holding []int // the grid lines of the clients that hold

	Line, From, To int // grid lines: of the label's lane, and of the arrows' ends
	Leftward       bool

	actor, peer lane
}

type arrow struct {
	Text    string
	Back    bool   // it goes to the client
	Stopped string // "lost" or "held", if a fault hit it
}

var (
	namedServer = regexp.MustCompile(`server-\d+`)
	hitMessage  = regexp.MustCompile(`^the (request|reply|event) "(.*)" (is (lost|held).*)$`)
	exchange    = regexp.MustCompile(`^([^\s:]+(?: \S+)?) -> (.+)$`)
)

func newDiagram(story []checker.Line, w witness) (d diagram) {
	lastServer := map[string]string{}
	for i, line := range story {
		s := step{Time: stamp(line.Time), Label: line.Text, actor: lane{Name: line.Who}}
		if line.Fault {
			s.Kind = "fault"
		}
		switch {
		case i == len(story)-1:
			s.Kind = "broke"
		case line.Who != "":
			s.Arrows, s.Label = arrows(line)
		}
		if line.Who == "" {
			s.actor = lane{cmp.Or(namedServer.FindString(line.Text), anyServer), true}
		}
		if len(s.Arrows) > 0 {
			// A message that a fault hit never passed, so it was bound for the client's last server.
			lastServer[line.Who] = cmp.Or(w.server[sighting{line.Who, line.Time}], lastServer[line.Who], w.firstServer[line.Who], anyServer)
			s.peer = lane{lastServer[line.Who], true}
		}
		d.Steps = append(d.Steps, s)
	}
	d.Lanes = lanes(d.Steps)
	gridLine := func(l lane) int { return 2*slices.Index(d.Lanes, l) + 2 }
	for i := range d.Steps {
		s := &d.Steps[i]
		s.Line = gridLine(s.actor)
		s.From, s.To, s.Leftward = min(s.Line, gridLine(s.peer)), max(s.Line, gridLine(s.peer)), gridLine(s.peer) < s.Line
		for _, l := range d.Lanes {
			if !l.Server && w.held[sighting{l.Name, story[i].Time}] {
				s.Holding = append(s.Holding, gridLine(l))
			}
		}
	}
	return d
}

// arrows finds the messages that a line tells of, and returns what else it says.
func arrows(line checker.Line) (list []arrow, label string) {
	if m := hitMessage.FindStringSubmatch(line.Text); m != nil && line.Fault {
		list = []arrow{{Text: m[2], Back: m[1] != "request"}}
		if request, reply, ok := strings.Cut(m[2], " -> "); ok {
			list = []arrow{{Text: request}, {Text: reply, Back: true}}
		}
		list[len(list)-1].Stopped = m[4]
		return list, "the " + m[1] + " " + m[3]
	}
	if event, ok := strings.CutPrefix(line.Text, "is told: "); ok {
		return []arrow{{Text: "watch event: " + event, Back: true}}, ""
	}
	if m := exchange.FindStringSubmatch(line.Text); m != nil && !line.Fault {
		return []arrow{{Text: m[1]}, {Text: m[2], Back: true}}, ""
	}
	return nil, line.Text
}

// lanes puts the servers after the first client, its own first, so that two clients' arrows do not cross.
func lanes(steps []step) []lane {
	var clients, servers []lane
	for _, s := range steps {
		for _, l := range []lane{s.actor, s.peer} {
			if l.Server && !slices.Contains(servers, l) {
				servers = append(servers, l)
			} else if !l.Server && l.Name != "" && !slices.Contains(clients, l) {
				clients = append(clients, l)
			}
		}
	}
	slices.SortFunc(servers, func(a, b lane) int { return cmp.Compare(a.Name, b.Name) })
	for _, s := range slices.Backward(steps) {
		if i := slices.Index(servers, s.peer); i >= 0 && s.actor == clients[0] {
			servers = slices.Insert(slices.Delete(servers, i, i+1), 0, s.peer)
		}
	}
	return slices.Insert(clients, min(1, len(clients)), servers...)
}

func stamp(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3f s", d.Seconds())
}
