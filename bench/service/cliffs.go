package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/service/backtest"
)

// cliffs measures what an event costs with inputs of two sizes, the second ten times the first.
func (b *bench) cliffs() error {
	compare := func(what string, small int, cost func(size int) (time.Duration, error)) error {
		before, err := cost(b.size(small))
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		after, err := cost(10 * b.size(small))
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		b.atMost(fmt.Sprintf("%s, %d and %d: %v and %v an event", what, b.size(small), 10*b.size(small), before, after), float64(after)/float64(before), 2)
		return nil
	}
	for _, c := range clauseTests {
		if err := compare("triggers that test "+c.name, 1000, func(n int) (time.Duration, error) { return b.amongTriggers(c.test, n) }); err != nil {
			return err
		}
	}
	if err := compare("keys with 400 waiting events", 20, func(n int) (time.Duration, error) { return b.amongWaitingEvents(n, 400) }); err != nil {
		return err
	}
	if err := compare("waiting events of one key", 10_000, func(n int) (time.Duration, error) { return b.amongWaitingEvents(1, n) }); err != nil {
		return err
	}
	for _, p := range busyPatterns {
		if err := compare("events for "+p.name, 10_000, p.simulate); err != nil {
			return err
		}
	}
	return nil
}

// clauseTests give each trigger a test of its own, with its number in the place of #. The events come close to passing.
var clauseTests = []struct{ name, test string }{
	{"a range", `"where": [{"path": "n", "op": "between", "value": [#.25, #.75]}]`},
	{"a prefix", `"where": [{"path": "text", "op": "startsWith", "value": "order # was paid"}]`},
	{"a substring", `"where": [{"path": "text", "op": "contains", "value": " # was paid"}]`},
	{"a regex", `"where": [{"path": "text", "op": "regex", "value": "^order # was (paid|refunded) in \\w+"}]`},
	{"one of 200 values", `"where": [{"path": "n", "op": "in", "value": [` + fractions(200) + `]}]`},
	{"a number in a list", `"where": [{"path": "sizes", "op": "contains", "value": #.5}]`},
	{"an item of a list", `"if": "data.items.exists(i, i.sku == 'sku # large' && i.count > 1)"`},
	{"either of two fields", `"if": "data.n == #.5 || data.text.endsWith(' # was paid')"`},
}

func fractions(count int) string {
	var list []string
	for i := range count {
		list = append(list, fmt.Sprintf("#.%03d1", i))
	}
	return strings.Join(list, ", ")
}

func (b *bench) amongTriggers(test string, triggers int) (time.Duration, error) {
	s, err := b.start(backend.SystemClock)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	err = inParallel(triggers, creators, func(i int) error {
		return s.post("/v1/triggers", `{"conditionOnly": true, "events": [{"event": "order", `+strings.ReplaceAll(test, "#", strconv.Itoa(i))+`}]}`)
	})
	if err != nil {
		return 0, err
	}
	event := func(i int) string {
		return fmt.Sprintf(`{"name": "order", "data": {"n": %d, "text": "order %[1]d was placed in the north shop",
			"sizes": [%[1]d, 2], "items": [{"sku": "sku %[1]d small", "count": 2}]}}`, i%triggers)
	}
	if _, err := s.timeEvents(100, event); err != nil {
		return 0, err
	}
	return s.timeEvents(b.size(10_000), event)
}

func (b *bench) amongWaitingEvents(keys, each int) (time.Duration, error) {
	s, err := b.start(backend.SystemClock)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	err = s.post("/v1/triggers", `{"conditionOnly": true, "events": [{"id": "a", "event": "a"}, {"id": "b", "event": "b"}],
		"pattern": {"partitionBy": ["key"], "root": {"kind": "absence", "child": "a", "afterRef": "a", "ref": "b", "for": "1h"}}}`)
	if err != nil {
		return 0, err
	}
	return s.timeEvents(each*keys, func(i int) string { return fmt.Sprintf(`{"name": "a", "data": {"key": %d}}`, i%keys) })
}

// timeEvents returns how long an event takes to store and evaluate, in batches of 100 that each wait for the last.
func (s *service) timeEvents(n int, event func(i int) string) (time.Duration, error) {
	if err := s.settle(); err != nil {
		return 0, err
	}
	began := time.Now()
	for i := 0; i < n; {
		var batch []string
		for ; i < n && len(batch) < 100; i++ {
			batch = append(batch, event(i))
		}
		if err := s.post("/v1/events", "["+strings.Join(batch, ",")+"]"); err != nil {
			return 0, err
		}
		if err := s.settle(); err != nil {
			return 0, err
		}
	}
	return time.Since(began) / time.Duration(n), nil
}

