package evaluator

import (
	"context"
	"errors"
	"fmt"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/trigger"
)

// The steps of a trigger are the same whether it is live or catching up. Each
// reports whether it was taken. If not, the trigger is suspended just before it.

// admit offers t an event as it arrives.
func (r *run) admit(ctx context.Context, t *liveTrigger, e *core.Event) (taken bool, err error) {
	c := stepID{trigger: t.key, generation: t.Generation, event: e.Seq}
	if stopped, err := r.suspendAtKnownFailure(ctx, t, c, e.ReceivedAt, e.Seq); stopped {
		return false, err
	}
	err = attribute(c, func() error {
		if err := r.prepare(ctx, t); err != nil {
			return err
		}
		if held, err := r.holdForProducers(ctx, t, e.ReceivedAt, e.Seq); held || err != nil {
			return err
		}
		taken = true
		return r.admitAt(ctx, t, e, e.ReceivedAt, false)
	})
	return taken, err
}

// suspendAtKnownFailure suspends t before a step that an earlier run could not take.
func (r *run) suspendAtKnownFailure(ctx context.Context, t *liveTrigger, step stepID, clock int64, next uint64) (stopped bool, err error) {
	cause := r.known[step]
	lack, waits := errors.AsType[*verdictsNeededError](cause)
	if cause == nil || waits && t.noWait {
		return false, nil
	}
	r.suspend(t, clock, next)
	if waits {
		return true, r.ask(ctx, t, lack.calls)
	}
	r.fail(t, cause)
	return true, nil
}

func (r *run) admitAt(ctx context.Context, t *liveTrigger, e *core.Event, now int64, byTimer bool) error {
	if err := r.applyOutages(ctx, t, now); err != nil {
		return err
	}
	o := opener{open: func(key string) (*partition, error) { return r.partitionByKey(ctx, t, key) }}
	var admission core.Admission
	err := r.withJudge(ctx, t, func() (err error) {
		admission, err = t.engine.Admit(e, now, &o, &r.out)
		return err
	})
	if err != nil {
		return err
	}
	if admission == core.Held {
		r.setEventTimer(t, core.Release(e), e.Seq)
	}
	return r.settle(ctx, t, o.opened, byTimer)
}

func (r *run) setEventTimer(t *liveTrigger, at core.Timer, position uint64) {
	timer := t.timer(at)
	timer.Event = position
	r.setTimer(t, timer)
}

// runTimer runs the first timer of q, which is t's. Unless the step is taken, the timer stays in q.
func (r *run) runTimer(ctx context.Context, t *liveTrigger, q *trigger.TimerQueue, timer trigger.Timer) (taken bool, err error) {
	c := stepID{trigger: t.key, generation: t.Generation, timer: timer.Timer}
	if stopped, err := r.suspendAtKnownFailure(ctx, t, c, timer.At, r.unseen()); stopped {
		return false, err
	}
	err = attribute(c, func() (err error) {
		if err := r.prepare(ctx, t); err != nil {
			return err
		}
		if held, err := r.holdForProducers(ctx, t, timer.At, r.unseen()); held || err != nil {
			return err
		}
		r.belongsBefore = positionOf(timer.Timer)
		if timer.Partition != "" {
			taken, err = r.runPartitions(ctx, t, q, timer)
			return err
		}
		tick, isTick := t.program.ClockEvent(timer.Event)
		// Both of these say that something has not happened by now.
		if (isTick || timer.Phase == core.PhaseExpiry) && t.Run.Status == core.Active {
			if held, err := r.holdForSources(ctx, t, timer.At); held || err != nil {
				return err
			}
		}
		taken = true
		q.Remove(timer)
		switch {
		case isTick:
			return r.admitClockEvent(ctx, t, &tick)
		case timer.Phase <= core.PhaseArrival:
			return r.release(ctx, t, timer)
		default:
			return r.expire(ctx, t, timer.At)
		}
	})
	return taken, err
}

