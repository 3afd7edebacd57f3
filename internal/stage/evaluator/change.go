package evaluator

import (
	"cmp"
	"context"
	"math"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/state/wake"
)

// applyChange gives a trigger the state that its owner asked for, from this position in the lane on.
func (r *run) applyChange(ctx context.Context, c lane.Change) error {
	t, err := r.trigger(ctx, trigger.Key(c.TriggerID))
	if err != nil {
		return err
	}
	r.area.Finish(trigger.AnnouncementID(c))
	if c.Revision < t.Change.Revision {
		return r.dropOvertaken(ctx, c)
	} else if c.Revision == t.Change.Revision {
		return nil
	}
	r.countAct()
	isNew := c.Incarnation != t.Change.Incarnation || c.Version != t.Change.Version
	if !isNew && (c.Status == t.Run.Status || t.Run.Status.Ended() && c.Status != core.Deleted) {
		t.Change = c
		r.save(t)
		return nil
	}
	if isNew {
		if updated, err := r.updateInPlace(ctx, t, c); updated || err != nil {
			return err
		}
	}
	// Events from before the change still count, unless the owner is ending the trigger.
	if t.Suspension != nil && c.Status != core.Deleted {
		t.noWait = true
		if _, err := r.catchUp(ctx, t, new(math.MaxInt)); err != nil {
			return err
		}
		t.noWait = false
		r.triggers[t.key] = t // A commit may have evicted it.
		if isNew && t.Run.Status.Ended() {
			return r.applyChange(ctx, c) // It may now have to stay ended.
		}
	}
	if err := r.stop(ctx, t); err != nil {
		return err
	}
	if c.Incarnation != t.Change.Incarnation {
		t.Budget, t.Lost = wake.Budget{}, nil
	}
	if c.Status == core.Deleted {
		r.forgetLoss(t)
	}
	switch {
	case isNew:
		t.State = trigger.State{
			Run: core.State{Status: c.Status}, FiredBefore: t.firedBefore(c), Budget: t.Budget, Lost: t.Lost, HasLoss: t.HasLoss,
		}
	case !t.Run.Status.Ended() || c.Status == core.Deleted:
		t.Run = core.State{Status: c.Status, Firings: t.Run.Firings, LastFiredAt: t.Run.LastFiredAt}
	}
	t.Change, t.engine = c, nil
	if !t.Run.Status.Ended() {
		if err := r.start(ctx, t, isNew); err != nil {
			return err
		}
	}
	r.save(t)
	return nil
}

// dropOvertaken drops a change that has been overtaken. Its version has joined its upstream
// subscriptions. It may never start, so no stop would make it leave them.
func (r *run) dropOvertaken(ctx context.Context, c lane.Change) error {
	program, err := r.program(ctx, c)
	if lane.IsDamage(err) {
		return nil // The upstream subscriptions count their members each hour anyway.
	} else if err != nil {
		return err
	}
	return r.leaveUpstreams(ctx, trigger.Key(c.TriggerID), program.Definition())
}

// firedBefore returns the instant after the last firing that a change must not repeat, or zero.
func (t *liveTrigger) firedBefore(c lane.Change) int64 {
	switch {
	case c.Incarnation != t.Change.Incarnation && !c.Carried:
		return 0
	case t.Run.LastFiredAt != 0:
		return max(t.FiredBefore, t.Run.LastFiredAt+1)
	default:
		return t.FiredBefore
	}
}

