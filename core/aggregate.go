package core

import (
	"math"
	"math/bits"
	"slices"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

// aggregate is a function over the events bound to one clause.
type aggregate struct {
	function   string
	ref        uint64
	field      int
	nth        int
	percentile float64
	// index is its position in Program.aggregates. That of count, which reads no field, is unused.
	index int
}

func (c *compiler) aggregate(src *plan.Expression) *aggregate {
	a := &aggregate{function: src.Function, ref: c.ref(src.Ref), index: len(c.aggregates)}
	if a.function != "count" {
		a.field, c.aggregates = c.field(a.ref, src.Path, src.Expr), append(c.aggregates, a)
	}
	if src.Nth != nil && a.function == "nth" {
		a.nth = *src.Nth
	}
	if src.Percentile != nil {
		a.percentile = *src.Percentile
	}
	return a
}

// aggregateFilter compiles an aggregate node. In a closing window, each match that it judges extends the one before.
func (c *compiler) aggregateFilter(src *plan.Node, closing bool) filter {
	a := c.aggregate(&plan.Expression{Function: src.Function, Ref: src.Ref, Path: src.Path, Expr: src.Expr, Nth: src.Nth, Percentile: src.Percentile})
	accepts := c.numberTest(src.Op, src.Value)
	bound, _ := src.Value.Number()
	return func(s *stepper, m *match) verdict {
		if !closing {
			if estimate, ok := s.suffixes.estimate(a, m.holder(a.ref), bound); ok {
				return verdictOf(accepts(estimate))
			}
		}
		return verdictOf(accepts(a.over(s, m)))
	}
}

func (a *aggregate) over(s *stepper, m *match) value.Value {
	if a.function == "count" {
		return value.Int(int64(s.countOf(m, a.ref)))
	}
	return a.totalsOver(s, m).result(a)
}

// countOf returns how many events m binds to ref.
func (s *stepper) countOf(m *match, ref uint64) int {
	if part := m.holder(ref); part != nil && part.series != nil {
		return part.size
	}
	return sizeOf(s.boundTo(m, ref))
}

// lastTotals are an aggregate's totals over the series that it saw last. A queue's
// array is never overwritten, so a series that begins at the same address extends it.
type lastTotals struct {
	totals
	head  **entry
	added int
}

// totalsOver returns totals that the next call overwrites.
func (a *aggregate) totalsOver(s *stepper, m *match) *totals {
	if len(s.lastTotals) <= a.index {
		s.lastTotals = make([]lastTotals, len(s.aggregates))
	}
	last, events := &s.lastTotals[a.index], s.boundTo(m, a.ref)
	s.work += len(events)
	var head **entry
	if part := m.holder(a.ref); part != nil && part.series != nil {
		head = &events[0]
	}
	if head == nil || head != last.head || len(events) < last.added {
		last.reset()
		last.added = 0
	}
	s.addAll(&last.totals, a, events[last.added:])
	last.head, last.added = head, len(events)
	return &last.totals
}

func (p *Program) addAll(t *totals, a *aggregate, events []*entry) {
	for _, e := range events {
		switch {
		case e.block == nil:
			t.add(a, e.values[a.field])
		case e.block.packed != nil:
			p.addAll(t, a, p.unpack(e))
		default:
			t.merge(a, &e.block.totals[a.index])
		}
	}
}

// estimates lists the aggregates that have too many values in a match to be exact.
func (s *stepper) estimates(m *match) (all []Estimate) {
	for _, a := range s.aggregates {
		relativeError := map[string]float64{"percentile": percentileError, "countDistinct": distinctError}[a.function]
		if relativeError == 0 || !a.totalsOver(s, m).isEstimate() {
			continue
		}
		estimate := Estimate{a.function, s.definition.Clauses[bits.TrailingZeros64(a.ref)].ID, s.fields[a.field].text, relativeError}
		if !slices.Contains(all, estimate) {
			all = append(all, estimate)
		}
	}
	return all
}

// suffixTotals spares an aggregate over an open repeat from quadratic work. One
// event ends a chain for every start, and the chains are suffixes of one queue,
// so a single pass backwards gives the totals of all.
type suffixTotals struct {
	// end, field and bound say which queue, field and test the totals are of.
	end   **entry
	field int
	bound float64
	// totals[i] covers the last i events.
	totals []suffixTotal
}

type suffixTotal struct {
	count, sum, magnitude, least, greatest float64
	// below and above count the numbers on either side of the bound, and gap is how near to it they come.
	below, above, gap float64
	notNumeric        bool
}

// estimate returns a value on the same side of bound as a's over part, if it
// can vouch for one. Adding backwards rounds differently, so a result close to
// the bound is left to the exact sum.
func (t *suffixTotals) estimate(a *aggregate, part *match, bound float64) (value.Value, bool) {
	const worthwhile = 16
	if part == nil || len(part.series) < worthwhile || part.size > len(part.series) {
		return value.Value{}, false
	}
	if !slices.Contains([]string{"sum", "avg", "min", "max", "percentile"}, a.function) || a.function == "percentile" && part.size > exactValues {
		return value.Value{}, false
	}
	all := t.of(part.series, a.field, bound)
	if all.notNumeric || all.count == 0 {
		return value.Value{}, true
	}
	x, rounding := all.sum, (all.magnitude+math.Abs(bound))*all.count*0x1p-50
	switch a.function {
	case "avg":
		x = all.sum / all.count
	case "min":
		x = all.least
	case "max":
		x = all.greatest
	case "percentile":
		distance, isBound := all.percentileBeyond(a.percentile)
		if isBound {
			return value.Float(bound), true
		}
		x = bound + distance
	}
	return value.Float(x), math.Abs(x-bound) > rounding
}

// percentileBeyond returns a distance by which a percentile at least differs from the bound, with the sign of that
// difference. The counts tell that without a sort, unless the two values that it lies between are on opposite sides.
// isBound says that it is the bound itself.
func (t *suffixTotal) percentileBeyond(p float64) (distance float64, isBound bool) {
	distanceAt := func(index float64) float64 {
		switch {
		case index < t.below:
			return -t.gap
		case index >= t.count-t.above:
			return t.gap
		default:
			return 0
		}
	}
	index := float64(p * (t.count - 1))
	low, high, share := distanceAt(math.Floor(index)), distanceAt(math.Ceil(index)), index-math.Floor(index)
	if low < 0 && high > 0 {
		return 0, false
	}
	return low*(1-share) + high*share, low == 0 && high == 0
}

func (t *suffixTotals) of(series []*entry, field int, bound float64) *suffixTotal {
	if end := &series[len(series)-1]; t.end != end || t.field != field || t.bound != bound {
		t.end, t.field, t.bound = end, field, bound
		t.totals = append(t.totals[:0], suffixTotal{least: math.Inf(1), greatest: math.Inf(-1), gap: math.MaxFloat64})
	}
	for len(t.totals) <= len(series) {
		v := series[len(series)-len(t.totals)].values[field]
		t.totals = append(t.totals, t.totals[len(t.totals)-1])
		t.totals[len(t.totals)-1].add(v, bound)
	}
	return &t.totals[len(series)]
}

func (t *suffixTotal) add(v value.Value, bound float64) {
	x, isNumber := v.Number()
	if !isNumber {
		t.notNumeric = t.notNumeric || !v.IsMissing()
		return
	}
	t.count, t.sum, t.magnitude, t.least, t.greatest = t.count+1, t.sum+x, t.magnitude+math.Abs(x), min(t.least, x), max(t.greatest, x)
	if x < bound {
		t.below, t.gap = t.below+1, min(t.gap, bound-x)
	} else if x > bound {
		t.above, t.gap = t.above+1, min(t.gap, x-bound)
	}
}
