package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/internal/wait"
)

// oversubscription is how many busy threads a starved machine has for each core.
const oversubscription = 4

// machine runs tasks under one sort of conditions.
type machine struct {
	name    string
	starved bool
	folder  *result.Folder
	book    *ledger
}

func (m machine) run(ctx context.Context, tasks []task) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if m.starved {
		hogs := oversubscription * runtime.NumCPU()
		runtime.GOMAXPROCS(hogs + 1)
		for range hogs {
			go func() {
				for ctx.Err() == nil {
					continue
				}
			}()
		}
	}
	var work errgroup.Group
	work.SetLimit(*jobs)
	for i, t := range tasks {
		work.Go(func() error {
			if err := m.do(ctx, t, rand.New(rand.NewPCG(uint64(*seed), uint64(i)))); err != nil && ctx.Err() == nil {
				m.book.couldNotRun(m.name, t, err)
			}
			return nil
		})
	}
	_ = work.Wait() // The ledger has the errors.
}

func (m machine) do(ctx context.Context, t task, random *rand.Rand) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir, err := m.folder.Subfolder(m.name + "-" + t.what)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, "output.log"))
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // Only the child writes to it.
	cmd := exec.CommandContext(ctx, *program, append(t.args, "--out", dir)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // It then keeps what it has found.
	if err := cmd.Start(); err != nil {
		return err
	}
	running, ended := context.WithCancel(ctx)
	if m.starved {
		go stall(running, cmd.Process, random)
	}
	err = cmd.Wait()
	if ended(); cmd.ProcessState.ExitCode() < 0 || cmd.ProcessState.ExitCode() > 2 {
		return fmt.Errorf("%w; see %s", err, log.Name())
	}
	r, err := result.Load(dir)
	if err != nil {
		return err
	}
	fmt.Printf("%-8s %-12s %4.0fs  %.70s  %s\n", m.name, r.Verdict, r.Seconds, shell.Join(t.args...), summary(r))
	if m.book.enter(m.name, t, r) {
		return os.RemoveAll(dir)
	}
	return nil
}

// stall stops the harness for one to five seconds, about twice a minute. Its servers run on.
func stall(ctx context.Context, harness *os.Process, random *rand.Rand) {
	seconds := func(least, most float64) time.Duration {
		return time.Duration((least + random.Float64()*(most-least)) * float64(time.Second))
	}
	for wait.For(ctx, seconds(1, 60)) == nil && harness.Signal(syscall.SIGSTOP) == nil {
		time.Sleep(seconds(1, 5))
		_ = harness.Signal(syscall.SIGCONT) // It may have been killed.
	}
}
