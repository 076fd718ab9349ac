package scenarios

import (
	"fmt"
	"slices"
	"strings"
)

var (
	serverRoles = []string{Leader, Follower, Observer, Majority, All, Same}
	clientRoles = []string{Holder, Anyone}
)

func isRole(name string) bool {
	return slices.Contains(serverRoles, name) || slices.Contains(clientRoles, name)
}

// participant is a client's name or a role. Which roles fit depends on the step.
var participant = scalar(parseParticipant, word)

func parseParticipant(v *Vocabulary, text string) (string, error) {
	return parseName(v, strings.ToLower(text))
}

var clientFields = table[Client]{
	bind("on", func(c *Client) *string { return &c.On }, oneOf(Leader, Follower, Observer)),
}

var client = codec[Client]{
	read: func(v *Vocabulary, n node) (c Client, err error) {
		if c.Name, err = parseParticipant(v, n.key); err != nil {
			return c, err
		}
		if err := checkNotRole(c.Name); err != nil {
			return c, err
		}
		err = clientFields.read(v, &c, n)
		return c, err
	},
	write: func(c Client) string { return entry{word(c.Name), braces(clientFields.write(c, Client{}))}.String() },
}

func checkNotRole(name string) error {
	if isRole(name) {
		return fmt.Errorf("%q is a role, so a client cannot have that name", name)
	}
	return nil
}

// mentions returns the clients that the step names outright.
func (s Step) mentions() []string {
	return slices.DeleteFunc([]string{s.Client, s.Server}, func(name string) bool { return name == "" || isRole(name) })
}

// withMentioned returns the declared clients, then the others in the order of the steps.
func withMentioned(declared []Client, steps []Step) []Client {
	clients := slices.Clone(declared)
	for _, s := range steps {
		for _, name := range s.mentions() {
			if !hasClient(clients, name) {
				clients = append(clients, Client{Name: name})
			}
		}
	}
	return clients
}

// toDeclare undoes withMentioned: it returns the fewest clients that the steps complete to the
// same list. It forgets those that no step names, as happens when a script is cut down.
func toDeclare(clients []Client, steps []Step) []Client {
	mentioned := withMentioned(nil, steps)
	clients = slices.DeleteFunc(slices.Clone(clients), func(c Client) bool { return !hasClient(mentioned, c.Name) })
	for n := range clients {
		rest := slices.DeleteFunc(slices.Clone(mentioned), func(c Client) bool { return hasClient(clients[:n], c.Name) })
		if slices.Equal(clients[n:], rest) {
			return clients[:n]
		}
	}
	return clients
}

func hasClient(clients []Client, name string) bool {
	return slices.ContainsFunc(clients, func(c Client) bool { return c.Name == name })
}

// WithSteps returns the scenario with other steps, and the clients that those name.
func (s Scenario) WithSteps(steps []Step) Scenario {
	mentioned := withMentioned(nil, steps)
	placed := slices.DeleteFunc(slices.Clone(s.Clients), func(c Client) bool { return c.On == "" || !hasClient(mentioned, c.Name) })
	s.Steps, s.Clients = steps, withMentioned(placed, steps)
	return s
}
