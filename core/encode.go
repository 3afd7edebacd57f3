package core

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/rouse/rouse/core/value"
)

// stateFormat is the first byte of a saved partition. Saved runs refer to a
// program's slots, queues, guard lists, fields and repeats by number, so a
// change to how Compile numbers them is a change of format too.
const stateFormat = 2

// chunkEvents is the average number of events in a chunk.
const chunkEvents = 256

// Save returns the state of a partition that is not empty: its runs, then its large
// blocks, and then its recent events in chunks. Where a chunk ends depends only on
// the event there, so a step leaves most parts as they were, byte for byte.
func (p *Partition) Save() [][]byte {
	if p.isOpen() {
		p.prune()
	}
	p.startTail()
	parts := p.saveRuns()
	var chunk writer
	previous := &entry{}
	for i, e := range p.events {
		chunk.entry(p.program, e, previous)
		previous = e
		if mix(e.seq)%chunkEvents == 0 || i == len(p.events)-1 {
			parts = append(parts, chunk.sealed())
			chunk, previous = nil, &entry{}
		}
	}
	return parts
}

type writer []byte

func (w *writer) uint(n uint64) { *w = binary.AppendUvarint(*w, n) }
func (w *writer) int(n int64)   { *w = binary.AppendVarint(*w, n) }
func (w *writer) count(n int)   { w.uint(uint64(n)) }

// time writes t as its difference from base.
func (w *writer) time(t, base int64) {
	w.flag(t == never)
	if t != never {
		w.int(t - base)
	}
}

func (w *writer) flag(set bool) {
	if set {
		w.uint(1)
	} else {
		w.uint(0)
	}
}

func (w *writer) text(s string) {
	w.count(len(s))
	*w = append(*w, s...)
}

func (w *writer) sealed() []byte { return binary.BigEndian.AppendUint32(*w, crc32.ChecksumIEEE(*w)) }

func (w *writer) entry(program *Program, e, previous *entry) {
	w.int(e.time - previous.time)
	w.int(int64(e.seq - previous.seq))
	w.uint(e.clauses)
	w.text(e.id)
	w.text(e.source)
	w.flag(e.consumed)
	w.uint(uint64(e.delay()))
	if program.stateRefs != 0 {
		w.uint(e.covered)
		w.uint(e.between)
	}
	w.count(len(e.spent))
	for _, digest := range e.spent {
		w.uint(digest)
	}
	w.values(program, e.values, e.clauses)
}

// values writes the fields that an event of these clauses keeps.
func (w *writer) values(program *Program, values []value.Value, clauses uint64) {
	for i, f := range program.fields {
		if f.clauses&clauses != 0 {
			w.value(values[i])
		}
	}
}

func (w *writer) value(v value.Value) {
	if v.IsMissing() {
		w.text("")
	} else {
		w.text(v.String())
	}
}

// runWriter writes matches and guards where they first occur, and by number after that.
type runWriter struct {
	writer
	partition *Partition
	matches   map[*match]int
	guards    map[*guard]int
	// folded numbers the folded entries, of which previous was written last.
	folded   map[*entry]int
	previous *entry
	// blocks are those that are parts of their own.
	blocks [][]byte
}

func (p *Partition) saveRuns() [][]byte {
	w := runWriter{partition: p, matches: map[*match]int{}, guards: map[*guard]int{}}
	w.time(p.firedAt, 0)
	w.time(p.latest, 0)
	if p.isOpen() {
		w.open()
	}
	head := writer{stateFormat}
	head.count(len(w.blocks))
	head = append(head, w.writer...)
	return slices.Insert(w.blocks, 0, head.sealed())
}

func (w *runWriter) open() {
	p := w.partition
	for _, t := range append([]int64{p.admittedAt, p.clock, p.lostThrough, p.floorBase}, p.forgotten...) {
		w.time(t, p.latest)
	}
	w.count(len(p.events))
	w.count(len(p.tallies))
	for _, t := range p.tallies {
		w.time(t.completion, p.latest)
		w.count(t.firings)
	}
	w.count(p.dropped)
	w.uint(p.forgottenSpells)
	w.flag(p.past != nil)
	if p.past != nil {
		w.past()
	}
	w.runs(&p.runState)
}

