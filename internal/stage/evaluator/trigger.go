package evaluator

import (
	"context"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
)

// liveTrigger is a trigger's state as a run holds it. One that was never created has no status.
type liveTrigger struct {
	trigger.State
	key string
	// noWait is set while the trigger must not wait for sources or verdicts.
	noWait bool

	// These are made when they are first needed.
	program *core.Program
	engine  *core.Trigger
	backlog *trigger.TimerQueue
}

func (r *run) trigger(ctx context.Context, key string) (*liveTrigger, error) {
	if r.triggers[key] == nil {
		if err := r.loadTriggers(ctx, []string{key}); err != nil {
			return nil, err
		}
	}
	return r.triggers[key], nil
}

func (r *run) loadTriggers(ctx context.Context, keys []string) error {
	var missing []backend.Key
	for _, key := range keys {
		if r.triggers[key] == nil {
			missing = append(missing, trigger.StateKey(key))
		}
	}
	records, err := r.area.Get(ctx, missing...)
	if err != nil {
		return err
	}
	for _, stored := range records {
		state, err := kv.Decode[trigger.State](stored)
		if err != nil {
			// There is nothing to suspend. The others go on, and the owner's next change replaces the record.
			r.config.Logger.ErrorContext(ctx, "a trigger's state cannot be read", "scope", r.scope, "error", err)
			state = trigger.State{}
		}
		r.triggers[stored.Key.ID] = &liveTrigger{State: state, key: stored.Key.ID}
		if state.Generation == 0 {
			r.ended = append(r.ended, stored.Key.ID)
		}
	}
	return nil
}

func (r *run) save(t *liveTrigger) { r.area.Put(trigger.StateKey(t.key), t.State) }

// prepare readies t's program and engine.
func (r *run) prepare(ctx context.Context, t *liveTrigger) (err error) {
	if t.engine != nil {
		return nil
	}
	if t.program, err = r.program(ctx, t.Change); err != nil {
		return err
	}
	t.engine = core.NewTrigger(t.program, t.Run)
	return nil
}

func (r *run) program(ctx context.Context, c lane.Change) (*core.Program, error) {
	name := r.programName(c)
	if program, ok := r.programs.Get(name); ok {
		return program, nil
	}
	program, err := trigger.Program(ctx, readAhead{r.store, r.area}, c)
	if err == nil {
		r.programs.Add(name, program)
	}
	return program, err
}

func (r *run) programName(c lane.Change) string {
	return trigger.Key(c.TriggerID) + kv.Ordered(c.Revision) + r.scope
}

// backlogOf returns the queue of the timers that came due while t was suspended.
func (r *run) backlogOf(t *liveTrigger) *trigger.TimerQueue {
	if t.backlog == nil {
		t.backlog = trigger.BacklogTimers(r.area, t.key, t.Generation)
	}
	return t.backlog
}

// timer returns a timer of t's present generation.
func (t *liveTrigger) timer(at core.Timer) trigger.Timer {
	return trigger.Timer{Timer: at, Trigger: t.key, Generation: t.Generation, Stage: t.Stage}
}
