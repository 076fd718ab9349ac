package adapt

import (
	"context"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/lockpick/lockpick/recipes/internal/session"
)

// Service is the name of the one service that a registry under test has.
const Service = "service"

// Unregister removes an instance. It can be called again after it has failed.
type Unregister = func(context.Context) error

// Registry is a recipes.RegistryClient that lists what its watch last reported.
type Registry struct {
	io.Closer
	register   func(context.Context) (Unregister, error)
	unregister Unregister // nil when nothing is left to remove
	leaving    bool
	reported   *session.Outcome

	mu  sync.Mutex
	ids []string
	err error
}

// NewRegistry returns a registry that closes client when it is closed, which must end the watch.
// Each report of the watch goes through ids.
func NewRegistry[T any](client io.Closer, register func(context.Context) (Unregister, error), watch iter.Seq2[T, error], ids func(T) []string) *Registry {
	r := &Registry{Closer: client, register: register, reported: session.NewOutcome()}
	go func() {
		for report, err := range watch {
			r.mu.Lock()
			r.ids, r.err = ids(report), err
			r.mu.Unlock()
			r.reported.Set(nil)
		}
	}()
	return r
}

// Register implements recipes.RegistryClient.
func (r *Registry) Register(ctx context.Context) (err error) {
	if r.leaving {
		if err := r.Unregister(ctx); err != nil {
			return err
		}
	}
	if r.unregister == nil {
		r.unregister, err = r.register(ctx)
	}
	return err
}

// Unregister implements recipes.RegistryClient.
func (r *Registry) Unregister(ctx context.Context) error {
	if r.unregister != nil {
		r.leaving = true
		if err := r.unregister(ctx); err != nil {
			return err
		}
	}
	r.unregister, r.leaving = nil, false
	return nil
}

// List implements recipes.RegistryClient. It waits only for the watch's first report.
func (r *Registry) List(ctx context.Context) ([]string, error) {
	if err := r.reported.Wait(ctx); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ids), r.err
}
