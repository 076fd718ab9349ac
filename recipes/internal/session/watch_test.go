package session

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/go-zookeeper/zk"
)

func TestWaiterNeverFindsAFiredWatchStillSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := (&Session{ctx: context.Background(), down: make(chan struct{})}).NewWatches()
		changed := make(chan zk.Event, 1)
		w.Add(t.Context(), "node", changed)
		go func() {
			if err := w.Wait(t.Context()); err != nil || w.Has("node") {
				t.Errorf("it woke with %v, and the watch still set", err)
			}
		}()
		changed <- zk.Event{}
		synctest.Wait() // The library is held up between its event and its close.
		close(changed)
		synctest.Wait()
	})
}
