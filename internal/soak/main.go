// Command soak looks for false alarms and false passes. It puts our sound recipes through searches
// and random faults, first on a quiet machine and then on a starved one, where the flawed ones join them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/lockpick/lockpick/internal/catalog"
	"github.com/lockpick/lockpick/internal/result"
	"github.com/lockpick/lockpick/scenarios"
)

var (
	program = flag.String("lockpick", "bin/lockpick", "the program under test")
	flaws   = flag.String("flaws", "cmd/lockpick/testdata/flawed", "a folder of scenarios that flawed recipes fail")
	out     = flag.String("out", "", "where to keep the runs that do not end as expected (default: under lockpick-out)")
	search  = flag.Duration("search", 5*time.Minute, "how long each sound recipe is searched at depth 2 on the quiet machine")
	trials  = flag.Int("trials", 100_000, "go on searching there until so many trials have run")
	random  = flag.Duration("random", 45*time.Minute, "how much load of the random scenario to run there")
	starved = flag.Duration("starved", 15*time.Minute, "how much of it to run on the starved machine; 0 leaves that part out")
	sample  = flag.Int("sample", 3, "how many sound recipes, and how many flawed ones, are searched on the starved machine")
	jobs    = flag.Int("jobs", 1, "commands at once; with more than one, the machine is never quite quiet")
	seed    = flag.Int64("seed", scenarios.NewSeed(), "of the faults, the stalls and the sample")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := soak(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(ctx context.Context) error {
	folder, err := result.NewFolder(*out)
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(*flaws, "*.yaml")) // Only a bad pattern fails.
	p, err := newPlan(new(catalog.Catalog), files)
	if err != nil {
		return err
	}
	fmt.Printf("seed %d; what does not end as expected is kept in %s\n", *seed, folder.Dir)
	var book ledger
	quiet := machine{"quiet", false, folder, &book}
	quiet.run(ctx, append(p.searches(*search), p.storms(*random)...))
	for i := 0; book.trials() < *trials && *search > 0 && ctx.Err() == nil && book.verdict() == nil; i++ {
		quiet.run(ctx, []task{p.searches(*search)[i%len(p.sound)]})
	}
	if *starved > 0 {
		machine{"starved", true, folder, &book}.run(ctx, append(p.ordeals(*sample), p.storms(*starved)...))
	}
	return errors.Join(book.print(os.Stdout), book.verdict(), ctx.Err())
}
