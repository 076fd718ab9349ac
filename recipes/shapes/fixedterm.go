package shapes

import (
	"time"

	"github.com/lockpick/lockpick/recipes"
)

// fixedTerm is the commonest lock there is. A hold simply ends when its term does.
func fixedTerm() recipes.Recipe {
	return onRedis(recipes.Recipe{
		Name:  "shape-fixed-term",
		About: "SET NX PX with no renewal, trusted for all but Redlock's 1% of its term",
	}, dialect{}, func(r *redisClient) protocol {
		// Redlock allows 1% for clock drift, and 2 ms for the precision of Redis's expiry.
		validity := r.config.Lease - r.config.Lease/100 - 2*time.Millisecond
		return protocol{
			take: r.setIfAbsent,
			free: r.deleteKey,
			term: func(sent time.Time) term { return term{expires: sent.Add(validity)} },
		}
	})
}
