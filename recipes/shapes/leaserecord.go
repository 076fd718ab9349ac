package shapes

import (
	"context"
	"errors"
	"path"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/lockpick/lockpick/recipes"
	"github.com/lockpick/lockpick/recipes/internal/session"
)

// recordedLease keeps a lease record in one persistent ZooKeeper node, and has no ephemeral nodes. The record is
// the holder's token, or empty, and every write names the version that it read. A waiter may take
// over once it has seen the same version for a lease, on its own clock.
func recordedLease() recipes.Recipe {
	return onZooKeeper(recipes.Recipe{
		Name:     "shape-zk-lease-record",
		About:    "a lease in one persistent node, which waiters time on their own clocks",
		Promises: []recipes.Promise{recipes.Fenced, recipes.Renewing},
	}, func(ctx context.Context, config recipes.Config) (protocol, error) {
		client, err := session.Connect(ctx, sessionConfig(config))
		if err != nil {
			return protocol{}, err
		}
		r := &leaseRecord{client: client, node: path.Join(config.Resource, "lease"), lease: config.Lease}
		return protocol{
			take: r.take, wait: r.wait, renew: r.renew, free: r.free,
			term: leaseTerm(config.Lease), close: client.Close,
		}, nil
	})
}

type leaseRecord struct {
	client  *session.Client
	node    string
	lease   time.Duration
	session *session.Session // of the last take; a hold ends with it

	seen   int64 // the zxid of the last write that this client saw
	seenAt time.Time
}

func (r *leaseRecord) take(ctx context.Context, c *claim) (granted bool, err error) {
	if r.session, err = r.client.Session(ctx); err != nil {
		return false, err
	}
	holder, stat, err := r.read(ctx, r.session)
	if errors.Is(err, zk.ErrNoNode) {
		if err := r.session.Create(ctx, r.node, []byte{}, zk.FlagPersistent); err != nil {
			return false, err
		}
		holder, stat, err = r.read(ctx, r.session)
	}
	if err != nil {
		return false, err
	}
	if stat.Mzxid != r.seen {
		r.seen, r.seenAt = stat.Mzxid, time.Now()
	}
	if holder != "" && time.Since(r.seenAt) < r.lease {
		return false, nil
	}
	if stat, err = r.write(ctx, r.session, c.token, stat.Version); err != nil {
		return false, session.Except(err, zk.ErrBadVersion)
	}
	c.fence = stat.Mzxid
	return true, nil
}

func (r *leaseRecord) wait(ctx context.Context, limit time.Duration) error {
	watching, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	record, err := r.session.Watch(watching, r.node)
	if err != nil || record.Changed == nil || record.Stat.Mzxid != r.seen {
		return err
	}
	untilTakeOver := max(r.lease-time.Since(r.seenAt), r.lease/25)
	return awaitChange(ctx, r.session, record.Changed, min(limit, untilTakeOver))
}

func (r *leaseRecord) renew(ctx context.Context, c *claim) (bool, error) {
	ours, err := r.replace(ctx, r.session, c.token, c.token)
	return ours, session.Except(err, session.ErrEnded)
}

// free works in any session, since the record outlives them all.
func (r *leaseRecord) free(ctx context.Context, c *claim) error {
	s, err := r.client.Session(ctx)
	if err != nil {
		return err
	}
	// The read must show a take whose reply was lost, even if another server committed it.
	err = s.Retry(ctx, func(conn *zk.Conn) error {
		_, err := conn.Sync(r.node)
		return err
	})
	if err != nil {
		return err
	}
	_, err = r.replace(ctx, s, c.token, "")
	return session.Except(err, zk.ErrNoNode)
}

// replace writes next if the record is token, and reports whether it did.
func (r *leaseRecord) replace(ctx context.Context, s *session.Session, token, next string) (bool, error) {
	holder, stat, err := r.read(ctx, s)
	if err != nil || holder != token {
		return false, err
	}
	_, err = r.write(ctx, s, next, stat.Version)
	return err == nil, err
}

func (r *leaseRecord) read(ctx context.Context, s *session.Session) (holder string, stat *zk.Stat, err error) {
	var data []byte
	err = s.Retry(ctx, func(conn *zk.Conn) (err error) {
		data, stat, err = conn.Get(r.node)
		return err
	})
	return string(data), stat, err
}

// write is sent once only. A second copy would be refused because of the first.
func (r *leaseRecord) write(ctx context.Context, s *session.Session, holder string, version int32) (stat *zk.Stat, err error) {
	err = s.Do(ctx, func(conn *zk.Conn) (err error) {
		stat, err = conn.Set(r.node, []byte(holder), version)
		return err
	})
	return stat, err
}
