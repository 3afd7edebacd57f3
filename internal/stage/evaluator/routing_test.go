package evaluator_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// traffic counts the records of one collection that are read by key, and the bytes that are written to it or to blobs.
type traffic struct {
	backend.Store
	collection     string
	reads, written *atomic.Int64
}

func watchTraffic(t *testing.T, collection string) (*service.Service, traffic) {
	t.Helper()
	counts := traffic{collection: collection, reads: &atomic.Int64{}, written: &atomic.Int64{}}
	return service.Start(t, service.WrapStore(func(s backend.Store) backend.Store {
		return traffic{s, collection, counts.reads, counts.written}
	})), counts
}

func (s traffic) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	for _, key := range keys {
		if key.Collection == s.collection {
			s.reads.Add(1)
		}
	}
	return s.Store.Get(ctx, keys...)
}

func (s traffic) Commit(ctx context.Context, c backend.Commit) error {
	for _, w := range c.Writes {
		if w.Key.Collection == s.collection {
			s.written.Add(int64(1 + len(w.Value)))
		}
	}
	return s.Store.Commit(ctx, c)
}

func (s traffic) PutBlob(ctx context.Context, name string, content []byte, expires time.Time) error {
	s.written.Add(int64(len(content)))
	return s.Store.PutBlob(ctx, name, content, expires)
}

func TestAnEventReadsOnlyTheTriggersWhoseTestsItPasses(t *testing.T) {
	s, states := watchTraffic(t, trigger.StateKey("").Collection)
	for i := range 10 {
		for kind, condition := range map[string]string{
			"range": "data.n >= %d.0 && data.n < %[1]d.5", "prefix": "data.text.startsWith('order %d ')",
			"regex": "data.text.matches(' %d (was|is) paid')", "other": "data.n * 2 == %d * 2",
		} {
			s.CreateTrigger(fmt.Sprintf(`{"triggerId": "%s%d", "conditionOnly": true, "events": [{"event": "order", "if": %q}]}`, kind, i, fmt.Sprintf(condition, i)))
		}
	}
	s.Settle()
	s.Restart()
	s.Settle()
	states.reads.Store(0)
	s.Emit(`{"name": "order", "eventId": "none", "data": {"n": 7.75, "text": "an order 7 was placed"}}`)
	s.Settle()
	if n := states.reads.Load(); n >= 10 { // Each kind has ten. Other work may read a few.
		t.Errorf("an event that passes no test read %d triggers", n)
	}
	s.Emit(`{"name": "order", "eventId": "all", "data": {"n": 7, "text": "order 7 was paid"}}`)
	for _, kind := range []string{"range", "prefix", "regex", "other"} {
		wantFired(t, s, kind+"7", "all")
		wantFired(t, s, kind+"6")
	}
}

func TestShapesOutliveTheirTriggersButDoNotPileUp(t *testing.T) {
	s, shapes := watchTraffic(t, "route-shapes")
	fireOnce := func(id, name string) {
		s.CreateTrigger(each(id, name, `"lifecycle": {"oneShot": true},`))
		s.Emit(event(name, id, 1))
		wantFired(t, s, id, id)
	}
	s.CreateTrigger(each("lasting", "rare", ""))
	fireOnce("first", "usual")
	shapes.written.Store(0)
	fireOnce("second", "usual")
	if n := shapes.written.Load(); n != 0 {
		t.Errorf("a trigger like the last wrote %d bytes of shapes", n)
	}

	for i := range 40 {
		fireOnce(fmt.Sprint("once", i), fmt.Sprint("name", i))
	}
	if n := s.Count("route-shapes"); n != 33 {
		t.Errorf("%d shapes are stored, want the last 32 and the one in use", n)
	}
	fireOnce("third", "usual")
	s.Emit(event("rare", "r", 1))
	wantFired(t, s, "lasting", "r")
}

func TestOneMoreEventDoesNotRewriteALargePartition(t *testing.T) {
	s, partitions := watchTraffic(t, "partitions")
	s.CreateTrigger(unfinished("late", `"lifecycle": {"oneShot": true},`))
	s.Emit(batch(600, func(i int) string { return event("started", fmt.Sprintf("%026d", i), 1) }))
	s.Settle()
	partitions.written.Store(0)
	s.Emit(event("started", "one more", 1))
	s.Settle()
	if n := partitions.written.Load(); n == 0 || n > 4000 { // The whole state has over 20,000.
		t.Errorf("it wrote %d bytes", n)
	}

	// After a restart the tail is all that knows of the event that follows the one which broke the others.
	s.Emit(event("finished", "done", 1))
	s.Advance(time.Second)
	s.Emit(event("started", "last", 1))
	s.Settle()
	s.Restart()
	s.Advance(20 * time.Minute)
	wantFired(t, s, "late", "last")
}

func TestTheRouteOfTheWidestTriggerFitsItsRecord(t *testing.T) {
	s := service.Start(t)
	conditions := map[string]string{
		"escapes": "data.n > 0 || data.s == '" + strings.Repeat(`\u0001`, 1400) + "'", // Each takes six bytes in JSON.
		"repeats": "data.n in [" + strings.Repeat("1, ", 31) + "1] && data.s != '" + strings.Repeat("x", 1000) + "'",
	}
	for id, condition := range conditions {
		clause := `{"event": "e", "if": "` + condition + `"}`
		s.CreateTrigger(`{"triggerId": "` + id + `", "conditionOnly": true, "pattern": {"root": "event_1"},
			"events": [` + strings.Repeat(clause+",", plan.MaxClauses-1) + clause + `]}`)
	}
	s.Emit(`{"name": "e", "eventId": "one", "data": {"n": 1, "s": ""}}`)
	for id := range conditions {
		wantFired(t, s, id, "one")
	}
}
