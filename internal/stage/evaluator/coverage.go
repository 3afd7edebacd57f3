package evaluator

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/state/trigger"
)

const (
	reasonSourceBehind = "source_behind"
	reasonParked       = "message_parked"
	reasonLogTrimmed   = "log_trimmed"
	reasonMerged       = "several_gaps"

	maxGaps = 100
	// waiters lists, under each upstream subscription, the triggers that wait for it.
	waiters = "source-waiters"
)

// coverage is how much of an upstream subscription is in the log.
type coverage struct {
	UpstreamID string `json:"feedId"`
	SeenTo     int64  `json:"seenTo"`
	// AskedAt is when a fresh watermark was last asked for.
	AskedAt int64 `json:"askedAt,omitzero"`
}

func coverageKey(upstreamKey string) backend.Key {
	return backend.Key{Collection: "coverage", ID: upstreamKey}
}

// coverage returns nil if there is no such upstream subscription.
func (r *run) coverage(ctx context.Context, upstreamKey string) (*coverage, error) {
	if c, ok := r.upstreams[upstreamKey]; ok {
		return c, nil
	}
	c, _, err := kv.Get[*coverage](ctx, r.area, coverageKey(upstreamKey))
	r.upstreams[upstreamKey] = c
	return c, err
}

// coverageOf returns nil for a clause that reads no upstream subscription.
func (r *run) coverageOf(ctx context.Context, clause plan.Clause) (*coverage, error) {
	if clause.ServerID == "" || clause.ServerID == plan.ClockServer || clause.ServerID == plan.DerivedServer {
		return nil, nil
	}
	return r.coverage(ctx, source.UpstreamKey(clause))
}

// sourcedClauses returns a definition's clauses. One that names no source is also given with each source that has adopted it.
func (r *run) sourcedClauses(def *plan.Definition) []plan.Clause {
	if len(r.checkpoint.Adoptions) == 0 {
		return def.Clauses
	}
	clauses := slices.Clone(def.Clauses)
	for _, name := range slices.Compact(slices.Sorted(maps.Values(r.checkpoint.Adoptions))) {
		for _, clause := range def.Clauses {
			if clause.ServerID != "" {
				continue
			}
			clause.ServerID = name
			if r.checkpoint.Adoptions[source.UpstreamKey(clause)] != "" {
				clauses = append(clauses, clause)
			}
		}
	}
	return clauses
}

func (r *run) applyCoverage(ctx context.Context, watermark lane.Coverage) error {
	switch {
	case watermark.Down || watermark.Up:
		r.noteMove(watermark.Down)
		return nil
	case watermark.Upstream == "" && watermark.Lost != nil: // A webhook source has gaps, but no watermarks.
		r.openGap(*watermark.Lost, "")
		return nil
	case strings.HasPrefix(watermark.Upstream, source.InletPrefix):
		return r.applyInletAnswer(ctx, watermark)
	}
	c, err := r.coverage(ctx, watermark.Upstream)
	if err != nil {
		return err
	}
	switch isSame := c != nil && c.UpstreamID == watermark.UpstreamID; {
	case watermark.Ended && isSame:
		if err := r.endCoverage(ctx, watermark.Upstream, *c); err != nil {
			return err
		}
	case !watermark.Ended && (c == nil || watermark.SeenTo > c.SeenTo || !isSame && watermark.SeenTo == c.SeenTo):
		c = &coverage{UpstreamID: watermark.UpstreamID, SeenTo: watermark.SeenTo}
		r.upstreams[watermark.Upstream] = c
		r.area.Put(coverageKey(watermark.Upstream), c)
	}
	if watermark.AdoptedBy != "" {
		if r.checkpoint.Adoptions == nil {
			r.checkpoint.Adoptions = map[string]string{}
		}
		r.checkpoint.Adoptions[watermark.Upstream] = watermark.AdoptedBy
	}
	if err := r.promptWaiters(ctx, watermark.Upstream); err != nil {
		return err
	}
	if watermark.Lost != nil {
		r.openGap(*watermark.Lost, "")
	}
	return nil
}

