package history

import "time"

// NearerTerm picks, of two times to live, the one more likely to be a lock's own: the nearer to the lease
// that was asked for. The other may be that of a helper key. Zero is none.
func NearerTerm(lease, a, b time.Duration) time.Duration {
	distance := func(term time.Duration) float64 { return float64(max(term, lease)) / float64(min(term, lease)) }
	if a == 0 || b != 0 && distance(b) < distance(a) {
		return b
	}
	return a
}

// GrantedLease is how long a holder can rely on a lock that has such a term. A library may round the lease
// up, but not past the bound.
func GrantedLease(lease, term, bound time.Duration) time.Duration {
	if term > bound*3/4 {
		return lease
	}
	return max(lease, term)
}
