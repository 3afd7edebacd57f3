package evaluator_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/stage/evaluator"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func jobs(name string, from, to int) string {
	return batch(to-from, func(i int) string { return event(name, fmt.Sprint(name, from+i), from+i) })
}

type partitionReads struct {
	backend.Store
	n *atomic.Int64
}

func (s partitionReads) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	if len(keys) > 0 && keys[0].Collection == "partitions" {
		s.n.Add(int64(len(keys)))
	}
	return s.Store.Get(ctx, keys...)
}

func TestABusyLaneDoesNotReadItsPartitionsAgain(t *testing.T) {
	var reads atomic.Int64
	s := service.Start(t, service.WrapStore(func(s backend.Store) backend.Store { return partitionReads{s, &reads} }))
	s.CreateTrigger(unfinished("late", ""))
	s.Emit(jobs("started", 0, 40))
	s.Settle()
	reads.Store(0)
	s.Emit(jobs("finished", 1, 40))
	s.Advance(6 * time.Minute)
	if n := reads.Load(); n != 0 {
		t.Errorf("%d partitions were read again", n)
	}
	wantFired(t, s, "late", "started0")
}

// relief gives the lane to another evaluator while it has one.
type relief struct {
	backend.Handler
	other atomic.Pointer[evaluator.Evaluator]
}

func (r *relief) HandleMessages(ctx context.Context, scope string, messages []backend.Message) (int, error) {
	if other := r.other.Load(); other != nil {
		return other.HandleMessages(ctx, scope, messages)
	}
	return r.Handler.HandleMessages(ctx, scope, messages)
}

func TestWhatAnEvaluatorKeptIsVoidOnceAnotherHasWorked(t *testing.T) {
	var r relief
	s := service.Start(t, service.WrapWorker(func(h backend.Handler) backend.Handler {
		r.Handler = h
		return &r
	}))
	s.CreateTrigger(unfinished("late", ""))
	s.Emit(jobs("started", 0, 40))
	s.Advance(time.Minute)

	r.other.Store(evaluator.New(evaluator.Config{Backend: s.Backend, Clock: s.Clock}))
	s.Emit(jobs("finished", 0, 40))
	s.Advance(10 * time.Minute)

	r.other.Store(nil)
	s.Emit(event("started", "again", 7))
	s.Advance(6 * time.Minute)
	wantFired(t, s, "late", "again")
}

func TestABacklogLargerThanABulkCommitIsEvaluatedOnce(t *testing.T) {
	const n = backend.MaxBulkItems / 2 // Each takes three items.
	faults := newFaults()
	s := service.Start(t, service.WrapStore(func(s backend.Store) backend.Store { return faultyBulk{s.(backend.BulkStore), faults} }))
	s.CreateTrigger(unfinished("late", ""))
	s.PauseWork()
	s.Emit(jobs("started", 0, n))
	s.Emit(jobs("finished", 1, n-1))
	s.Emit(jobs("started", 0, n))
	faults.set(0.5)
	s.ResumeWork()
	drain(t, s)
	faults.set(0)
	s.Advance(6 * time.Minute)
	wantFired(t, s, "late", "started0", fmt.Sprint("started", n-1))
	if faults.injected < 2 {
		t.Errorf("only %d commits failed", faults.injected)
	}
}

// faultyBulk is faultyStore with bulk commits, of which the large ones are written while the evaluator goes on.
type faultyBulk struct {
	backend.BulkStore
	faults *faults
}

func (s faultyBulk) CommitBulk(ctx context.Context, c backend.Commit) error {
	return s.faults.commit(func() error { return s.BulkStore.CommitBulk(ctx, c) })
}

type partitionCommits struct {
	backend.Store
	largest *atomic.Int64
}

func (s partitionCommits) Commit(ctx context.Context, c backend.Commit) error {
	var n int64
	for _, w := range c.Writes {
		if w.Key.Collection == "partitions" {
			n++
		}
	}
	if n > s.largest.Load() {
		s.largest.Store(n)
	}
	return s.Store.Commit(ctx, c)
}

func TestPartitionsWithManyRunsAreNotAllHeldAtOnce(t *testing.T) {
	const partitions, eventsEach = 12, 14 // The subsets of 14 events pass maxCandidates.
	var largest atomic.Int64
	s := service.Start(t, service.WrapStore(func(s backend.Store) backend.Store { return partitionCommits{s, &largest} }))
	s.CreateTrigger(`{"conditionOnly": true, "events": [{"id": "a", "event": "a"}], "pattern": {
		"execution": {"maxCandidates": 10000}, "partitionBy": [{"key": "job", "fields": [{"ref": "a", "path": "job"}]}],
		"root": {"kind": "repeat", "min": 70, "contiguity": "combinations", "child": {"kind": "event", "ref": "a"}}}}`)
	s.Emit(batch(partitions*eventsEach, func(i int) string { return event("a", fmt.Sprintf("%03d", i), i/eventsEach) }))
	s.Settle()
	if n := largest.Load(); n == 0 || n > 8 {
		t.Errorf("%d partitions of 10,000 runs were held until one commit", n)
	}
}

// A commit is sized by what its partitions weighed before. One that outgrows the store's limit takes a sync for each hundred records.
func TestPartitionsThatGrowStillShareACommit(t *testing.T) {
	const keys = 3000
	var commits atomic.Int64
	s := service.Start(t, service.WrapStore(func(s backend.Store) backend.Store { return countingBulk{s.(backend.BulkStore), &commits} }))
	s.CreateTrigger(`{"conditionOnly": true, "events": [{"id": "b", "event": "beat"}], "pattern": {
		"partitionBy": [{"key": "host", "fields": [{"ref": "b", "path": "host"}]}],
		"root": {"kind": "debounce", "id": "silent", "ref": "b", "forMs": 60000, "child": {"kind": "event", "ref": "b"}}}}`)
	s.PauseWork()
	for from := 0; from < keys; from += 500 {
		events := make([]string, 500)
		for i := range events {
			events[i] = fmt.Sprintf(`{"name": "beat", "data": {"host": "%0700d"}}`, from+i)
		}
		for part := range slices.Chunk(events, 125) {
			s.Emit("[" + strings.Join(part, ",") + "]")
		}
	}
	s.ResumeWork()
	drain(t, s)
	if n := commits.Load(); n > 10 {
		t.Errorf("%d partitions took %d commits, want a few", keys, n)
	}
}

type countingBulk struct {
	backend.BulkStore
	commits *atomic.Int64
}

func (s countingBulk) CommitBulk(ctx context.Context, c backend.Commit) error {
	s.commits.Add(1)
	return s.BulkStore.CommitBulk(ctx, c)
}
