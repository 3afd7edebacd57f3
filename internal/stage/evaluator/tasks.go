package evaluator

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/retention"
	"github.com/rouse/rouse/internal/state/trigger"
)

const (
	tasks = "chores"
	// taskBudget is how many steps of tasks follow a batch of messages. A tick brings the rest.
	taskBudget = 2000
	// Old pages gather for an hour, so that one tick trims many, or for a day if that has brought only a few.
	trimSlackMs, quietTrimSlackMs = 3_600_000, 24 * 3_600_000
	pagesAtOnce                   = 100
)

// task is long work that takes turns with the lane: catching a trigger up, or
// else purging what one of its generations has left.
type task struct {
	Trigger string `json:"trigger"`
	Purge   uint64 `json:"purge,omitzero"`
	// Stage is that of the timers to purge.
	Stage int `json:"stage,omitzero"`
}

// key sorts a trigger's catch-up before its purges.
func (c task) key() backend.Key {
	return backend.Key{Collection: tasks, ID: c.Trigger + "/" + kv.Ordered(c.Purge)}
}

func (r *run) addTask(c task) {
	r.area.Put(c.key(), c)
	r.checkpoint.HasTasks = true
}

// doTasks takes the tasks in turn, so that a long one keeps no other waiting.
func (r *run) doTasks(ctx context.Context) error {
	for budget := taskBudget; r.checkpoint.HasTasks && budget > 0; budget-- {
		if r.checkpoint.LaggardResumed {
			if err := r.promptWaiters(ctx, plan.DerivedServer); err != nil {
				return err
			}
			r.checkpoint.LaggardResumed = false
		}
		c, ok, err := kv.First[task](ctx, r.area, backend.Range{Collection: tasks, From: kv.After(r.checkpoint.LastTask)})
		if err != nil {
			return err
		}
		if !ok {
			r.checkpoint.HasTasks, r.checkpoint.LastTask = r.checkpoint.LastTask != "", ""
			continue
		}
		r.checkpoint.LastTask = c.key().ID
		done, err := r.doTask(ctx, c, &budget)
		if err != nil {
			return err
		}
		if done {
			r.area.Delete(c.key())
		}
		if err := r.offerDerived(ctx); err != nil {
			return err
		}
		if err := r.commitIfFull(ctx); err != nil {
			return err
		}
	}
	return r.trim(ctx)
}

func (r *run) doTask(ctx context.Context, c task, budget *int) (done bool, err error) {
	if c.Purge != 0 {
		return r.purge(ctx, c, budget)
	}
	t, err := r.trigger(ctx, c.Trigger)
	if err != nil || t.Suspension == nil {
		return true, err
	}
	return r.catchUp(ctx, t, budget)
}

func (r *run) purge(ctx context.Context, c task, budget *int) (done bool, err error) {
	spend := func() (more bool, err error) {
		*budget--
		err = r.commitIfFull(ctx)
		return *budget > 0 && err == nil, err
	}
	for stored, err := range kv.Scan(ctx, r.area, trigger.Partitions(c.Trigger, c.Purge, triggersAtOnce)) {
		if err != nil {
			return false, err
		}
		r.area.Delete(stored.Key)
		if p, damaged := trigger.DecodePartition(stored); damaged == nil {
			r.timers.Remove(trigger.Timer{Timer: p.Timer, Trigger: c.Trigger, Generation: c.Purge, Stage: c.Stage, Partition: path.Base(stored.Key.ID)})
			r.dropStored(stored.Key, &p)
		}
		r.spent[stored.Key] = true
		if more, err := spend(); !more {
			return false, err
		}
	}
	if r.checkpoint.Evidence != (lane.EvidenceSweep{}) {
		for stored, err := range kv.Scan(ctx, r.area, trigger.Evidence(c.Trigger, c.Purge, triggersAtOnce)) {
			if err != nil {
				return false, err
			}
			r.dropCopy(stored)
			if more, err := spend(); !more {
				return false, err
			}
		}
	}
	for backlog := trigger.BacklogTimers(r.area, c.Trigger, c.Purge); ; {
		timer, ok, err := backlog.Next(ctx)
		if !ok {
			return true, err
		}
		backlog.Remove(timer)
		if more, err := spend(); !more {
			return false, err
		}
	}
}

// trimAt returns when the log is next to be trimmed, if ever.
func (r *run) trimAt() int64 {
	if r.checkpoint.OldestPage == 0 {
		return 0
	}
	if r.checkpoint.TrimmedFew {
		return r.checkpoint.OldestPage + r.retention() + quietTrimSlackMs
	}
	return r.checkpoint.OldestPage + r.retention() + trimSlackMs
}

// trim goes by the lane's clock, and follows its timers and tasks. However long the
// service was stopped, a trigger that is behind therefore still finds its events.
func (r *run) trim(ctx context.Context) (err error) {
	h := &r.checkpoint
	if at := r.trimAt(); at == 0 || at > h.Clock || h.HasTasks {
		return nil
	}
	if done, err := r.sweepEvidence(ctx, h.Clock-r.retention()); !done {
		return err
	}
	h.TrimmedBefore = max(h.TrimmedBefore, h.Clock-r.retention())
	// A gap stays for as long as a run that began before it may fire.
	h.Gaps = slices.DeleteFunc(h.Gaps, func(g lane.OpenGap) bool { return g.To < min(h.TrimmedBefore, h.Evidence.Done.Oldest) })
	h.TrimmedFew = false
	budget := taskBudget
	for budget > 0 && h.OldestPage != 0 && h.OldestPage < h.TrimmedBefore {
		pages := min(max(r.room(), 1), pagesAtOnce)
		if h.OldestPage, err = r.log.Trim(ctx, h.TrimmedBefore, pages); err != nil {
			return err
		}
		if err := r.commitIfFull(ctx); err != nil {
			return err
		}
		budget -= pages
	}
	h.TrimmedFew = budget >= taskBudget-pagesAtOnce
	return nil
}

func (r *run) history() time.Duration { return retention.Factor * r.config.Retention }

// askForTrimming makes sure that what has just become history is removed in its time.
func (r *run) askForTrimming() {
	if h := &r.checkpoint; h.Clock >= h.TrimmingBefore {
		h.TrimmingBefore = h.Clock + retention.Period.Milliseconds()
		r.area.Schedule(retention.Job(kv.Instant(h.TrimmingBefore), r.history()))
	}
}
