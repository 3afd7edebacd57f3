package core

import (
	"math/bits"
	"slices"
)

// runState is all of a partition's runs at one point of its stream.
type runState struct {
	waiting waitingList
	slots   [][]run
	guards  [][]*guard
	queues  []queue
}

// noRuns returns the state before the first retained event.
func (p *Partition) noRuns() runState { return p.noRunsIn(nil, nil, nil) }

// noRunsIn is noRuns, in the given room if that is enough.
func (p *Partition) noRunsIn(slots [][]run, guards [][]*guard, queues []queue) runState {
	r := runState{
		slots:  zeroed(slots, len(p.program.slots)),
		guards: zeroed(guards, p.program.guardLists),
		queues: zeroed(queues, len(p.program.queues)),
	}
	for i, owner := range p.program.queues {
		r.queues[i].owner, r.queues[i].barred = owner, never
		if p.forgotten != nil {
			r.queues[i].barred = p.forgotten[bits.TrailingZeros64(owner.ref)]
		}
	}
	return r
}

func zeroed[T any](room []T, n int) []T { return append(room[:0], make([]T, n)...) }

// eachPart visits, once each, the matches of all runs and the parts that they are made of.
func (r *runState) eachPart(visit func(*match)) {
	seen := map[*match]bool{}
	var walk func(m *match)
	walk = func(m *match) {
		for ; m != nil && !seen[m]; m = m.left {
			seen[m] = true
			visit(m)
			walk(m.right)
		}
	}
	for _, runs := range r.slots {
		for _, waiting := range runs {
			walk(waiting.match)
		}
	}
	for c := range r.waiting.all() {
		walk(c.match)
	}
}

// clone returns runs that can go on without changing these. Guards change, so they are copied with the matches that hold them.
func (r *runState) clone() runState {
	other := r.fork()
	for i := range other.queues {
		other.queues[i].detach()
	}
	return other
}

// fork is clone, except that the queues share their arrays, so that the cost does not grow with their length. Both
// states append into the same room, so whichever is not going on must keep still, and then takes the other's place.
func (r *runState) fork() runState {
	c := copier{map[*match]*match{}, map[*guard]*guard{}}
	other := runState{slots: slices.Clone(r.slots), guards: slices.Clone(r.guards), queues: slices.Clone(r.queues)}
	for waiting := range r.waiting.all() {
		waiting.match = c.match(waiting.match)
		other.waiting.add(waiting)
	}
	for i, runs := range other.slots {
		other.slots[i] = slices.Clone(runs)
		for j, original := range runs {
			other.slots[i][j].match, other.slots[i][j].proviso = c.match(original.match), c.guard(original.proviso)
		}
	}
	for i, open := range other.guards {
		other.guards[i] = make([]*guard, len(open))
		for j, g := range open {
			other.guards[i][j] = c.guard(g)
		}
	}
	for i := range other.queues {
		other.queues[i].census = other.queues[i].census.clone()
	}
	return other
}

type copier struct {
	matches map[*match]*match
	guards  map[*guard]*guard
}

func (c copier) guard(g *guard) *guard {
	if g != nil && c.guards[g] == nil {
		c.guards[g] = new(*g)
	}
	return c.guards[g]
}

func (c copier) match(m *match) *match {
	if m == nil || m.traits&guarded == 0 {
		return m
	}
	if c.matches[m] == nil {
		x := *m.extras
		x.guard = c.guard(x.guard)
		other := m.with(x)
		other.left, other.right = c.match(m.left), c.match(m.right)
		c.matches[m] = other
	}
	return c.matches[m]
}
