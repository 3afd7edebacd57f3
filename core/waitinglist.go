package core

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
)

// waitingList holds a partition's candidates by ready time, and then by compareLeads.
//
// One key may have tens of thousands of deadlines, so the list is cut into pages. A change moves
// candidates only within a page, and a search for those that began early stops at the first page
// whose bounds rule out the rest. Most lists have one page, which lies in the partition itself.
type waitingList struct {
	first page
	size  int
	// disturbed is set when candidates leave or move other than by take.
	disturbed bool
	rest      []page
}

// page is empty only if the whole list is.
type page struct {
	candidates []candidate
	// No candidate here or on a later page begins before this position or time.
	leastPos  int
	leastTime int64
}

// pageSize is the most candidates on a page.
const pageSize = 32

// cursor points at a candidate, or past the last page.
type cursor struct{ page, index int }

func compareWaiting(a, b *candidate) int {
	if a.ready != b.ready {
		return cmp.Compare(a.ready, b.ready)
	}
	return compareLeads(a, b)
}

func (w *waitingList) pages() int { return min(w.size, 1+len(w.rest)) }

func (w *waitingList) page(i int) *page {
	if i == 0 {
		return &w.first
	}
	return &w.rest[i-1]
}

func (w *waitingList) at(c cursor) *candidate { return &w.page(c.page).candidates[c.index] }

// head returns the first candidate of a list that is not empty.
func (w *waitingList) head() *candidate { return &w.first.candidates[0] }

func (w *waitingList) next(c cursor) cursor {
	if c.index+1 < len(w.page(c.page).candidates) {
		return cursor{c.page, c.index + 1}
	}
	return cursor{page: c.page + 1}
}

// search returns the first candidate for which isPast is true, as it must be for all later ones.
func (w *waitingList) search(isPast func(*candidate) bool) (c cursor) {
	c.page = sort.Search(w.pages(), func(i int) bool { return isPast(w.page(i).last()) })
	if c.page < w.pages() {
		list := w.page(c.page).candidates
		c.index = sort.Search(len(list)-1, func(i int) bool { return isPast(&list[i]) })
	}
	return c
}

func (p *page) last() *candidate { return &p.candidates[len(p.candidates)-1] }

// pagesBeginningBy counts the pages that may have a candidate which begins at or before a position.
func (w *waitingList) pagesBeginningBy(pos int) int {
	return w.countPages(func(p *page) bool { return p.leastPos <= pos })
}

// countPages counts the pages before the first that fails a test.
func (w *waitingList) countPages(test func(*page) bool) (count int) {
	for count < w.pages() && test(w.page(count)) {
		count++
	}
	return count
}

// add puts c after the candidates that are equal to it.
func (w *waitingList) add(c candidate) {
	if w.size == 0 {
		w.first, w.size = page{append(w.first.candidates[:0], c), c.first.pos, c.first.time}, 1
		return
	}
	to := cursor{len(w.rest), len(w.page(len(w.rest)).candidates)}
	if compareWaiting(w.page(to.page).last(), &c) > 0 {
		to = w.search(func(other *candidate) bool { return compareWaiting(other, &c) > 0 })
	}
	p := w.page(to.page)
	p.candidates = slices.Insert(p.candidates, to.index, c)
	w.size++
	for i, lowered := to.page, true; i >= 0 && lowered; i-- {
		lowered = w.page(i).lower(c.first.pos, c.first.time)
	}
	if len(p.candidates) > pageSize {
		half := len(p.candidates) / 2
		later := page{candidates: slices.Clone(p.candidates[half:])}
		p.candidates = slices.Delete(p.candidates, half, len(p.candidates))
		w.rest = slices.Insert(w.rest, to.page, later)
		w.tighten(to.page + 1)
	}
}

// lend passes the room of an empty list on to another that has none. Most candidates fire in
// the step that makes them, so one array can serve all partitions, and stay in the cache.
func (w *waitingList) lend(to *waitingList) {
	if w.size == 0 && cap(to.first.candidates) == 0 {
		to.first.candidates, w.first.candidates = w.first.candidates, nil
	}
}

