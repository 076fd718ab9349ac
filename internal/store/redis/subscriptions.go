package redis

import "strings"

// subscriptions follows what a connection is subscribed to. Redis confirms each channel of a request
// apart, and on RESP2 only the connection's state tells a push from a reply.
type subscriptions struct {
	channels map[subscription]bool
	owed     int // further confirmations of a request that has had its first
	// pushesApart says that the connection speaks RESP3, where pushes have a type of their own.
	pushesApart bool
}

type subscription struct {
	family  string // the command that made it
	channel string
}

func isSubscribing(command string) bool {
	switch command {
	case "subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe":
		return true
	}
	return false
}

func (s *subscriptions) any() bool { return len(s.channels) > 0 || s.owed > 0 }

// confirmations is how many a request gets that names so many channels. With none, it ends all of its family.
func (s *subscriptions) confirmations(command string, named int) int {
	if named > 0 {
		return named
	}
	for c := range s.channels {
		if c.family == familyOf(command) {
			named++
		}
	}
	return max(1, named)
}

func (s *subscriptions) confirm(command, channel string) {
	if s.channels == nil {
		s.channels = map[subscription]bool{}
	}
	if c := (subscription{familyOf(command), channel}); c.family == command {
		s.channels[c] = true
	} else {
		delete(s.channels, c)
	}
}

func familyOf(command string) string { return strings.Replace(command, "unsubscribe", "subscribe", 1) }
