package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

// ErrDamagedState is wrapped by LoadPartition when the parts are not what Save returned.
var ErrDamagedState = errors.New("damaged partition state")

// LoadPartition restores what Save returned for a partition of the same program.
func (p *Program) LoadPartition(key string, parts [][]byte) (*Partition, error) {
	if len(parts) == 0 || len(parts[0]) == 0 {
		return nil, fmt.Errorf("%w: it is empty", ErrDamagedState)
	}
	format := parts[0][0]
	if format < 1 || format > stateFormat {
		return nil, fmt.Errorf("%w: it has format %d, and this version of Rouse reads up to %d", ErrDamagedState, format, stateFormat)
	}
	r := runReader{reader: reader{format: format}, partition: p.NewPartition(key)}
	r.unseal(parts[0])
	r.uint() // The format.
	if format > 1 {
		r.blocks = parts[1:][:r.below(len(parts))]
	}
	runs := r.rest
	for _, chunk := range parts[1+len(r.blocks):] {
		r.unseal(chunk)
		for previous := (&entry{}); len(r.rest) > 0; {
			previous = r.entry(p, previous)
			r.partition.events = append(r.partition.events, previous)
		}
	}
	if !r.damaged {
		r.rest = runs
		r.head()
	}
	if r.damaged || len(r.rest)+len(r.blocks) > 0 {
		return nil, ErrDamagedState
	}
	return r.partition, nil
}

// reader reads what a writer wrote. After a fault it gives zeros.
type reader struct {
	rest    []byte
	damaged bool
	format  byte
}

func (r *reader) require(ok bool) bool {
	if !ok {
		r.rest, r.damaged = nil, true
	}
	return !r.damaged
}

func (r *reader) unseal(part []byte) {
	end := len(part) - crc32.Size
	if r.require(end >= 0 && crc32.ChecksumIEEE(part[:end]) == binary.BigEndian.Uint32(part[end:])) {
		r.rest = part[:end]
	}
}