// start begins a generation of a trigger that is active or paused. A paused one has only its expiry.
func (r *run) start(ctx context.Context, t *liveTrigger, isNew bool) error {
	if err := r.prepare(ctx, t); err != nil {
		return err
	}
	t.Generation = t.Change.Revision
	r.checkpoint.LiveTriggers++
	t.Joined = r.newPage().Position
	t.Sees = t.Joined
	// A clock that fired at this same instant, before a pause, must not fire again.
	from := r.checkpoint.Clock + 1
	if isNew {
		t.Started, from = r.checkpoint.Clock, r.checkpoint.Clock
		t.Derives, t.Stage = stageInChain(t.program.Definition())
		if since := t.Change.Since; since != nil && *since <= r.checkpoint.Clock {
			t.Started = eventlog.ClampSince(*since, cmp.Or(r.checkpoint.OldestPage, r.checkpoint.Clock), r.checkpoint.Clock-r.config.Retention.Milliseconds())
			from = max(t.Started, r.checkpoint.TrimmedBefore)
		}
		if t.Change.Carried {
			from = max(from, t.FiredBefore)
		}
	}
	if t.Run.Status == core.Active {
		if err := r.routes.Add(ctx, t.key, t.program.Definition()); err != nil {
			return err
		}
		if since := t.Change.Since; since != nil && max(*since, from) <= r.checkpoint.Clock {
			t.Sees = eventlog.PositionAt(from)
			r.suspend(t, from, t.Sees)
			r.addTask(task{Trigger: t.key})
		}
		for _, e := range t.program.FirstClockEvents(t.Started, from) {
			r.setEventTimer(t, core.Release(&e), e.Seq)
		}
	}
	if expiry, ok := t.program.Expiry(); ok {
		r.setTimer(t, t.timer(expiry))
	}
	return r.openEmpty(ctx, t)
}

// stop ends a trigger's generation, if it has one. Nothing reaches it from now on, and a task clears up.
func (r *run) stop(ctx context.Context, t *liveTrigger) error {
	if t.Generation == 0 {
		return nil
	}
	// A definition that cannot be read leaves its routes behind, which costs only an extra read.
	if err := r.prepare(ctx, t); err == nil {
		if err := r.routes.Remove(ctx, t.key, t.program.Definition()); err != nil {
			return err
		}
		if expiry, ok := t.program.Expiry(); ok {
			r.timers.Remove(t.timer(expiry))
		}
		if err := r.leaveUpstreams(ctx, t.key, t.program.Definition()); err != nil {
			return err
		}
	} else if !lane.IsDamage(err) {
		return err
	}
	r.dropChanged(t)
	isClear, err := r.clearAtOnce(ctx, t)
	if err != nil {
		return err
	}
	if !isClear {
		// A generation ends once, so its purge is new, and needs no write if it is done before the commit.
		purge := task{Trigger: t.key, Purge: t.Generation, Stage: t.Stage}
		r.area.Insert(purge.key(), purge)
		r.checkpoint.HasTasks = true
	}
	r.resume(t)
	t.Generation, t.Unseen = 0, nil
	r.checkpoint.LiveTriggers--
	r.ended = append(r.ended, t.key)
	r.programs.Remove(r.programName(t.Change))
	r.noteStop(t)
	r.save(t)
	return nil
}

// onlyPartition is the ID of the partition of a trigger that has no partitionBy.
var onlyPartition = trigger.PartitionID("")

func (t *liveTrigger) hasOnePartition() bool {
	return !t.program.IsStateless() && len(t.program.Definition().Pattern.PartitionBy) == 0
}

// openEmpty loads the one partition of a generation that has just begun, which spares its first event a read.
func (r *run) openEmpty(ctx context.Context, t *liveTrigger) error {
	if !t.hasOnePartition() {
		return nil
	}
	key := trigger.PartitionKey(t.key, t.Generation, onlyPartition)
	r.prefetched[key] = backend.Record{Key: key}
	_, err := r.partition(ctx, t, onlyPartition)
	return err
}

// clearAtOnce removes the partition of a trigger that has at most one, and reports whether that leaves nothing to purge.
func (r *run) clearAtOnce(ctx context.Context, t *liveTrigger) (bool, error) {
	switch {
	case t.Suspension != nil || t.Origin != nil || t.program == nil:
		return false, nil
	case t.program.IsStateless():
		return true, nil
	case !t.hasOnePartition():
		return false, nil
	}
	p, err := r.partition(ctx, t, onlyPartition)
	if lane.IsDamage(err) || err == nil && len(p.copies) > 0 {
		return false, nil
	} else if err != nil {
		return false, err
	}
	r.disarm(t, p)
	r.dropStored(p.key, &p.stored)
	r.unload(p)
	r.spent[p.key] = true
	return true, nil
}

// noteStop records that t's change is no longer in force, so that its definition leaves the history in time.
func (r *run) noteStop(t *liveTrigger) {
	t.StoppedAt = r.checkpoint.Clock
	r.area.Put(trigger.StopKey(t.StoppedAt, t.Change), t.Change)
	r.askForTrimming()
}