// busyPattern gets events of one key, a second apart, with values from 0 to 99.
type busyPattern struct {
	name, root string
	// Every lateEvery-th event comes one place late, and every bEvery-th is a b.
	lateEvery, bEvery int
}

func aggregate(test, child string) string {
	return `{"kind": "aggregate", "ref": "a", "path": "v", ` + test + `, "child": ` + child + `}`
}

const (
	openRepeat   = `{"kind": "repeat", "min": 1, "child": "a"}`
	lastDay      = `{"kind": "window", "window": {"type": "sliding", "size": "1d"}, "child": {"kind": "repeat", "min": 100, "child": "a"}}`
	aThenB       = `{"kind": "sequence", "children": ["a", "b"]}`
	noBForAnHour = `{"kind": "absence", "child": "a", "afterRef": "a", "ref": "b", "for": "1h"}`
	// Under these, every event leaves a deadline that is still pending after the last.
	noBForAWeek = `{"kind": "absence", "child": "a", "afterRef": "a", "ref": "b", "for": "7d"}`
	noBUntil    = `{"kind": "absence", "child": "a", "afterRef": "a", "ref": "b", "until": "a.timestamp + duration(string(48 + a.data.v) + 'h')"}`
	notFollowed = `{"kind": "notFollowedBy", "child": "a", "forbidden": "b", "within": "7d"}`
)

var (
	slidingSum   = aggregate(`"function": "sum", "op": "gt", "value": 1e9`, lastDay)
	averageOfTen = aggregate(`"function": "avg", "op": "gt", "value": 90`, `{"kind": "repeat", "min": 10, "max": 10, "child": "a"}`)
	manyAThenB   = `{"kind": "sequence", "children": [` + openRepeat + `, "b"]}`
	dailyAverage = `{"kind": "window", "window": {"type": "tumbling", "size": "1d"}, "child": ` + aggregate(`"function": "avg", "op": "gt", "value": 1`, openRepeat) + `}`
	busyPatterns = []busyPattern{
		{name: "a sliding sum", root: slidingSum},
		{name: "a sliding percentile", root: aggregate(`"function": "percentile", "percentile": 0.95, "op": "gt", "value": 99`, lastDay)},
		{name: "the average of the last 10", root: averageOfTen},
		{name: "many a, then b", root: manyAThenB, bEvery: 1_000_000},
		{name: "pending deadlines", root: noBForAWeek},
		{name: "pending deadlines from a field", root: noBUntil},
		{name: "pending deadlines, with stragglers", root: notFollowed, lateEvery: 10},
		{name: "a sequence, with stragglers", root: aThenB, lateEvery: 10, bEvery: 1_000_000},
		{name: "many a, then b, with stragglers", root: manyAThenB, lateEvery: 10, bEvery: 5000},
		{name: "an absence, with stragglers", root: noBForAnHour, lateEvery: 10, bEvery: 1_000_000},
		{name: "a count, with stragglers", root: `{"kind": "threshold", "child": "a", "ref": "a", "atLeast": 500000}`, lateEvery: 10},
		{name: "a rate, with stragglers", root: `{"kind": "rate", "child": "a", "ref": "a", "atLeast": 5000, "per": "1h"}`, lateEvery: 10},
		{name: "a sliding sum, with stragglers", root: slidingSum, lateEvery: 10},
		{name: "a daily average, with stragglers", root: dailyAverage, lateEvery: 10},
		{name: "a change of state, with stragglers", root: `{"kind": "state", "child": "a", "ref": "a", "path": "v", "op": "crossesAbove", "value": 97}`, lateEvery: 10},
	}
)

func (p busyPattern) simulate(n int) (time.Duration, error) {
	random, start := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	lines := make([]string, n)
	for i := range lines {
		name := "a"
		if p.bEvery > 0 && (i+1)%p.bEvery == 0 {
			name = "b"
		}
		lines[i] = fmt.Sprintf(`{"name": %q, "timestamp": %q, "data": {"v": %d}}`, name, start.Add(time.Duration(i)*time.Second).Format(time.RFC3339), random.IntN(100))
		if p.lateEvery > 0 && (i+1)%p.lateEvery == 0 {
			lines[i-1], lines[i] = lines[i], lines[i-1]
		}
	}
	plan := `{"conditionOnly": true, "events": [{"id": "a", "event": "a"}, {"id": "b", "event": "b"}], "pattern": {"root": ` + p.root + `}}`
	events := strings.NewReader(strings.Join(lines, "\n"))
	began := time.Now()
	err := backtest.Simulate(context.Background(), backtest.SimulateOptions{Trigger: strings.NewReader(plan), Events: events, JSON: true, Out: io.Discard, Log: io.Discard})
	return time.Since(began) / time.Duration(n), err
}
