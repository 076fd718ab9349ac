package drivers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/recipes"
)

const helloPatience = 30 * time.Second

// Driver is a command that hosts a recipe's clients. It is started again if it exits.
type Driver struct {
	Recipe recipes.Recipe

	command    string
	home       *host.Host // keeps the log across restarts
	lastClient atomic.Int64

	mu      sync.Mutex
	process *process
}

// Start runs the command with sh -c, and asks it for its recipe.
func Start(ctx context.Context, command string) (_ *Driver, err error) {
	d := &Driver{command: command}
	if d.home, err = host.New(); err != nil {
		return nil, err
	}
	said, err := d.launch(ctx)
	if err == nil {
		d.Recipe, err = said.recipe()
		if err = cmp.Or(checkHelloFields(said.line), err); err != nil {
			err = fmt.Errorf("the driver's hello is wrong: %w", err)
		}
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.Recipe.Open, d.Recipe.Process = d.Open, d
	return d, nil
}

func (d *Driver) launch(ctx context.Context) (_ reply, err error) {
	if d.process, err = startProcess(d.command, d.Log()); err != nil {
		return reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, helloPatience)
	defer cancel()
	r, err := d.process.ask(ctx, request{Op: opHello})
	if err != nil && r.OK != nil {
		err = d.process.failure("refused hello: %v", err)
	}
	if err != nil {
		d.process.fail(err)
	}
	return r, err
}

// Log implements recipes.Process.
func (d *Driver) Log() string { return filepath.Join(d.home.Dir, "driver.log") }

// Life implements recipes.Process.
func (d *Driver) Life(ctx context.Context) (context.Context, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.process != nil {
		if cause := context.Cause(d.process.ctx); !errors.Is(cause, recipes.ErrPanic) {
			return d.process.ctx, cause
		}
		if _, err := d.process.stop(); err != nil {
			return nil, err
		}
	}
	// The driver is every trial's, so the end of one must not cut its start short.
	if _, err := d.launch(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return d.process.ctx, nil
}

// Fork implements recipes.Process.
func (d *Driver) Fork(ctx context.Context) (recipes.Fork, error) {
	fork, err := Start(ctx, d.command)
	if err != nil {
		return nil, err
	}
	return fork, nil
}

// Abandon implements recipes.Process.
func (d *Driver) Abandon(life context.Context) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p := d.process; p != nil && p.ctx == life {
		p.fail(exit{p.failure("stopped answering")})
	}
}

// Open implements recipes.Fork.
func (d *Driver) Open(ctx context.Context, config recipes.Config) (recipes.Client, error) {
	d.mu.Lock()
	c := &client{process: d.process, number: d.lastClient.Add(1), recipe: &d.Recipe, lease: config.Lease}
	d.mu.Unlock()
	q := openRequest(config)
	q.Client = c.number
	r, err := c.process.ask(ctx, q)
	switch {
	case err == nil:
		return c, nil
	case r.OK != nil:
		return nil, c.process.failure("could not open a client: %v", err)
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && c.process.checks.Load():
		return nil, hung{err}
	}
	return nil, err
}

// Hangup closes the driver's stdin, and reports whether it then exits as it should.
func (d *Driver) Hangup() (exited bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p := d.process; p != nil {
		d.process = nil
		return p.stop()
	}
	return true, nil
}

// Close ends the driver's whole process group.
func (d *Driver) Close() error {
	_, err := d.Hangup()
	return errors.Join(err, d.home.Close())
}