func (w *runWriter) runs(p *runState) {
	for i := range p.queues {
		w.queue(&p.queues[i])
	}
	for _, open := range p.guards {
		w.count(len(open))
		for _, g := range open {
			w.guard(g)
		}
	}
	for _, runs := range p.slots {
		w.count(len(runs))
		for _, r := range runs {
			w.match(r.match)
			w.count(max(0, r.entry-r.last.pos))
			w.count(r.links)
			w.guard(r.proviso)
		}
	}
	w.count(p.waiting.size)
	for c := range p.waiting.all() {
		w.match(c.match)
	}
}

// event writes the index of a recent event. A folded one has the index after theirs.
func (w *runWriter) event(e *entry) {
	if p := w.partition; e.pos > p.dropped {
		w.count(p.indexOf(e))
	} else {
		w.count(len(p.events))
		w.foldedEvent(e)
	}
}

// series writes events that leave out none of their clause, by the first and their number. Folded ones are listed before that.
func (w *runWriter) series(events []*entry) {
	if p := w.partition; p.past != nil {
		folded := countThrough(events, p.dropped)
		w.foldedEvents(events[:folded])
		events = events[folded:]
	}
	w.count(len(events))
	if len(events) > 0 {
		w.event(events[0])
	}
}

func (w *runWriter) queue(q *queue) {
	w.time(q.barred, w.partition.latest)
	w.flag(q.interrupted)
	w.series(q.events)
	// starts goes as the lengths of its alternating stretches, a true one first.
	for i, wanted := 0, byte(1); i < len(q.starts); wanted ^= 1 {
		from := i
		for i < len(q.starts) && q.starts[i] == wanted {
			i++
		}
		w.count(i - from)
	}
}

// Numbers that stand for a match or guard. Higher ones refer to one written earlier.
const (
	refNil = iota
	refNew
	refFirst
)

// known writes the reference to x, and reports whether that is all there is to write.
func known[T any](w *writer, numbers map[*T]int, x *T) bool {
	number, seen := numbers[x]
	switch {
	case x == nil:
		w.count(refNil)
	case seen:
		w.count(refFirst + number)
	default:
		w.count(refNew)
	}
	return x == nil || seen
}

func (w *runWriter) guard(g *guard) {
	if known(&w.writer, w.guards, g) {
		return
	}
	w.event(g.anchor)
	w.time(g.limit, g.anchor.time)
	w.time(g.due, g.anchor.time)
	w.uint(g.watches)
	w.flag(g.broken)
	if g.limit == forever {
		w.time(g.endedAt, g.anchor.time)
	}
	w.guards[g] = len(w.guards)
}

func (w *runWriter) match(m *match) {
	if known(&w.writer, w.matches, m) {
		return
	}
	w.uint(uint64(m.traits))
	w.match(m.left)
	if m.left != nil {
		w.match(m.right)
		w.guard(m.guard)
		if m.traits&compared != 0 {
			w.uint(m.stateRef)
		}
		if m.traits&branched != 0 {
			w.count(m.branch)
		}
	} else {
		w.leaf(m)
	}
	w.time(m.due, m.last.time)
	w.count(int(m.repeat))
	if m.repeat > 0 {
		w.count(int(m.repetitions))
	}
	w.matches[m] = len(w.matches)
}

func (w *runWriter) leaf(m *match) {
	w.count(bits.TrailingZeros64(m.refs))
	switch {
	case m.traits&queued == 0:
		w.event(m.first)
	case m.traits&sparse == 0:
		w.series(m.series)
	default:
		w.count(len(m.series))
		for _, e := range m.series {
			w.event(e)
		}
	}
}
