package zk_test

import (
	"path"
	"sync/atomic"
	"testing"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/recipes/zk"
)

func TestHolderHearsOfRevocation(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*zk.Client, string) *zk.Mutex{
		"fair":   (*zk.Client).Mutex,
		"herd":   (*zk.Client).HerdMutex,
		"writer": func(c *zk.Client, path string) *zk.Mutex { return c.RWMutex(path).Writer() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, b := w.peer(long), w.peer(long)
			m, next := open(a.Client, w.path), open(b.Client, w.path)
			w.is(next.Revoke(w.ctx), nil)
			hold, listening := w.acquire(m), a.parked()
			revoked := hold.Revoked()
			w.await(listening)
			granted := w.queue(b, next)
			dropped := a.drop(network.Event, "dataChanged")
			w.is(next.Revoke(w.ctx), nil)
			w.await(dropped)
			w.await(revoked)
			w.that(hold.Valid(), "a request ended the hold")
			w.is(m.Release(w.ctx), nil)
			granted()
		})
	}
}

func TestRevokeWritesCuratorsWordToHoldersOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	readers, writer, raw := []peer{w.peer(long), w.peer(long)}, w.peer(long), w.raw()
	var watched atomic.Bool
	readers[0].line.Observe(func(m *network.Message) { watched.CompareAndSwap(false, m.Waits) })
	late := w.acquire(readers[0].RWMutex(w.path).Reader())
	w.acquire(readers[1].RWMutex(w.path).Reader())
	m := writer.RWMutex(w.path).Writer()
	w.queue(writer, m)
	w.is(m.Revoke(w.ctx), nil)

	_, err := raw.Sync(w.path)
	w.is(err, nil)
	for p, want := range map[peer]string{readers[0]: "__REVOKE__", readers[1]: "__REVOKE__", writer: ""} {
		data, _, err := raw.Get(path.Join(w.path, path.Base(w.owns(p, 1)[0])))
		w.is(err, nil)
		w.that(string(data) == want, "a node holds "+string(data)+", not "+want)
	}
	w.that(!watched.Load(), "a holder that does not listen set a watch")
	w.await(late.Revoked())
}

func TestMultiLockHearsOfRevocationOfAnyPart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.peer(long)
	revoked := w.acquire(p.MultiLock(w.path+"/x", w.path+"/y")).Revoked()
	w.is(p.Mutex(w.path+"/x").Revoke(w.ctx), nil)
	w.await(revoked)
}
