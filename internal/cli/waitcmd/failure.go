package waitcmd

import (
	"context"
	"errors"
	"net/http"

	"github.com/rouse/rouse"
	"github.com/rouse/rouse/internal/cli/localwatch"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/service/wait"
	"github.com/rouse/rouse/internal/transport/client"
)

// watchLocal reports the local things. If one cannot be watched, a command that blocks gets the
// error. A detached wait has nobody to read that, so it wakes its target instead.
func (w *waiter) watchLocal(ctx context.Context, resumed bool, looked func()) error {
	if w.Failure == "" {
		runner := localwatch.Runner{Set: w.Set, Resumed: resumed, Emit: w.emit, Notef: w.Notef}
		err := runner.Run(ctx, looked)
		if !w.Detached || !errors.Is(err, localwatch.ErrCannotWatch) || ctx.Err() != nil {
			return err
		}
		w.Failure = err.Error()
		if _, err := w.save(); err != nil {
			w.Notef("The wait's failure cannot be saved: %v", err)
		}
	}
	return w.wakeWithFailure(ctx)
}

// wakeWithFailure can be repeated, and does nothing to a trigger that has ended.
func (w *waiter) wakeWithFailure(ctx context.Context) error {
	found, err := client.GetTrigger(w.WaitID).Do(ctx, w.service)
	if err != nil || found.Status.Ended() {
		return err
	}
	_, err = client.UpdateTrigger(w.WaitID, triggers.Seen{}, wait.FailedPlan(w.WaitID, found.Definition.Target)).Do(ctx, w.service)
	if client.Status(err) == http.StatusConflict {
		return nil // It has ended meanwhile.
	} else if err != nil {
		return err
	}
	return w.emit(ctx, []rouse.Event{{Name: wait.FailedEvent, Data: map[string]any{"wait": w.WaitID, "error": w.Failure}}})
}
