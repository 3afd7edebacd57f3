package evaluator

import (
	"context"
	"slices"
	"strings"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/state/wake"
)

// An inlet's coverage is kept under its serverId. Only one check of it is under way at a time.
const (
	// minInletStepMs bounds how often the triggers that wait for an inlet are prompted.
	minInletStepMs = 10_000
	// lostCheckAfter is when a check that has had no answer is taken for lost.
	lostCheckAfter = 2 * eventlog.MaxHold
)

// inletsOf returns the serverIds of the inlets whose events t could take. The doctor's events never come
// through one, and its check would take longer than it waits.
func (r *run) inletsOf(t *liveTrigger) (names []string) {
	for _, in := range r.config.Inlets {
		mayTake := func(c plan.Clause) bool {
			return c.ServerID == in.Source() || c.ServerID == "" && !strings.HasPrefix(c.Event, wake.DoctorPrefix)
		}
		if in.Scope == r.scope && slices.ContainsFunc(t.program.Definition().Clauses, mayTake) {
			names = append(names, in.Source())
		}
	}
	return names
}

func (r *run) inletCoverage(ctx context.Context, name string) (*coverage, error) {
	c, err := r.coverage(ctx, name)
	if c == nil && err == nil {
		c = &coverage{}
		r.upstreams[name] = c
	}
	return c, err
}

// askInlet sees to it that an answer comes on the lane. A deadline that it does not reach then asks again.
func (r *run) askInlet(name string, due int64) {
	c, now := r.upstreams[name], r.checkpoint.Clock
	if c.AskedAt != 0 && now-c.AskedAt < lostCheckAfter.Milliseconds() {
		return
	}
	c.AskedAt = now
	r.area.Put(coverageKey(name), c)
	check := source.InletCheck{Source: name, Until: now + eventlog.MaxHold.Milliseconds()}
	r.area.Schedule(check.Job(max(due, c.SeenTo+minInletStepMs)))
}

func (r *run) applyInletAnswer(ctx context.Context, answer lane.Coverage) error {
	c, err := r.inletCoverage(ctx, answer.Upstream)
	if err != nil {
		return err
	}
	c.SeenTo, c.AskedAt = max(c.SeenTo, answer.SeenTo), 0
	r.area.Put(coverageKey(answer.Upstream), c)
	return r.promptWaiters(ctx, answer.Upstream)
}

// timerOf returns when a partition that is not empty next has something to do.
//
// An inlet's watermark is a minute late at best, so a busy trigger that waited for one each time it forgot
// a partition would always be a minute behind. It keeps the partition for the longest wait instead.
func (r *run) timerOf(t *liveTrigger, p *partition) core.Timer {
	timer := p.live.Timer()
	if !isUrgent(timer) && len(r.inletsOf(t)) > 0 {
		timer.At += eventlog.MaxHold.Milliseconds()
	}
	return timer
}

// holdToForget is holdForSources for a timer that forgets a partition, which timerOf has put off for the inlets.
func (r *run) holdToForget(ctx context.Context, t *liveTrigger, at int64) (held bool, err error) {
	return r.hold(ctx, t, at, nil)
}