// endCoverage passes an ended upstream subscription's coverage to its replacement, if there is one.
// The replacement's first watermark may have been hidden by a late one from the old subscription.
func (r *run) endCoverage(ctx context.Context, upstreamKey string, ended coverage) error {
	next, _, err := source.GetUpstream(ctx, r.store, upstreamKey)
	if err != nil {
		return err
	}
	if next.ID == "" || next.ID == ended.UpstreamID {
		r.upstreams[upstreamKey] = nil
		r.area.Delete(coverageKey(upstreamKey))
		delete(r.checkpoint.Adoptions, upstreamKey)
		return nil
	}
	r.upstreams[upstreamKey] = &coverage{UpstreamID: next.ID, SeenTo: ended.SeenTo}
	r.area.Put(coverageKey(upstreamKey), r.upstreams[upstreamKey])
	return nil
}

// leaveUpstreams asks each upstream subscription of a definition to check whether a trigger still reads it.
func (r *run) leaveUpstreams(ctx context.Context, trigger string, def *plan.Definition) error {
	for _, clause := range r.sourcedClauses(def) {
		if c, err := r.coverageOf(ctx, clause); err != nil {
			return err
		} else if c != nil {
			r.area.Schedule(source.UpstreamTask{Key: source.UpstreamKey(clause), Trigger: trigger}.Job(source.JobReview, time.Time{}))
		}
	}
	return nil
}

func (r *run) openGap(span lane.Gap, parked string) {
	// A source that keeps losing events has one gap, which holds deadlines only once.
	for i, g := range r.checkpoint.Gaps {
		if span.Source != "" && g.Source == span.Source && g.Upstream == span.Upstream && g.Reason == span.Reason && span.From <= g.To {
			r.checkpoint.Gaps[i].From, r.checkpoint.Gaps[i].To = min(g.From, span.From), max(g.To, span.To)
			return
		}
	}
	gaps := append(r.checkpoint.Gaps, lane.OpenGap{Gap: span, Parked: parked, HoldUntil: r.checkpoint.Clock + eventlog.MaxHold.Milliseconds()}) //nolint:gocritic // It is assigned below.
	if len(gaps) > maxGaps {
		// The two oldest become one that covers both, for every source.
		a, b := gaps[0], gaps[1]
		gaps[1] = lane.OpenGap{Gap: lane.Gap{From: min(a.From, b.From), To: max(a.To, b.To), Reason: reasonMerged}, HoldUntil: b.HoldUntil}
		gaps = gaps[1:]
	}
	r.checkpoint.Gaps = gaps
}

// closeGap follows the events of a parked message that has been replayed.
func (r *run) closeGap(ctx context.Context, parked string) error {
	r.checkpoint.Gaps = slices.DeleteFunc(r.checkpoint.Gaps, func(g lane.OpenGap) bool { return g.Parked == parked })
	return r.promptWaiters(ctx, "")
}

// promptWaiters makes the triggers that wait for a source check it again.
func (r *run) promptWaiters(ctx context.Context, source string) error {
	for stored, err := range kv.Scan(ctx, r.area, kv.Under(waiters, kv.Digest(source), triggersAtOnce)) {
		if err != nil {
			return err
		}
		r.area.Delete(stored.Key)
		r.addTask(task{Trigger: string(stored.Value)})
		if err := r.commitIfFull(ctx); err != nil {
			return err
		}
	}
	return nil
}

// gapConcerns reports whether a gap could have hidden an event from a definition.
func (r *run) gapConcerns(g lane.OpenGap, def *plan.Definition) bool {
	return g.Source == "" || slices.ContainsFunc(r.sourcedClauses(def), func(c plan.Clause) bool {
		if c.ServerID == "" { // It takes a webhook's events too.
			return g.Reason == source.ReasonRefused
		}
		return c.ServerID == g.Source && (g.Upstream == "" || g.Upstream == source.UpstreamKey(c))
	})
}

