package drivers

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// client is one client in a driver, of any kind. The protocol cannot take a request back, and a
// client gets one at a time, so its calls wait for their replies whatever their contexts say.
type client struct {
	process   *process
	number    int64
	recipe    *recipes.Recipe
	lease     time.Duration
	slowCheck atomic.Int64 // how long a check took, if it must have waited behind another call
}

func (c *client) ask(q request) (reply, error) {
	q.Client = c.number
	return c.process.ask(context.Background(), q)
}

func (c *client) tell(op string, mode recipes.Mode) error {
	_, err := c.ask(request{Op: op, Mode: mode})
	return err
}

// value decodes a reply's value. A driver that gives none, or one of another type, is broken.
func value[T any](c *client, op, want string, r reply, err error) (T, error) {
	var v *T
	if err == nil && (json.Unmarshal(r.Value, &v) != nil || v == nil) {
		err = c.process.broke(`answered %s without a "value" that is %s`, op, want)
	}
	if err != nil {
		return *new(T), err
	}
	return *v, nil
}

func (c *client) Acquire(_ context.Context, mode recipes.Mode, timeout time.Duration) (grant recipes.Grant, err error) {
	// Rounding up keeps a short wait from becoming a try.
	r, err := c.ask(request{Op: history.Acquire, Mode: mode, Timeout: new((timeout + time.Millisecond - 1).Milliseconds())})
	if grant.Held, err = value[bool](c, history.Acquire, "true or false", r, err); !grant.Held || !c.recipe.Makes(recipes.Fenced) {
		return grant, err
	}
	if r.Token == nil {
		return recipes.Grant{}, c.process.broke(`promises "fenced", but granted a lock with no "token"`)
	}
	return recipes.Grant{Held: true, Token: *r.Token}, nil
}

func (c *client) Check(_ context.Context, mode recipes.Mode) (bool, error) {
	asked := time.Now()
	r, err := c.ask(request{Op: history.Check, Mode: mode})
	if took := time.Since(asked); took > 2*c.lease+time.Second {
		c.slowCheck.Store(int64(took))
	}
	if err == nil {
		c.process.checks.Store(true)
	}
	return value[bool](c, history.Check, "true or false", r, err)
}

func (c *client) Release(_ context.Context, mode recipes.Mode) error {
	return c.tell(history.Release, mode)
}

func (c *client) Add(context.Context) (int64, bool, error) {
	r, err := c.ask(request{Op: history.Add})
	if err == nil && string(r.Value) == "false" {
		return 0, false, nil
	}
	n, err := value[int64](c, history.Add, "a whole number or false", r, err)
	return n, err == nil, err
}

func (c *client) Get(context.Context) (int64, error) {
	r, err := c.ask(request{Op: history.Get})
	return value[int64](c, history.Get, "a whole number", r, err)
}

func (c *client) List(context.Context) ([]string, error) {
	r, err := c.ask(request{Op: history.List})
	return value[[]string](c, history.List, "a list of ids", r, err)
}

func (c *client) Register(context.Context) error   { return c.tell(history.Register, "") }
func (c *client) Unregister(context.Context) error { return c.tell(history.Unregister, "") }
func (c *client) Close() error                     { return c.tell(opClose, "") }

// Hung implements recipes.Hanger. An acquire that has no timeout may wait for ever.
func (c *client) Hung() error {
	p := c.process
	if took := time.Duration(c.slowCheck.Load()); took > 0 {
		return p.failure("hangs: it took %s to answer check; answer each request on a thread of its own", took.Round(time.Second))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var oldest *call
	for _, call := range p.pending {
		due := c.lease
		if call.Timeout != nil {
			due += milliseconds(*call.Timeout)
		}
		endless := call.Op == history.Acquire && !c.recipe.Has(recipes.Timeout)
		if call.Client == c.number && !endless && time.Since(call.sent) > due && (oldest == nil || call.ID < oldest.ID) {
			oldest = call
		}
	}
	if oldest == nil || p.ctx.Err() != nil {
		return nil
	}
	err := p.failure("hangs: it has not answered %s (id %d) after %s", oldest.Op, oldest.ID, time.Since(oldest.sent).Round(time.Second))
	if oldest.Op == history.Check && !p.checks.Load() {
		return err // It is the driver's own mistake.
	}
	return hung{err}
}
