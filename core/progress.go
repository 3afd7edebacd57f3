package core

import (
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

// Progress is one partial or waiting match, for people to read.
type Progress struct {
	// Matched are the events bound so far, in stream order. If they are very many, it has only some of the EventCount.
	Matched    []BoundEvent
	EventCount int
	// Awaits are the IDs of the clauses whose events would take it further.
	Awaits []string
	// Unless are the IDs of the clauses whose events could break it.
	Unless []string
	// Complete says that only time has to pass. Until is then when it fires;
	// otherwise it is the latest time that its last event may have.
	Complete bool
	Until    int64
	// Node is where in the pattern it waits. Done and Next are those of that node's
	// children that it has passed and that it needs. All index Program.Pointers.
	Node       int
	Done, Next []int
	// Counted is how far a counter or a repeat at Node has come: its events, its
	// different values, or its repetitions.
	Counted int
}

// Starts returns the IDs of the clauses whose events can begin a match.
func (p *Program) Starts() []string { return p.clauseIDs(p.root.opens) }

func (p *Program) clauseIDs(clauses uint64) (ids []string) {
	for ; clauses != 0; clauses &= clauses - 1 {
		if i := bits.TrailingZeros64(clauses); i < len(p.clauses) {
			ids = append(ids, p.definition.Clauses[i].ID)
		}
	}
	return ids
}

// Pointers returns the JSON Pointer into the definition of each node that a Progress can name.
func (p *Program) Pointers() []string {
	pointers := make([]string, p.nodes)
	p.eachNode(func(n *node, _ *plan.Node, at string) { pointers[n.index] = at })
	return pointers
}

// eachNode visits each node with what it was compiled from, and the JSON Pointer of that.
func (p *Program) eachNode(visit func(n *node, src *plan.Node, at string)) {
	var walk func(n *node, src *plan.Node, at string)
	walk = func(n *node, src *plan.Node, at string) {
		if n == nil {
			return
		}
		visit(n, src, at)
		walk(n.child, src.Child, at+"/child")
		walk(n.forbidden, src.Forbidden, at+"/forbidden")
		for i, child := range n.children {
			walk(child, src.Children[i], at+"/children/"+strconv.Itoa(i))
		}
	}
	src, at := p.definition.Pattern.Root, "/pattern/root"
	for len(p.finalChecks) > 0 && src.JudgesWhole() {
		src, at = src.Child, at+"/child"
	}
	walk(p.root, src, at)
}

// Satisfied returns a bit for each clause, by position, that e satisfies.
func (p *Program) Satisfied(e *Event) uint64 {
	clauses, _ := p.satisfied(e)
	return clauses
}

// Passes reports whether e passes one test of a clause's where.
func (p *Program) Passes(e *Event, clause, test int) bool {
	w := &p.clauses[clause].where[test]
	return w.test.holds(w.path.Get(e.Data), w.test.operand)
}

// PartitionKeys returns the keys of the partitions that e enters.
func (p *Program) PartitionKeys(e *Event) (keys []string) {
	for _, r := range new(router).route(p, e).routes {
		keys = append(keys, string(r.key))
	}
	return keys
}

// Progress returns at most limit of the partition's live matches: the complete
// ones by when they fire, and then the others, furthest along first.
func (p *Partition) Progress(limit int) []Progress { return p.ProgressAt(p.latest, limit) }

// ProgressAt is Progress as it stands at an instant after the partition's last step.
// It leaves out the matches that have run out of time by then, and the events that no longer count.
func (p *Partition) ProgressAt(now int64, limit int) []Progress {
	if !p.isOpen() {
		return nil
	}
	p.prune()
	list := progressList{program: p.program, limit: limit, earliest: max(p.latest, now-p.program.latenessMs)}
	for c := range p.waiting.all() {
		list.add(Progress{Until: max(c.ready, p.clock)}, 0, c.match)
	}
	for i, slot := range slices.Backward(p.program.slots) {
		owner := slot.owner
		if owner.forbids {
			continue
		}
		isAllOf := slot.next == nil && len(owner.children) > 0
		if isAllOf && i == owner.slot+len(owner.children)-1 {
			list.addCombined(owner, p.slots[owner.slot:i+1])
		}
		for _, r := range p.slots[i] {
			if list.isFull() {
				return list.all
			}
			at := Progress{Node: owner.index, Until: r.first.time + owner.spanMs, Counted: r.links}
			if owner.expression != nil {
				at.Counted = p.queues[owner.queue].sizeFrom(0)
			} else if owner.count != nil {
				at.Counted = p.countedFor(owner, i, r.match, list.earliest)
			}
			for j, child := range owner.children {
				if part := i - owner.slot; j == part || j < part && !isAllOf {
					at.Done = append(at.Done, child.index)
				} else if isAllOf {
					at.Next = append(at.Next, child.index)
				}
			}
			if slot.next != nil {
				at.Next = []int{slot.next.index}
			}
			list.add(at, slot.awaits, r.match)
		}
	}
	for i, owner := range p.program.queues {
		events, spanMs := p.queued(i, list.earliest)
		events = p.program.counting(owner, events)
		if len(events) > 0 && !owner.forbids && p.waiting.size == 0 {
			list.add(Progress{Node: owner.index, Until: events[0].time + spanMs, Counted: sizeOf(events)}, owner.ref, seriesOf(events, owner.ref))
		}
	}
	return list.all
}

// queued returns the events of a queue that can share a match with one at the time earliest, and how long such a match may be.
func (p *Partition) queued(queue int, earliest int64) (events []*entry, spanMs int64) {
	owner, q := p.program.queues[queue], &p.queues[queue]
	spanMs = owner.spanMs
	if owner.count != nil {
		spanMs = owner.durationMs
	}
	return q.events[q.indexFrom(earliest-spanMs):], spanMs
}

// countedFor returns how far the counter n has come for a run in one of its slots.
func (p *Partition) countedFor(n *node, slot int, m *match, earliest int64) int {
	if slot != n.slot { // The count is full, and waits for the child.
		return n.least
	}
	events, _ := p.queued(n.queue, earliest)
	if start := m.firstOf(n.ref); start != nil {
		events = events[countThrough(events, start.pos-1):]
	}
	return sizeOf(p.program.counting(n, events))
}

// counting returns those of n's queued events that count. For a distinct node,
// that is the first of each value in the longest count that is not yet full.
func (p *Program) counting(n *node, events []*entry) []*entry {
	if !n.isDistinct() {
		return events
	}
	firsts := map[value.Value]*entry{}
	for e := range p.backward(events) {
		v := e.values[n.field]
		if !v.IsScalar() {
			continue
		}
		if firsts[v] == nil && len(firsts) == n.least-1 {
			break
		}
		firsts[v] = e
	}
	return slices.SortedFunc(maps.Values(firsts), func(a, b *entry) int { return a.pos - b.pos })
}

type progressList struct {
	program *Program
	limit   int
	// earliest is the earliest time that an event which is not late can still have.
	earliest int64
	all      []Progress
}

func (l *progressList) isFull() bool { return len(l.all) == l.limit }

// add completes at with the events and guards of its parts, unless one of them is broken.
func (l *progressList) add(at Progress, awaits uint64, parts ...*match) {
	if awaits != 0 && at.Until < l.earliest {
		return
	}
	var unless uint64
	var bound []binding
	for _, m := range parts {
		if _, alive := m.judge(); !alive && awaits != 0 || l.isFull() {
			return
		}
		m.eachGuard(func(g *guard) { unless |= g.watches })
		bound = m.appendBindings(bound, everyClause)
	}
	if count := len(bound); len(parts) > 1 {
		bound = mergeBindings(bound)
		if len(bound) < count { // No event counts twice.
			return
		}
	}
	at.Matched, at.EventCount, at.Complete = appendEvents(nil, bound), sizeOf(bound), awaits == 0
	if len(at.Matched) == 0 { // Only the blocks of a closed window are left.
		return
	}
	at.Awaits, at.Unless = l.program.clauseIDs(awaits), l.program.clauseIDs(unless)
	l.all = append(l.all, at)
}

// addCombined puts together the newest matches of an allOf's children, which the
// automaton keeps apart: first all of them, then all but the oldest, and so on.
func (l *progressList) addCombined(n *node, slots [][]run) {
	newest := func(child int) *match { return slots[child][len(slots[child])-1].match }
	var filled []int
	for child, runs := range slots {
		if len(runs) > 0 {
			filled = append(filled, child)
		}
	}
	slices.SortFunc(filled, func(a, b int) int { return newest(a).first.pos - newest(b).first.pos })
	for ; len(filled) > 1; filled = filled[1:] {
		at := Progress{Node: n.index, Until: newest(filled[0]).first.time + n.spanMs}
		var awaits uint64
		var parts []*match
		for i, child := range n.children {
			if slices.Contains(filled, i) {
				at.Done, parts = append(at.Done, child.index), append(parts, newest(i))
			} else {
				at.Next, awaits = append(at.Next, child.index), awaits|child.opens
			}
		}
		if awaits != 0 {
			l.add(at, awaits, parts...)
		}
	}
}

// Progress is Partition.Progress for the partition with this key.
func (s *Simulation) Progress(key string, limit int) []Progress {
	if p := s.partitions.find([]byte(key)); p != nil && s.Status() == Active {
		return p.Progress(limit)
	}
	return nil
}

// EachPartition yields the partitions that have state, in no order.
func (s *Simulation) EachPartition(yield func(*Partition) bool) {
	for p := range s.partitions.all {
		if !yield(&p.Partition) {
			return
		}
	}
}

// RunToArrival runs the clock as far as it goes before an event that arrives at t is admitted.
func (s *Simulation) RunToArrival(t int64, out *Output) {
	s.clock = max(s.clock, t)
	s.runUntil(s.clock, s.clock-1, out)
}

// Discard drops all that a pause does, and has the clocks strike again from an instant on.
func (s *Simulation) Discard(from int64) {
	s.trigger.State.HasLost, s.trigger.State.LostThrough = false, 0
	s.partitions, s.alarms, s.held = newResidents(s.program), agenda[*resident]{}, agenda[*Event]{}
	for _, e := range s.program.FirstClockEvents(s.start, from) {
		s.held.add(e.Time, &e)
	}
}
