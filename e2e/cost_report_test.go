package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/cost"
	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/internal/testing/testkit"
)

var (
	showPrices = flag.Bool("prices", false, "have TestPrices print the figures of docs/cost.md")
	sleepers   = flag.Int("sleepers", 2000, "among how many sleeping triggers TestPrices wakes one")
)

const (
	million = 1e6
	// lifetime is until the log and the history have been trimmed.
	lifetime = 100 * 24 * time.Hour
	// laneBatch is the most messages that Lambda takes from a FIFO queue at once.
	laneBatch = 10
)

// workload is something to price. Each call of what prepare returns does it so many times.
type workload struct {
	name         string
	calls, times int
	prepare      func(*metered) func()
}

func gates(of func(*metered) release, p pace) func(*metered) func() {
	return func(m *metered) func() {
		r := of(m)
		return func() { m.gate(r, p) }
	}
}

func ignoring(count int) func(*metered) func() {
	return func(m *metered) func() { return func() { m.emit(m.ignored(count)) } }
}

func TestPrices(t *testing.T) {
	if !*showPrices {
		t.Skip("give -prices for the report")
	}
	for _, w := range []workload{
		{"ignored events, one in a request", 100, 1, ignoring(1)},
		{"ignored events, 100 in a request", 10, 100, ignoring(100)},
		{"ignored events from GitHub", 50, 1, func(m *metered) func() { return m.gitHubRelease().merge }},
		{"keyed gates, each alone", 16, 1, gates((*metered).keyedRelease, alone)},
		{"keyed gates, back to back", 60, 1, gates((*metered).keyedRelease, backToBack)},
		{"gates with two clauses unkeyed, each alone", 16, 1, gates((*metered).smallRelease, alone)},
		{"gates from GitHub, each alone", 16, 1, gates((*metered).gitHubRelease, alone)},
	} {
		t.Run(w.name, w.price)
	}
	t.Run("idle", priceIdleMonth)
	t.Run("lane", calculateLaneCeiling)
	t.Run("sleepers", compareSleepers)
	t.Run("functions", measureFunctions)
}

// price subtracts a deployment that stops after the first call, which leaves out what is paid only once.
func (w workload) price(t *testing.T) {
	live := func(calls int) (atOnce cost.Reading, later cost.Bill) {
		m := deployMetered(t, false)
		do := w.prepare(m)
		do()
		m.Read()
		for range calls {
			do()
		}
		atOnce = m.Read()
		m.Pass(lifetime)
		return atOnce, m.Read().Bill
	}
	_, base := live(0)
	atOnce, later := live(w.calls)
	scale := million / float64(w.calls*w.times)
	soon, _ := atOnce.Bill.Times(scale).Dollars()
	kept, _ := atOnce.Kept.Times(scale).Dollars()
	fmt.Printf("\nA million %s\n%s", w.name, atOnce.Bill.Plus(later).Minus(base).Times(scale))
	fmt.Printf("  Of the first total, %.2f is due at once, and the rest for clearing up. Storage adds %.2f a month.\n", soon, kept)
}

func priceIdleMonth(t *testing.T) {
	m := deployMetered(t, true)
	m.Pass(time.Hour)
	hour := m.Read()
	month := m.Standing().Plus(hour.Bill.Times(cost.Month.Hours()))
	month[cost.OwnMetrics] = float64(len(hour.Metrics))
	fmt.Printf("\nAn idle month\n%s", month)
}

func calculateLaneCeiling(t *testing.T) {
	m := deployMetered(t, false)
	m.emit(m.ignored(1))
	fmt.Println("\nIgnored events a second in one lane, calculated")
	for _, perRequest := range []int{1, 100} {
		m.PauseWork()
		m.Read()
		for range laneBatch {
			m.emit(m.ignored(perRequest))
		}
		m.ResumeWork()
		batch, events := m.Read(), float64(laneBatch*perRequest)
		equal(t, "the evaluator's invocations", batch.Calls["evaluator"], 1)
		byTime, byKey := batch.LaneCeilings()
		fmt.Printf("  %3d in a request: %4.0f by the evaluator's time, %4.0f by the busiest key\n", perRequest, events*byTime, events*byKey)
	}

	// A move uses the backlog's head once a second, and the clock stands still. So moves are counted over no more than a second's worth.
	const second, long = 220, 1000
	_, usage := m.fallBehind(second)
	byMoving, _ := cost.BacklogCeilings(usage)
	all, usage := m.fallBehind(long)
	_, byEvaluating := cost.BacklogCeilings(usage)
	_, byKey := all.LaneCeilings()
	atOnce, _ := all.Bill.Times(million / long).Dollars()
	fmt.Printf("    1 in a request, through the backlog: %4.0f by moving, %4.0f by evaluating, %4.0f by the busiest key; %.2f a million at once\n",
		second*byMoving, long*byEvaluating, long*byKey, atOnce)
}

// fallBehind has so many single events go through the backlog, from its start to its end.
func (m *metered) fallBehind(events int) (cost.Reading, stack.Usage) {
	m.t.Helper()
	m.PauseWork()
	m.Read()
	before := m.Usage()
	for range events {
		m.emit(m.ignored(1))
	}
	m.Skip(15 * time.Second)
	m.ResumeWork()
	m.Pass(time.Minute)
	reading, usage := m.Read(), m.Usage().Since(before)
	equal(m.t, "the messages left", m.Get("/v1/status").Get("backlog.queuedMessages").Int(), 0)
	return reading, usage
}

func compareSleepers(t *testing.T) {
	const few = 100
	m := deployMetered(t, false)
	want := counts(m.wakeAmong(0, few))
	many := m.wakeAmong(few, *sleepers)
	fmt.Printf("\nFrom an event to its wake, among %d sleeping triggers%s\n\nAmong %d%s\n", few, want, *sleepers, counts(many))
	wantCounts(t, "a wake among many triggers", many, want)
}

func measureFunctions(t *testing.T) {
	const starts = 21
	dir := t.TempDir()
	// These are the settings of infra.Build, which is in another module.
	build := exec.CommandContext(t.Context(), "go", "build", "-tags=lambda.norpc", "-trimpath", "-ldflags=-s -w", "-o", dir, "./functions/...")
	build.Dir, build.Env = testkit.Root(), append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=arm64")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build for Lambda: %v\n%s", err, output)
	}
	binaries, err := os.ReadDir(dir)
	must(t, err)
	m := deployMetered(t, false)
	fmt.Println("\nSize for arm64, and the median start-up on this machine")
	for _, binary := range binaries {
		file, err := os.Stat(filepath.Join(dir, binary.Name()))
		must(t, err)
		times := make([]time.Duration, starts)
		for i := range times {
			times[i] = m.StartUp(binary.Name())
		}
		slices.Sort(times)
		fmt.Printf("  %-10s %5.1f MB %4d ms\n", binary.Name(), float64(file.Size())/million, times[starts/2].Milliseconds())
	}
}
