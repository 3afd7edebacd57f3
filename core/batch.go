package core

// Batch is events that a Simulation takes together, which is faster than one by one.
type Batch struct {
	Events []Event

	routed []routed
	router router
}

// routed is where an event goes, with the hash of its first route's key.
type routed struct {
	routing
	hash uint64
}

// Reset empties the batch for reuse.
func (b *Batch) Reset() {
	b.Events, b.routed = b.Events[:0], b.routed[:0]
	b.router.reset()
}

// Route finds the clauses and partition keys of the events that have been added since it was last called.
// That needs no state, so a host may do it ahead on another goroutine. p must have the simulation's clauses and keys.
func (b *Batch) Route(p *Program) {
	for i := len(b.routed); i < len(b.Events); i++ {
		to := routed{routing: b.router.route(p, &b.Events[i])}
		if len(to.routes) > 0 {
			to.hash = hashOfKey(to.routes[0].key)
		}
		b.routed = append(b.routed, to)
	}
}