func (r *reader) uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if !r.require(size > 0) {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) int() int64 {
	n := r.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// below reads a number less than limit.
func (r *reader) below(limit int) int {
	if n := r.uint(); r.require(n < uint64(limit)) {
		return int(n)
	}
	return 0
}

// count reads the length of a list whose items follow.
func (r *reader) count() int { return r.below(len(r.rest)) }

func (r *reader) flag() bool { return r.below(2) == 1 }

func (r *reader) time(base int64) int64 {
	if r.flag() {
		return never
	}
	return base + r.int()
}

func (r *reader) text() string {
	size := r.count()
	if !r.require(size <= len(r.rest)) {
		return ""
	}
	s := string(r.rest[:size])
	r.rest = r.rest[size:]
	return s
}

func (r *reader) entry(program *Program, previous *entry) *entry {
	e := &entry{}
	r.entryHead(e, previous)
	r.entryRest(program, e)
	return e
}

func (r *reader) entryHead(e, previous *entry) {
	e.time, e.seq, e.clauses = previous.time+r.int(), previous.seq+uint64(r.int()), r.uint()
}

func (r *reader) entryRest(program *Program, e *entry) {
	var d details
	var delay int64
	e.id, d.source, e.consumed = r.text(), r.text(), r.flag()
	if r.format == 1 {
		r.flag() // Whether it had a timestamp, which no longer affects its order.
	} else {
		delay = int64(r.uint())
		if program.stateRefs != 0 {
			d.covered, d.between = r.uint(), r.uint()
		}
	}
	r.require(bits.Len64(e.clauses) <= len(program.clauses))
	for range r.count() {
		d.spent = append(d.spent, r.uint())
	}
	d.values, e.details = r.values(program, e.clauses), noDetails
	if d.source != "" || d.values != nil || d.spent != nil || d.covered|d.between != 0 {
		e.details = new(d)
	}
	e.setDelay(delay)
}

func (r *reader) values(program *Program, clauses uint64) (values []value.Value) {
	for i, f := range program.fields {
		if f.clauses&clauses != 0 {
			if values == nil {
				values = make([]value.Value, len(program.fields))
			}
			values[i] = value.Parse(r.text())
		}
	}
	return values
}

type runReader struct {
	reader
	partition *Partition
	matches   []*match
	guards    []*guard
	folded    []*entry
	// blocks are the parts that are yet to be read as blocks.
	blocks [][]byte
	// ofClause caches the lists that series are slices of.
	ofClause map[seriesKind][]*entry
}

type seriesKind struct {
	ref          uint64
	withConsumed bool
}

func (r *runReader) head() {
	p := r.partition
	if r.format > 1 {
		p.firedAt = r.time(0)
	}
	p.latest = r.time(0)
	if !p.isOpen() {
		r.require(!p.IsEmpty() && len(p.events) == 0)
		return
	}
	p.admittedAt, p.clock = r.time(p.latest), r.time(p.latest)
	p.open(r.time(p.latest))
	p.floorBase = p.latest
	if r.format > 1 {
		p.floorBase = r.time(p.latest)
	}
	for i := range p.forgotten {
		p.forgotten[i] = r.time(p.latest)
	}
	r.require(r.uint() == uint64(len(p.events)))
	for range r.count() {
		p.tallies = append(p.tallies, tally{r.time(p.latest), int(r.uint())})
	}
	if r.format > 1 {
		p.dropped, p.forgottenSpells = r.below(math.MaxInt/2), r.uint()
		for _, e := range p.events {
			e.pos += p.dropped
		}
		if r.flag() {
			r.past()
		} else {
			p.consumedThrough = p.dropped
		}
	}
	r.runs()
	if r.format == 1 {
		p.coverFormat1Changes()
	}
}

// coverFormat1Changes marks the changes of state that have plainly fired, which format 1 did not record.
func (p *Partition) coverFormat1Changes() {
	for i, e := range p.events {
		if len(e.spent) > 0 || e.consumed && (i+1 == len(p.events) || !p.events[i+1].consumed) {
			e.ownDetails().covered = e.clauses & p.program.stateRefs
		}
	}
}

// runs reads the partition's runs, of which it has none.
func (r *runReader) runs() {
	p := r.partition
	for i, owner := range p.program.queues {
		r.queue(&p.queues[i], owner)
	}
	for i := range p.guards {
		for range r.count() {
			if g := r.guard(); r.require(g != nil) {
				p.guards[i] = append(p.guards[i], g)
			}
		}
	}
	for i, slot := range p.program.slots {
		for range r.count() {
			if next, ok := r.run(slot.owner); ok {
				p.slots[i] = append(p.slots[i], next)
			}
		}
	}
	for range r.count() {
		if m := r.match(false); r.require(m != nil) {
			due, _ := m.judge()
			p.waiting.add(p.candidateOf(m, due))
		}
	}
}

func (r *runReader) run(owner *node) (run, bool) {
	positions := r.partition.dropped + len(r.partition.events) + 1
	m, toEntry := r.match(owner.forbids), r.below(positions)
	next := run{match: m, links: r.below(positions + plan.MaxCount), proviso: r.guard()}
	if r.require(m != nil) && toEntry > 0 {
		next.entry = m.last.pos + toEntry
	}
	return next, !r.damaged
}

func (r *runReader) event() *entry {
	p := r.partition
	if i := r.below(len(p.events) + 1); i < len(p.events) && !r.damaged {
		return p.events[i]
	}
	r.require(p.past != nil)
	return r.foldedEvent()
}

// series reads events of ref. Inside a forbidden pattern they include consumed ones.
func (r *runReader) series(kind seriesKind) []*entry {
	if r.partition.past != nil {
		if folded := r.foldedEvents(); len(folded) > 0 {
			return slices.Concat(folded, r.recentSeries(kind))
		}
	}
	return r.recentSeries(kind)
}

func (r *runReader) recentSeries(kind seriesKind) []*entry {
	count := r.below(len(r.partition.events) + 1)
	if count == 0 {
		return nil
	}
	all, ok := r.ofClause[kind]
	if !ok {
		all = slices.DeleteFunc(slices.Clone(r.partition.events), func(e *entry) bool {
			return e.clauses&kind.ref == 0 || e.consumed && !kind.withConsumed
		})
		if r.ofClause == nil {
			r.ofClause = map[seriesKind][]*entry{}
		}
		r.ofClause[kind] = all
	}
	from, found := slices.BinarySearchFunc(all, r.event().pos, func(e *entry, pos int) int { return e.pos - pos })
	if !r.require(found && from+count <= len(all)) {
		return nil
	}
	return slices.Clip(all[from : from+count])
}

func (r *runReader) queue(q *queue, owner *node) {
	q.barred, q.interrupted = r.time(r.partition.latest), r.flag()
	q.events = r.series(seriesKind{owner.ref, owner.forbids})
	for wanted := byte(1); len(q.starts) < len(q.events) && !r.damaged; wanted ^= 1 {
		for range r.below(len(q.events) - len(q.starts) + 1) {
			q.starts = append(q.starts, wanted)
		}
	}
	if r.partition.past != nil {
		q.replace(q.events, q.starts)
	}
}

// earlier reads a reference, and returns what it refers to unless a new value follows.
func earlier[T any](r *reader, table []*T) (x *T, isNew bool) {
	ref := r.below(refFirst + len(table))
	if ref >= refFirst {
		return table[ref-refFirst], false
	}
	return nil, ref == refNew
}

func (r *runReader) guard() *guard {
	g, isNew := earlier(&r.reader, r.guards)
	if isNew {
		g = &guard{anchor: r.event(), endedAt: never}
		g.limit, g.due, g.watches, g.broken = r.time(g.anchor.time), r.time(g.anchor.time), r.uint(), r.flag()
		if g.limit == forever {
			g.endedAt = r.time(g.anchor.time)
		}
		r.guards = append(r.guards, g)
	}
	return g
}

func (r *runReader) match(forbids bool) *match {
	m, isNew := earlier(&r.reader, r.matches)
	if !isNew {
		return m
	}
	shape := traits(r.uint())
	if left := r.match(forbids); left == nil {
		m = r.leaf(shape, forbids)
	} else {
		m = union(left, r.match(forbids))
		if m == left {
			m = left.wrapped()
		}
		if g := r.guard(); g != nil {
			m = m.with(extras{guard: g})
		}
		if shape&compared != 0 {
			if ref := r.uint(); ref != 0 && r.require(bits.OnesCount64(ref) == 1 && ref&m.refs&r.partition.program.stateRefs != 0) {
				m = m.with(extras{stateRef: ref})
			}
		}
		if shape&branched != 0 {
			m = m.with(extras{branch: r.below(len(r.partition.program.root.children) + 1)})
		}
	}
	m.traits, m.due = shape, r.time(m.last.time)
	m.repeat = int16(r.below(len(r.partition.program.greedy) + 1))
	if m.repeat > 0 {
		m.repetitions = int32(r.uint())
	}
	r.matches = append(r.matches, m)
	return m
}

func (r *runReader) leaf(shape traits, forbids bool) *match {
	ref := uint64(1) << r.below(len(r.partition.program.clauses))
	var events []*entry
	switch {
	case shape&queued == 0:
		return leaf(r.event(), ref)
	case shape&sparse == 0:
		events = r.series(seriesKind{ref, forbids})
	default:
		for range r.count() {
			events = append(events, r.event())
		}
	}
	if !r.require(len(events) > 0) {
		return leaf(&entry{}, ref)
	}
	m := seriesOf(events, ref)
	folded := events[:countThrough(events, r.partition.dropped)]
	m.size += sizeOf(folded) - len(folded)
	return m
}
