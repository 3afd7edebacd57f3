package core

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAWaitingListIsASortedList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var list waitingList
	var want []candidate
	mostPages := 0
	for step := range 6000 {
		switch pos := step/2 - random.IntN(400); {
		case step%1500 < 1000 && random.IntN(10) > 0 || len(want) == 0:
			c := candidate{match: leaf(&entry{pos: pos + 400, time: int64(pos)}, 1), ready: int64(step/40 + random.IntN(8))}
			list.add(c)
			want = append(want, c)
			slices.SortStableFunc(want, func(a, b candidate) int { return compareWaiting(&a, &b) })
		case random.IntN(8) > 0:
			var leaders []cursor
			list.leaders(forever, func(c cursor) { leaders = append(leaders, c) })
			taken := list.take(leaders[random.IntN(len(leaders))])
			i := slices.Index(want, taken)
			if first := slices.IndexFunc(want, func(c candidate) bool { return c.ready == taken.ready }); compareWaiting(&want[first], &taken) != 0 {
				t.Fatalf("step %d: candidate %d cannot rank first", step, i)
			}
			want = slices.Delete(want, i, i+1)
		default:
			early := func(c candidate) bool { return c.first.pos <= pos }
			if list.beginsBy(pos) != slices.ContainsFunc(want, early) {
				t.Fatalf("step %d: beginsBy is wrong", step)
			}
			list.remove(list.pagesBeginningBy(pos), early)
			want = slices.DeleteFunc(want, early)
		}
		if list.size != len(want) || !slices.Equal(slices.Collect(list.all()), want) {
			t.Fatalf("step %d: it has %d candidates, want %d, or they are out of order", step, list.size, len(want))
		}
		mostPages = max(mostPages, list.pages())
	}
	if mostPages < 10 {
		t.Errorf("it had at most %d pages", mostPages)
	}
}
