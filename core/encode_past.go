package core

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/store"

	"github.com/rouse/rouse/core/value"
)

// The stored form of a partition's past. Each writing method is followed by the one that reads it.

// inlineBlockBytes is the largest block that is written among the runs. Larger ones are parts of their own, which a host need store only once.
const inlineBlockBytes = 1024

func (w *runWriter) past() {
	p, t := w.partition, w.partition.past
	w.previous = &entry{}
	p.inPast(func() {})
	for _, time := range slices.Concat([]int64{t.from, t.through, t.earliest}, t.latest, t.latestUnconsumed) {
		w.time(time, p.latest)
	}
	for _, index := range p.indexes {
		w.foldedEvents(index.events[:countThrough(index.events, p.dropped)])
	}
	w.runs(&t.runs)
}

func (r *runReader) past() {
	p := r.partition
	t := &past{runs: p.noRuns(), from: r.time(p.latest), through: r.time(p.latest), earliest: r.time(p.latest)}
	for _, times := range []*[]int64{&t.latest, &t.latestUnconsumed} {
		for range p.program.clauses {
			*times = append(*times, r.time(p.latest))
		}
	}
	p.past = t
	for i := range p.indexes {
		p.indexes[i].events = append(r.foldedEvents(), p.indexes[i].events...)
	}
	p.inPast(r.runs)
}

func (w *runWriter) foldedEvents(events []*entry) {
	w.count(len(events))
	for _, e := range events {
		w.foldedEvent(e)
	}
}

func (r *runReader) foldedEvents() (events []*entry) {
	for range r.count() {
		events = append(events, r.foldedEvent())
	}
	return events
}

func (w *runWriter) foldedEvent(e *entry) {
	if known(&w.writer, &w.folded, e) {
		return
	}
	w.int(int64(e.pos - w.previous.pos))
	w.flag(e.block != nil)
	if e.block == nil {
		w.flag(e.anonymous)
		w.entry(w.partition.program, e, w.previous)
	} else {
		w.int(e.time - w.previous.time)
		w.uint(e.seq)
		w.uint(e.clauses)
		w.block(e.block)
	}
	w.folded.add(e)
	w.previous = e
}

func (r *runReader) foldedEvent() *entry {
	e, isNew := earlier(&r.reader, r.folded)
	if !r.require(isNew || e != nil) {
		return &entry{details: noDetails}
	}
	if !isNew {
		return e
	}
	previous := &entry{}
	if len(r.folded) > 0 {
		previous = r.folded[len(r.folded)-1]
	}
	pos := previous.pos + int(r.int())
	if isBlock := r.flag(); isBlock {
		e = &entry{time: previous.time + r.int(), seq: r.uint(), clauses: r.uint(), details: &details{block: r.block()}}
	} else {
		anonymous := r.flag()
		e = r.entry(r.partition.program, previous)
		e.anonymous = anonymous
	}
	r.require(pos > 0 && pos <= r.partition.dropped)
	e.pos, r.folded = pos, append(r.folded, e)
	return e
}

func (w *runWriter) block(b *block) {
	if b.saved == nil {
		var saved writer
		saved.count(b.size)
		saved.uint(b.digest)
		saved.text(string(b.packed))
		for i := range b.totals {
			saved.totals(&b.totals[i])
		}
		b.saved = saved.sealed()
	}
	if len(b.saved) > inlineBlockBytes {
		w.text("")
		w.blocks = append(w.blocks, b.saved)
	} else {
		w.text(string(b.saved))
	}
}

func (r *runReader) block() *block {
	b := &block{saved: []byte(r.text())}
	if len(b.saved) == 0 && r.require(len(r.blocks) > 0) {
		b.saved, r.blocks = r.blocks[0], r.blocks[1:]
	}
	var saved reader
	saved.unseal(b.saved)
	b.size, b.digest = saved.below(math.MaxInt), saved.uint()
	if packed := saved.text(); packed != "" {
		b.packed = []byte(packed)
		saved.require(b.size <= len(packed))
	} else {
		for range r.partition.program.aggregates {
			b.totals = append(b.totals, saved.totals())
		}
	}
	r.require(!saved.damaged && len(saved.rest) == 0)
	return b
}

func (w *writer) totals(t *totals) {
	w.count(t.count)
	w.flag(t.notNumeric)
	w.count(len(t.picked))
	for _, v := range t.picked {
		w.value(v)
	}
	var words []uint64
	for _, x := range slices.Concat([]float64{t.sum, t.mean, t.squares}, t.numbers) {
		words = append(words, math.Float64bits(x))
	}
	w.words(words)
	w.words(slices.Sorted(maps.Keys(t.hashes)))
	var quantiles, cardinality []byte
	if t.quantiles != nil {
		t.quantiles.Encode(&quantiles, false)
	}
	if t.cardinality != nil {
		cardinality, _ = t.cardinality.MarshalBinary() // It fails only for a sparse sketch.
	}
	w.text(string(quantiles))
	w.text(string(cardinality))
}

func (r *reader) totals() (t totals) {
	t.count, t.notNumeric = r.below(math.MaxInt), r.flag()
	for range r.count() {
		t.picked = append(t.picked, value.Parse(r.text()))
	}
	var numbers []float64
	for _, word := range r.words() {
		numbers = append(numbers, math.Float64frombits(word))
	}
	if r.require(len(numbers) >= 3) {
		t.sum, t.mean, t.squares, t.numbers = numbers[0], numbers[1], numbers[2], numbers[3:]
	}
	for _, hash := range r.words() {
		t.addHash(hash)
	}
	if quantiles := r.text(); quantiles != "" {
		var err error
		t.quantiles, err = ddsketch.DecodeDDSketch([]byte(quantiles), store.DefaultProvider, nil)
		r.require(err == nil)
	}
	if cardinality := r.text(); cardinality != "" {
		r.require(t.cardinalitySketch().UnmarshalBinary([]byte(cardinality)) == nil)
	}
	return t
}

func (w *writer) words(words []uint64) {
	w.count(8 * len(words))
	for _, word := range words {
		*w = binary.BigEndian.AppendUint64(*w, word)
	}
}

func (r *reader) words() (words []uint64) {
	for rest := []byte(r.text()); len(rest) >= 8; rest = rest[8:] {
		words = append(words, binary.BigEndian.Uint64(rest))
	}
	return words
}
