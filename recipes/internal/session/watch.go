package session

import (
	"context"
	"maps"

	"github.com/go-zookeeper/zk"
)

// Node is what a read found, with a watch for what becomes of it.
type Node struct {
	Data    []byte
	Stat    *zk.Stat
	Changed <-chan zk.Event // nil if there is no such node
}

// Watch reads a node and sets a watch on it. It reads the data, since asking whether a missing node
// exists would leave a watch that may never fire.
func (s *Session) Watch(ctx context.Context, path string) (node Node, err error) {
	err = s.Retry(ctx, func(conn *zk.Conn) (err error) {
		node.Data, node.Stat, node.Changed, err = conn.GetW(path)
		return err
	})
	return node, Except(err, zk.ErrNoNode)
}

// Park blocks until either channel is ready, or the session or the context ends.
func (s *Session) Park(ctx context.Context, changed <-chan zk.Event, disconnected <-chan struct{}) error {
	select {
	case <-changed:
		return nil
	case <-disconnected:
		return nil
	case <-s.Done():
		return ErrEnded
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Watches lets one goroutine wait for the first of many watches, again and again, and set anew only
// those that have fired.
type Watches struct {
	session      *Session
	disconnected <-chan struct{}
	set          map[string]<-chan zk.Event
	fired        chan zk.Event
}

// NewWatches returns an empty set.
func (s *Session) NewWatches() *Watches {
	return &Watches{s, s.Disconnected(), map[string]<-chan zk.Event{}, make(chan zk.Event, 1)}
}

// Has reports whether the watch with this key is still to fire.
func (w *Watches) Has(key string) bool {
	changed, ok := w.set[key]
	return ok && !hasFired(changed)
}

// Add puts a watch in the set, for as long as the context lasts.
func (w *Watches) Add(ctx context.Context, key string, changed <-chan zk.Event) {
	w.set[key] = changed
	disconnected := w.disconnected
	go func() {
		// The library sends its event and only then closes the channel. Taking the event and waking the
		// waiter in between would have it find the watch still set, and sleep for good.
		for open := true; open; {
			select {
			case _, open = <-changed:
			case <-disconnected:
				return // Wait sees that itself
			case <-w.session.Done():
				return
			case <-ctx.Done():
				return
			}
		}
		select {
		case w.fired <- zk.Event{}:
		default: // a wake-up is pending already
		}
	}()
}

// Wait returns once a watch has fired since the last Wait. It also returns, with the set emptied,
// when the connection is lost and the watches may be lost with it.
func (w *Watches) Wait(ctx context.Context) error {
	err := w.session.Park(ctx, w.fired, w.disconnected)
	select {
	case <-w.disconnected:
		w.disconnected = w.session.Disconnected()
		clear(w.set)
	default:
		maps.DeleteFunc(w.set, func(_ string, changed <-chan zk.Event) bool { return hasFired(changed) })
	}
	return err
}

// hasFired can be asked repeatedly, because the library closes the channel after its one event.
func hasFired(changed <-chan zk.Event) bool {
	select {
	case <-changed:
		return true
	default:
		return false
	}
}
