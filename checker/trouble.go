package checker

import "time"

// trouble sums up the faults on a client, on the servers, or on anyone.
type trouble struct {
	active int
	healed instant // the latest heal
}

func (tr *trouble) heal(at instant) { tr.active, tr.healed = tr.active-1, at }

func (tr *trouble) since(from time.Duration) bool {
	return tr.active > 0 || tr.healed.reached() && tr.healed.time >= from
}

// touched reports whether a fault could have affected the client between an instant and now. Its
// effects, such as a session that runs out, are given the bound to die down after the heal.
func (t *trial) touched(c *client, since instant) bool {
	from := since.time - t.terms.Bound
	return c.trouble.since(from) || t.nemesis.servers.since(from)
}

// undisturbed reports whether nothing but the recipe can have cost the client its hold.
func (t *trial) undisturbed(h *hold) bool { return h.kept() && !t.touched(h.client, h.granted) }

// current reports whether a grant surely reflects the store as it was after an instant. The grant
// of a client under a fault may have been on its way for long.
func (t *trial) current(h *hold, after instant) bool {
	return after.before(h.call.began) || !t.touched(h.client, h.call.began)
}

// faultDuring reports whether a fault was aimed at a holder at any time since its acquire began.
func (t *trial) faultDuring(h *hold) bool { return h.client.trouble.since(h.call.began.time) }
