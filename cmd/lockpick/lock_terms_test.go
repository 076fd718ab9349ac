package main

import "time"

// These traits change how long a lock holds, and how it knows.

// fixedTerm never renews, and says no when its time is up.
func fixedTerm(l *redisLock) { l.extend = nil }

// thinMargin keeps back only what Redlock does for clock drift: 1% of the lease, and 2 ms.
func thinMargin(l *redisLock) {
	l.deadline = func(start time.Time) time.Time { return start.Add(l.config.Lease*99/100 - 2*time.Millisecond) }
}

// patient waits over half a lease for a reply.
func patient(l *redisLock) { l.options.ReadTimeout = l.config.Lease * 6 / 10 }

// reentrant lets a holder acquire again while its term lasts.
func reentrant(l *redisLock) { l.reenter = (*keyHold).valid }

// networkCheck asks the server whose the key is at every check.
func networkCheck(l *redisLock) {
	l.check = func(h keyHold) (bool, error) { return l.rdb.Get(l.life, l.key).Val() == h.token, nil }
}

// holdsUntilReleased says yes until it releases. That is sound only where the store keeps no time.
func holdsUntilReleased(l *redisLock) {
	l.check = func(keyHold) (bool, error) { return true, nil }
}