// admitClockEvent admits an event of one of t's clocks, and sets the timer of the next.
func (r *run) admitClockEvent(ctx context.Context, t *liveTrigger, e *core.Event) error {
	if next, ok := t.program.NextClockEvent(t.Started, e.Seq); ok {
		r.setEventTimer(t, core.Release(&next), next.Seq)
	}
	return r.admitAt(ctx, t, e, e.Time, true)
}

func (r *run) expire(ctx context.Context, t *liveTrigger, at int64) error {
	r.out.Reset()
	t.engine.Expire()
	r.save(t)
	if err := r.wakeOnExpiry(ctx, t, at); err != nil {
		return err
	}
	return r.settle(ctx, t, nil, false)
}

// release admits an event whose time has come.
func (r *run) release(ctx context.Context, t *liveTrigger, timer trigger.Timer) error {
	item, ok, err := r.log.Find(ctx, timer.Event)
	if err != nil {
		return err
	}
	if !ok && t.Unseen != nil {
		return nil // It went with the span that the trigger lists as unseen.
	} else if !ok {
		return fmt.Errorf("%w: the log lacks a held event", kv.ErrDamaged)
	}
	e, err := r.log.Event(ctx, item)
	if err != nil {
		return err
	}
	now := timer.At
	if s := t.Suspension; s != nil && s.Clock > now {
		now, r.belongsBefore = s.Clock, eventlog.PositionAt(s.Clock)
	}
	if timer.Phase == core.PhaseArrival { // It is overdue, and arrives where it belongs.
		e.ReceivedAt = now
	}
	return r.admitAt(ctx, t, &e, now, false)
}

// runPartitions runs together all the partitions whose timers are equal, since the engine must order their matches.
func (r *run) runPartitions(ctx context.Context, t *liveTrigger, q *trigger.TimerQueue, first trigger.Timer) (taken bool, err error) {
	if err := r.applyOutages(ctx, t, first.At); err != nil {
		return false, err
	}
	var due []*partition
	var live []*core.Partition
	for timer, ok := first, true; ok && timer.Trigger == t.key && timer.Generation == t.Generation && timer.Timer == first.Timer && !timer.Retry; {
		p, err := r.partition(ctx, t, timer.Partition)
		if err != nil {
			return false, err
		}
		if p.armed && p.timer == timer {
			// An early timer does nothing, and so need not wait for a source.
			own, hold := r.timerOf(t, p), r.holdForSources
			isEarly := own.Compare(timer.Timer) > 0
			if !isUrgent(own) {
				hold = r.holdToForget
			}
			if !isEarly {
				if held, err := hold(ctx, t, timer.At); held || err != nil {
					r.rearm(t, due)
					return false, err
				}
			}
			p.armed, due = false, append(due, p)
			if !isEarly || isUrgent(own) { // The engine does not know that forgetting can be put off.
				live = append(live, p.live)
			}
		}
		q.Remove(timer)
		if first.Phase == core.PhaseForget {
			break // Nothing fires, so the order is free, and the step stays small.
		}
		if timer, ok, err = q.Next(ctx); err != nil {
			return false, err
		}
	}
	err = r.withJudge(ctx, t, func() error {
		t.engine.RunTimer(first.Timer, live, &r.out)
		return nil
	})
	if err != nil {
		return false, err
	}
	return true, r.settle(ctx, t, due, true)
}

func (r *run) rearm(t *liveTrigger, partitions []*partition) {
	for _, p := range partitions {
		r.touch(t, p)
	}
}

// settle stages all that the engine's last step has done.
func (r *run) settle(ctx context.Context, t *liveTrigger, partitions []*partition, byTimer bool) error {
	r.hasStepped = true
	r.rearm(t, partitions)
	if t.Run == t.engine.State && len(r.out.Notices) == 0 {
		return nil
	}
	t.Run = t.engine.State
	for _, notice := range r.out.Notices {
		r.note(t, notice)
	}
	// The state is staged first, so that a woken agent finds its trigger as the firing left it.
	r.save(t)
	for _, firing := range r.out.Firings {
		if err := r.fire(ctx, t, firing, byTimer); err != nil {
			return err
		}
	}
	if t.Run.Status.Ended() {
		return r.stop(ctx, t)
	}
	return nil
}
