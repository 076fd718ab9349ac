package explore

import (
	"context"
	"sync"
	"time"

	"github.com/lockpick/lockpick/internal/runner"
)

const (
	// mostAtOnce keeps the harness well under a gigabyte.
	mostAtOnce = 400
	// gates is how many trials connect their clients at once.
	gates = 3
)

// pace decides how many trials run at once. Most of them only wait, so the limit can be in the
// hundreds; what must be few is those that are busy. A trial is busiest at its start, so trials pass
// a gate to connect their clients, and the gate stays shut longer when connecting has got slow.
// Should a trial starve all the same, the limit falls.
type pace struct {
	gate  chan struct{}
	brisk time.Duration // how much slower than the quickest a start may be before the gate holds back

	mu             sync.Mutex
	freed          chan struct{}
	most           int
	limit          float64
	running        int
	quickest, mean time.Duration
	lowered        time.Time
}

func newPace(parallel int, lease time.Duration) *pace {
	most := runner.AtOnce(parallel, mostAtOnce)
	return &pace{gate: make(chan struct{}, gates), brisk: lease / 25, freed: make(chan struct{}, 1), most: most, limit: float64(most), quickest: time.Hour}
}

// enter waits for room for one more trial.
func (p *pace) enter(ctx context.Context) error {
	for {
		p.mu.Lock()
		room := p.running < int(p.limit)
		if room {
			p.running++
		}
		p.mu.Unlock()
		if room {
			return nil
		}
		select {
		case <-p.freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *pace) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running--
	select {
	case p.freed <- struct{}{}:
	default:
	}
}

// learn takes account of an attempt. One stall starves many trials, and counts once.
func (p *pace) learn(starved bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !starved {
		p.limit = min(float64(p.most), p.limit+0.25)
	} else if time.Since(p.lowered) > 2*time.Second {
		p.limit, p.lowered = max(1, min(p.limit, float64(max(8, p.running)))*0.7), time.Now()
	}
}

func (p *pace) admit(ctx context.Context) (opened func()) {
	select {
	case p.gate <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	began := time.Now()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		took := time.Since(began)
		p.quickest, p.mean = min(p.quickest, took), p.mean+(took-p.mean)/8
		time.AfterFunc(max(0, 2*(p.mean-2*p.quickest-p.brisk)), func() { <-p.gate })
	}
}
