package scenarios

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lockpick/lockpick/internal/spelling"
)

// check finds the mistakes that take more than one field to see. The root gives their lines.
func check(s Scenario, root node, v *Vocabulary) error {
	if nemesis, ok := root.get("nemesis"); ok && s.Workload == nil {
		return errorAt(nemesis.line, `a nemesis needs a "workload"`)
	}
	if len(s.Steps) == 0 && s.Workload == nil {
		return errorAt(root.line, `a scenario needs "steps" or a "workload"`)
	}
	sc := script{faults: v.Faults, generated: s.Workload != nil, lasting: map[string]bool{All: true}}
	for _, step := range s.Steps {
		if err := sc.add(step); err != nil {
			return at(step.Line, err)
		}
	}
	if steps, _ := root.get("steps"); !sc.generated && !sc.acquires {
		return errorAt(steps.line, `no step acquires the lock; add an acquire, an add, a register, a lookup, an update or a "workload"`)
	}
	declared, _ := root.get("clients")
	for i, c := range s.Clients {
		if err := sc.checkKnown(c.Name, nil); err != nil {
			return at(declared.children[i].line, err)
		}
	}
	for _, step := range s.Steps {
		if err := sc.checkKnown(step.Client, clientRoles); err != nil {
			return at(step.Line, err)
		}
		if err := sc.checkKnown(step.Server, serverRoles); err != nil {
			return at(step.Line, err)
		}
	}
	return nil
}

// script is what the steps so far have done.
type script struct {
	faults    map[string]Shape
	generated bool // there is a workload

	callers    []string
	acquires   bool
	hitServers bool
	lasting    map[string]bool // what a heal may name
}

func (sc *script) add(s Step) error {
	plain, isPlain := plainSteps[s.Do]
	switch {
	case !isPlain:
		return sc.addFault(s)
	case s.Do == Heal && !sc.lasting[s.Healing]:
		return fmt.Errorf("no earlier step starts a lasting %s, so there is none to heal", s.Healing)
	case sc.generated && s.Client != "":
		return fmt.Errorf("beside a workload, steps are faults, heals and sleeps, and %s is none of those", s.Do)
	case plain.calls && !slices.Contains(sc.callers, s.Client):
		if sc.callers = append(sc.callers, s.Client); len(sc.callers) > MaxClients {
			return fmt.Errorf("more than %d clients", MaxClients)
		}
	}
	sc.acquires = sc.acquires || plain.takes
	return checkNotRole(s.Client)
}

func (sc *script) addFault(s Step) error {
	shape := sc.faults[s.Do]
	if err := checkTarget(s, shape); err != nil {
		return err
	}
	if err := checkPoint(s, shape); err != nil {
		return err
	}
	switch {
	case s.Server == Same && !sc.hitServers:
		return fmt.Errorf("%q means the servers of the previous fault on servers, and there is none", Same)
	case s.Client == Anyone && !sc.generated:
		return fmt.Errorf("%q needs a workload; in a script, name the client", Anyone)
	}
	sc.hitServers = sc.hitServers || s.Server != ""
	sc.lasting[s.Do] = shape.Lasts
	return nil
}

func checkTarget(s Step, shape Shape) error {
	switch {
	case s.Server == "" && !shape.Client:
		return fmt.Errorf(`%s needs a "server", such as %s`, s.Do, Leader)
	case s.Server == "" && s.Client == "" && shape.Server:
		return fmt.Errorf(`%s needs a "client" or a "server"`, s.Do)
	case s.Server == "" && s.Client == "":
		return fmt.Errorf(`%s needs a "client"`, s.Do)
	case slices.Contains(serverRoles, s.Client):
		return fmt.Errorf("%q is a role of servers, where %s needs a client", s.Client, s.Do)
	case slices.Contains(clientRoles, s.Server):
		return fmt.Errorf("%q is a role of clients, where %s needs a server's role or a client's name", s.Server, s.Do)
	case s.Server != "" && s.Client != "" && s.At == nil:
		return errors.New(`beside a server, a client only sets the fault off; add its "request", "reply" or "event"`)
	}
	return nil
}

func checkPoint(s Step, shape Shape) error {
	switch {
	case s.At == nil && !shape.Message:
		return nil
	case s.At == nil:
		return fmt.Errorf(`%s needs a message: a "request", a "reply" or an "event"`, s.Do)
	case s.At.Kind == "":
		return errors.New(`"nth", "result" and "when" need a message: a "request", a "reply" or an "event"`)
	case s.Client == "" || isRole(s.Client):
		return fmt.Errorf(`a message needs a "client" that is named, which %q and %q are not`, Holder, Anyone)
	case s.At.Result != "" && s.At.Kind != "reply":
		return errors.New(`only a reply has a "result"`)
	case s.At.After && shape.Message:
		return fmt.Errorf(`%s acts on the message itself, so it cannot fire "after" it`, s.Do)
	}
	return nil
}

// checkKnown refuses a name that is neither one of the roles nor a caller's, as it must be a typo.
func (sc *script) checkKnown(name string, roles []string) error {
	if name == "" {
		return nil
	}
	_, err := spelling.Find("name", name, slices.Concat(sc.callers, roles))
	switch {
	case err == nil:
		return nil
	case sc.generated && roles == nil:
		return errors.New("a workload's clients have no names")
	case sc.generated:
		return fmt.Errorf("a workload's clients have no names, only roles: %w", err)
	}
	return fmt.Errorf("no client of this name makes a call: %w", err)
}
