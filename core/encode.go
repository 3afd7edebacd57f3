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

// Guesses at the size of an entry without its identity, of a run, and of the rest of a partition.
const usualEntryBytes, usualRunBytes, usualHeadBytes = 20, 32, 96

// Save returns the state of a partition that is not empty: its runs, then its large
// blocks, and then its recent events in chunks. Where a chunk ends depends only on
// the event there, so a step leaves most parts as they were, byte for byte.
func (p *Partition) Save() [][]byte {
	if p.isOpen() {
		p.prune()
	}
	p.tail = nil
	parts := p.saveRuns()
	for rest := p.events; len(rest) > 0; {
		size := 1 + slices.IndexFunc(rest[:len(rest)-1], func(e *entry) bool { return mix(e.seq)%chunkEvents == 0 })
		if size == 0 {
			size = len(rest)
		}
		parts, rest = append(parts, p.saveChunk(rest[:size])), rest[size:]
	}
	return parts
}

func (p *Partition) saveChunk(events []*entry) []byte {
	chunk, previous := make(writer, 0, crc32.Size+len(events)*(usualEntryBytes+len(events[0].id)+len(events[0].source))), &entry{}
	for _, e := range events {
		chunk.entry(p.program, e, previous)
		previous = e
	}
	return chunk.sealed()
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

func (w *writer) entryHead(e, previous *entry) {
	w.int(e.time - previous.time)
	w.int(int64(e.seq - previous.seq))
	w.uint(e.clauses)
}

func (w *writer) entry(program *Program, e, previous *entry) {
	w.entryHead(e, previous)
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
		var room [64]byte
		text := v.AppendJSON(room[:0])
		w.count(len(text))
		*w = append(*w, text...)
	}
}

// runWriter writes matches and guards where they first occur, and by number after that.
type runWriter struct {
	writer
	partition *Partition
	matches   numbering[match]
	guards    numbering[guard]
	// folded numbers the folded entries, of which previous was written last.
	folded   numbering[entry]
	previous *entry
	// blocks are those that are parts of their own.
	blocks [][]byte
}

func (p *Partition) saveRuns() [][]byte {
	runs := p.Runs()
	w := runWriter{writer: make(writer, 0, usualHeadBytes+runs*usualRunBytes), partition: p}
	w.matches.expected, w.guards.expected = runs+p.waiting.size, p.waiting.size
	w.time(p.firedAt, 0)
	w.time(p.latest, 0)
	if p.isOpen() {
		w.open()
	}
	head := append(make(writer, 0, 1+binary.MaxVarintLen32+len(w.writer)+crc32.Size), stateFormat)
	head.count(len(w.blocks))
	head = append(head, w.writer...)
	// There is room for a chunk of events, and for whatever a host adds.
	return append(append(make([][]byte, 0, 3+len(w.blocks)), head.sealed()), w.blocks...)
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

// numbering counts things in the order in which they are added. Most partitions have too few for a map to pay.
type numbering[T any] struct {
	count int
	first [12]*T
	later map[*T]int
	// expected is a guess at the final count.
	expected int
}

func (n *numbering[T]) add(x *T) {
	if n.count < len(n.first) {
		n.first[n.count] = x
	} else {
		if n.later == nil {
			n.later = make(map[*T]int, n.expected)
		}
		n.later[x] = n.count
	}
	n.count++
}

func (n *numbering[T]) of(x *T) (number int, ok bool) {
	if i := slices.Index(n.first[:min(n.count, len(n.first))], x); i >= 0 {
		return i, true
	}
	number, ok = n.later[x]
	return number, ok
}

// known writes the reference to x, and reports whether that is all there is to write.
func known[T any](w *writer, numbers *numbering[T], x *T) bool {
	if x == nil {
		w.count(refNil)
		return true
	}
	number, seen := numbers.of(x)
	if seen {
		w.count(refFirst + number)
	} else {
		w.count(refNew)
	}
	return seen
}

func (w *runWriter) guard(g *guard) {
	if known(&w.writer, &w.guards, g) {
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
	w.guards.add(g)
}

func (w *runWriter) match(m *match) {
	if known(&w.writer, &w.matches, m) {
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
	w.matches.add(m)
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