// lower makes the page's bounds allow for a beginning, and reports whether they did not.
func (p *page) lower(pos int, time int64) (changed bool) {
	changed = pos < p.leastPos || time < p.leastTime
	p.leastPos, p.leastTime = min(p.leastPos, pos), min(p.leastTime, time)
	return changed
}

// tighten works out a page's bounds afresh. In between they stay true, since a straggler only moves events on.
func (w *waitingList) tighten(i int) {
	p := w.page(i)
	p.leastPos, p.leastTime = math.MaxInt, forever
	if i < len(w.rest) {
		p.lower(w.rest[i].leastPos, w.rest[i].leastTime)
	}
	for _, c := range p.candidates {
		p.lower(c.first.pos, c.first.time)
	}
}

// take removes a candidate and returns it.
func (w *waitingList) take(from cursor) candidate {
	p, c := w.page(from.page), *w.at(from)
	p.candidates = slices.Delete(p.candidates, from.index, from.index+1)
	w.size--
	if len(p.candidates) == 0 {
		w.closeUp(from.page + 1)
	}
	return c
}

// closeUp drops the empty ones among so many pages from the first. It moves no later page.
func (w *waitingList) closeUp(pages int) {
	empty := 0
	for i := pages - 1; i >= 0; i-- {
		if p := w.page(i); len(p.candidates) == 0 {
			empty++
		} else {
			*w.page(i + empty) = *p
		}
	}
	empty = min(empty, len(w.rest))
	if empty > 0 {
		w.first = w.rest[empty-1]
		w.rest = withoutFirst(w.rest, empty)
	}
}

// remove ends the candidates that drop picks, in order, on so many pages from the first.
func (w *waitingList) remove(pages int, drop func(candidate) bool) {
	for i := range pages {
		p := w.page(i)
		kept := slices.DeleteFunc(p.candidates, drop)
		w.disturbed = w.disturbed || len(kept) < len(p.candidates)
		p.candidates, w.size = kept, w.size-len(p.candidates)+len(kept)
	}
	for i := pages - 1; i >= 0; i-- {
		w.tighten(i)
	}
	w.closeUp(pages)
}

// removeAll is remove on every page.
func (w *waitingList) removeAll(drop func(candidate) bool) { w.remove(w.pages(), drop) }

// reschedule replaces the candidates on so many pages for which change returns true, and reports whether there were any.
func (w *waitingList) reschedule(pages int, change func(candidate) (candidate, bool)) (found bool) {
	var moved []candidate
	w.remove(pages, func(c candidate) bool {
		c, ok := change(c)
		if ok {
			moved = append(moved, c)
		}
		return ok
	})
	for _, c := range moved {
		w.add(c)
	}
	return moved != nil
}

// leaders yields the candidates that are ready by an instant and may rank first.
func (w *waitingList) leaders(readyBy int64, yield func(cursor)) {
	for c := (cursor{}); c.page < w.pages() && w.at(c).ready <= readyBy; {
		head := w.at(c)
		yield(c)
		for c = w.next(c); c.page < w.pages() && compareWaiting(head, w.at(c)) == 0; c = w.next(c) {
			yield(c)
		}
		if c.page < w.pages() && w.at(c).ready == head.ready {
			c = w.search(func(other *candidate) bool { return other.ready > head.ready })
		}
	}
}

// forward yields the candidates on so many pages from the first.
func (w *waitingList) forward(pages int) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		for i := range pages {
			for _, c := range w.page(i).candidates {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// backward is forward in reverse.
func (w *waitingList) backward(pages int) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		for i := pages - 1; i >= 0; i-- {
			for _, c := range slices.Backward(w.page(i).candidates) {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (w *waitingList) all() iter.Seq[candidate] { return w.forward(w.pages()) }

// beginsBy reports whether a candidate begins at or before a position.
func (w *waitingList) beginsBy(pos int) bool {
	for c := range w.forward(w.pagesBeginningBy(pos)) {
		if c.first.pos <= pos {
			return true
		}
	}
	return false
}

// waitingListOf returns the list of these candidates.
func waitingListOf(candidates []candidate) (w waitingList) {
	for _, c := range candidates {
		w.add(c)
	}
	w.disturbed = true
	return w
}
