package shapes

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// claim is one bid for the lock and, once granted, one unbroken hold. Its token is never used for
// another claim, so a request that arrives late cannot touch a later hold.
type claim struct {
	token string
	mode  recipes.Mode
	fence int64 // the fencing token, if take sets one
	depth int   // acquires that are not yet released

	life    context.Context // ends with the hold
	end     context.CancelFunc
	renewer sync.WaitGroup

	mu   sync.Mutex
	term term
}

func newClaim(mode recipes.Mode) *claim { return &claim{token: rand.Text(), mode: mode} }

// begin turns a granted claim into a hold, which lasts no longer than the client.
func (c *claim) begin(client context.Context, first term) {
	c.life, c.end = context.WithCancel(client)
	c.term, c.depth = first, 1
}

// valid reports whether the hold has lasted until now. A no is final.
func (c *claim) valid() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endIfExpired()
	return c.life.Err() == nil
}

// extend moves the term on. It does not revive a hold whose term ran out before the reply came.
func (c *claim) extend(next term) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endIfExpired()
	c.term = next
}

func (c *claim) endIfExpired() {
	if !time.Now().Before(c.term.expires) {
		c.end()
	}
}

func (c *claim) untilRenewal() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Until(c.term.renewAt)
}
