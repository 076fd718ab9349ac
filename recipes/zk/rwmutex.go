package zk

import "github.com/lockpick/lockpick/recipes/internal/queue"

// RWMutex is a fair, reentrant lock that readers share. A reader waits only for writers that came
// before it. As with [Mutex], the value is the owner.
//
// A writer may take the read lock and then release the write lock. This downgrade keeps its token
// and its place in line. A reader that asks for the write lock gets [ErrUpgrade].
type RWMutex struct {
	read, write Mutex
}

// RWMutex returns a new owner for the read-write lock at path.
func (c *Client) RWMutex(path string) *RWMutex {
	owner := queue.NewOwner(queue.NewLine(c.sessions, path))
	return &RWMutex{read: Mutex{owner.Handle(queue.Read)}, write: Mutex{owner.Handle(queue.Write)}}
}

// Reader returns the shared side of the lock.
func (m *RWMutex) Reader() *Mutex { return &m.read }

// Writer returns the exclusive side of the lock.
func (m *RWMutex) Writer() *Mutex { return &m.write }