// behind returns the spans, up to an instant, in which t's upstream subscriptions and producers, and some inlets, have not been seen.
func (r *run) behind(ctx context.Context, t *liveTrigger, at int64, inlets []string) (spans []lane.Gap, err error) {
	note := func(source, upstreamKey string, seenTo int64) {
		if span := (lane.Gap{Source: source, Upstream: upstreamKey, From: seenTo, To: at, Reason: reasonSourceBehind}); seenTo <= at && !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	for _, clause := range r.sourcedClauses(t.program.Definition()) {
		c, err := r.coverageOf(ctx, clause)
		if err != nil {
			return nil, err
		} else if c != nil {
			note(clause.ServerID, source.UpstreamKey(clause), c.SeenTo)
		}
	}
	for _, name := range inlets {
		c, err := r.inletCoverage(ctx, name)
		if err != nil {
			return nil, err
		}
		note(name, name, max(c.SeenTo, min(t.Started, at)))
	}
	going, failed, err := r.upstreamClocks(ctx, t)
	note(plan.DerivedServer, "", min(going, failed))
	return spans, err
}

// holdForSources suspends t if what it is to do at an instant depends on events that may still come.
func (r *run) holdForSources(ctx context.Context, t *liveTrigger, at int64) (held bool, err error) {
	return r.hold(ctx, t, at, r.inletsOf(t))
}

func (r *run) hold(ctx context.Context, t *liveTrigger, at int64, inlets []string) (held bool, err error) {
	heldAt := r.checkpoint.Clock
	if s := t.Suspension; s != nil && at <= s.HeldAt {
		heldAt = s.HeldAt
	}
	limit := heldAt + eventlog.MaxHold.Milliseconds()
	if t.noWait && !r.deleting || r.checkpoint.Clock > limit {
		return false, nil
	}
	spans, err := r.behind(ctx, t, at, inlets)
	if err != nil {
		return false, err
	}
	var awaited, detail string
	var until int64
	for _, g := range r.checkpoint.Gaps {
		if g.From <= at && r.checkpoint.Clock <= g.HoldUntil && r.gapConcerns(g, t.program.Definition()) {
			awaited, until, detail = g.Upstream, min(g.HoldUntil, limit), "events may be missing: "+g.Reason
		}
	}
	for _, span := range spans {
		if t.noWait && span.Source == plan.DerivedServer {
			continue
		}
		awaited, until, detail = cmp.Or(span.Upstream, span.Source), limit, "the source "+wording.Quote(span.Source)+" has not been heard from since a deadline"
		if awaited == plan.DerivedServer {
			detail = "a trigger that derives one of its events has not got as far as a deadline"
		} else if slices.Contains(inlets, awaited) {
			detail = "the queue of " + wording.Quote(awaited) + " may still hold events from before a deadline"
			r.askInlet(awaited, at)
		} else if c := r.upstreams[awaited]; c.AskedAt <= at {
			c.AskedAt = r.checkpoint.Clock
			r.area.Put(coverageKey(awaited), c)
			r.area.Schedule(source.UpstreamTask{Key: awaited, UpstreamID: c.UpstreamID, Due: at}.Job(source.JobAsk, time.Time{}))
		}
	}
	if until == 0 {
		return false, nil
	}
	r.suspend(t, at, r.unseen())
	t.Suspension.HeldAt = heldAt
	r.waitUntil(t, until, trigger.WaitingForSource, detail)
	r.addWaiter(awaited, t)
	return true, nil
}

func (r *run) addWaiter(source string, t *liveTrigger) {
	r.area.Write(backend.Write{Key: backend.Key{Collection: waiters, ID: kv.Digest(source) + "/" + t.key}, Value: []byte(t.key)})
}

// gapsOf returns the spans, between two instants, in which an event for t could have gone unseen.
func (r *run) gapsOf(ctx context.Context, t *liveTrigger, from, to int64) ([]lane.Gap, error) {
	spans, err := r.behind(ctx, t, to, r.inletsOf(t))
	if err != nil {
		return nil, err
	}
	recorded := r.checkpoint.Gaps
	if t.Unseen != nil {
		recorded = append(slices.Clip(recorded), lane.OpenGap{Gap: *t.Unseen})
	}
	for _, g := range recorded {
		if g.From <= to && g.To >= from && r.gapConcerns(g, t.program.Definition()) {
			spans = append(spans, g.Gap)
		}
	}
	outages, err := r.outageGaps(ctx, from, to)
	return append(spans, outages...), err
}
