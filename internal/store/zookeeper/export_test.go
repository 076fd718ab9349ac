package zookeeper

import "github.com/lockpick/lockpick/internal/store"

// Bare is the same servers with no proxy between them. Its Start fills addrs with their own addresses.
func Bare(addrs *[]string) store.Store {
	bare := Store
	bare.Start = func(site *store.Site) (store.Servers, error) {
		*addrs = nil
		return startWired(site, func(e *ensemble) error {
			for j, to := range e.members {
				*addrs = append(*addrs, to.client)
				for _, from := range e.members {
					from.quorumVia[j], from.electionVia[j] = to.quorum, to.election
				}
			}
			return nil
		})
	}
	return bare
}
