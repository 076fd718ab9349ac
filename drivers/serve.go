package drivers

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/lockpick/lockpick/history"
	"github.com/lockpick/lockpick/recipes"
)

// server is the driver's end of the protocol, for a recipe in Go.
type server struct {
	recipe  recipes.Recipe
	clients sync.Map // a *served by number

	mu  sync.Mutex
	out *json.Encoder
}

// served is a client, and the context that its close ends.
type served struct {
	recipes.Client
	ctx    context.Context
	cancel context.CancelFunc
}

// Serve answers requests until the input ends.
func Serve(recipe recipes.Recipe, in io.Reader, out io.Writer) error {
	s := &server{recipe: recipe, out: json.NewEncoder(out)}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var q request
		if err := json.Unmarshal(lines.Bytes(), &q); err != nil {
			return fmt.Errorf("read a request: %w", err)
		}
		go s.answer(q)
	}
	return lines.Err()
}

func (s *server) answer(q request) {
	var r reply
	var value any
	err := recipes.Shield(func() (err error) { value, err = s.do(q, &r); return err })
	if err == nil && value != nil {
		r.Value, err = json.Marshal(value)
	}
	if err != nil {
		r = reply{Error: err.Error(), Panic: errors.Is(err, recipes.ErrPanic)}
	}
	r.ID, r.OK = &q.ID, new(err == nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.out.Encode(r) // With no one listening, the input ends too.
}

func (s *server) do(q request, r *reply) (value any, err error) {
	switch q.Op {
	case opHello:
		r.hello = helloOf(s.recipe)
		return nil, nil
	case opOpen:
		c := new(served)
		c.ctx, c.cancel = context.WithCancel(context.Background())
		if c.Client, err = s.recipe.Connect(c.ctx, q.config()); err == nil {
			s.clients.Store(q.Client, c)
		}
		return nil, err
	}
	found, ok := s.clients.Load(q.Client)
	if !ok {
		return nil, fmt.Errorf("client %d is not open", q.Client)
	}
	c := found.(*served)
	if q.Op == opClose {
		s.clients.Delete(q.Client)
		c.cancel()
		return nil, c.Close()
	}
	return c.do(q, r)
}

func (c *served) do(q request, r *reply) (any, error) {
	switch q.Op {
	case history.Acquire:
		grant, err := c.Client.(recipes.Lock).Acquire(c.ctx, q.Mode, milliseconds(*q.Timeout))
		if grant.Held {
			r.Token = &grant.Token
		}
		return grant.Held, err
	case history.Check:
		return c.Client.(recipes.Lock).Check(c.ctx, q.Mode)
	case history.Release:
		return nil, c.Client.(recipes.Lock).Release(c.ctx, q.Mode)
	case history.Add:
		value, added, err := c.Client.(recipes.CounterClient).Add(c.ctx)
		if !added {
			return false, err
		}
		return value, err
	case history.Get:
		return c.Client.(recipes.CounterClient).Get(c.ctx)
	case history.Register:
		return nil, c.Client.(recipes.RegistryClient).Register(c.ctx)
	case history.Unregister:
		return nil, c.Client.(recipes.RegistryClient).Unregister(c.ctx)
	case history.List:
		ids, err := c.Client.(recipes.RegistryClient).List(c.ctx)
		return append([]string{}, ids...), err
	}
	return nil, fmt.Errorf("unknown op %q", q.Op)
}
