package recipes

import (
	"context"
	"errors"
	"fmt"
)

// Process is the driver that a recipe's clients live in.
type Process interface {
	// Life starts the process again if it has exited, and returns a context that ends when it fails.
	// The cause is ErrPanic if it exited, and otherwise says how it broke the protocol.
	Life(ctx context.Context) (context.Context, error)
	// Log is the file that has its stderr.
	Log() string
	// Fork starts another process of the same driver, for one trial to have to itself.
	Fork(ctx context.Context) (Fork, error)
	// Abandon ends one life of the process, as if it had exited, because it has stopped answering.
	Abandon(life context.Context)
}

// Fork is a further process of a driver.
type Fork interface {
	Process
	Open(ctx context.Context, config Config) (Client, error)
	Close() error
}

// Hanger is a Client that can tell when its driver has left a request unanswered for too long.
type Hanger interface {
	Hung() error
}

// ErrPanic is in the error of a call during which the library panicked, or its process exited.
var ErrPanic = errors.New("panic")

// ErrHung is in the error for a request that a driver has left unanswered, although it has been seen to
// answer such requests, or although the library itself must answer it.
var ErrHung = errors.New("hung")

// Shield turns a panic in a recipe into an error.
func Shield(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v", ErrPanic, value)
		}
	}()
	return f()
}

// Connect opens a client, and checks that it has the methods of the recipe's kind.
func (r Recipe) Connect(ctx context.Context, config Config) (client Client, err error) {
	if err := Shield(func() error { client, err = r.Open(ctx, config); return err }); err != nil {
		return nil, fmt.Errorf("open a client of %s: %w", r.Name, err)
	}
	_, fits := client.(Lock)
	want := "Lock"
	switch r.Kind {
	case Counter:
		_, fits = client.(CounterClient)
		want = "CounterClient"
	case Registry:
		_, fits = client.(RegistryClient)
		want = "RegistryClient"
	}
	if !fits {
		return nil, fmt.Errorf("the client of %s, a %T, lacks the methods of a %s", r.Name, client, want)
	}
	return client, nil
}
