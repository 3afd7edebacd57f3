package evaluator_test

import (
	"fmt"
	"testing"
	"time"
)

func TestManyDeadlinesOfOneKeyAreNotRewrittenAsTheyComeAndGo(t *testing.T) {
	s, partitions := watchTraffic(t, "partitions")
	s.CreateTrigger(unfinished("late", ""))
	start := func(round string, count int, then time.Duration) {
		s.Emit(batch(count, func(i int) string { return event("started", fmt.Sprintf("%s%026d", round, i), 1) }))
		s.Advance(then)
	}
	start("a", 1, time.Minute)
	start("b", 1, time.Minute)
	start("c", 3000, time.Minute)
	partitions.written.Store(0)
	start("d", 100, 150*time.Second)
	first := fmt.Sprintf("a%026d", 0)
	wantFired(t, s, "late", first)
	start("e", 100, 0)
	s.Restart()
	s.Advance(time.Minute)
	wantFired(t, s, "late", first, fmt.Sprintf("b%026d", 0))
	if n := partitions.written.Load(); n > 40_000 { // The runs alone have more.
		t.Errorf("it wrote %d bytes", n)
	}
}
