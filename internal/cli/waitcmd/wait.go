package waitcmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rouse/rouse"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/cli/localwatch"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/longpoll"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/service/wait"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	// firstLook is how long the trigger's creation waits for the first look at the local things, which a short timeout must not overtake.
	firstLook = 2 * time.Second
	// patience is for how long past its timeout a wait bears with a service that does not answer.
	patience = time.Minute
	// lastWords is how long a wait that is over still tries to tidy up.
	lastWords = 5 * time.Second
	// A detached wait's trigger may first need a person's approval.
	approvalPatience, approvalInterval = 24 * time.Hour, 2 * time.Second
	takeOverInterval                   = 500 * time.Millisecond
)

// waiter is one process's part in a wait.
type waiter struct {
	*kit.App
	saved
	service *service
	// files is empty if the wait is not saved on this machine.
	files files
	// inCharge says that no other process here has the wait, so that this one reports the local things and tidies up.
	inCharge atomic.Bool
	// isOwn says that the wake is for whoever waits, and for no other runtime.
	isOwn bool
	// end is the trigger's timeout by this machine's clock, or zero.
	end time.Time
}

// prepare builds a wait in which events count from since, by this machine's clock.
func prepare(ctx context.Context, a *kit.App, id string, o wait.Options, dir string, target *plan.Target, since time.Time) (*waiter, wait.Built, error) {
	// The first build finds mistakes and notes how things stand, before the time that it takes to start a service.
	built, err := o.Build(id, target)
	if err != nil {
		return nil, built, err
	}
	w := &waiter{App: a}
	if w.Set, err = localwatch.NewSet(ctx, id, dir, built.Watches); err != nil {
		return nil, built, err
	}
	var repository gitHubRepository
	if o.PR != nil {
		if repository, err = findRepository(ctx, dir, o.PR.Repository); err != nil {
			return nil, built, err
		}
	}
	if w.service, err = connect(ctx, a, ""); err != nil {
		return nil, built, err
	}
	if o.PR != nil {
		o.PR = new(*o.PR)
		o.PR.Repository = repository.name
		if o.PR.Source, err = repository.source(ctx, w.service); err != nil {
			return nil, built, err
		}
	}
	o.Since = cmp.Or(o.Since, since.Add(w.service.ahead))
	built, err = o.Build(id, target)
	w.Address, w.HasInner = w.service.target.Address(a.ActingScope()), built.Inner != nil
	return w, built, err
}

// create makes a wait, and sees it through.
func create(ctx context.Context, a *kit.App, o wait.Options, dir string, since time.Time) error {
	id := wait.NewID()
	w, built, err := prepare(ctx, a, id, o, dir, wait.Target(id), since)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	w.isOwn = true
	if w.files, err = w.save(); err != nil {
		w.files = ""
		a.Notef("This wait cannot be saved, so --attach would not watch anything on this machine: %v", err)
	}
	return w.run(ctx, false, func(ctx context.Context) error {
		// A source that is down can keep the trigger, and so its timeout, from starting.
		if o.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, o.Timeout+patience)
			defer cancel()
		}
		var created triggers.Saved
		for _, text := range [][]byte{built.Inner, built.Plan} {
			if text == nil {
				continue
			}
			// With one key, a creation whose answer is lost cannot start the trigger twice.
			call := client.CreateTrigger(text)
			call.Request.Key = rand.Text()
			if created, err = call.Do(ctx, w.service); errors.Is(err, context.DeadlineExceeded) {
				return errors.New("the timeout passed before the service could create the trigger")
			} else if err != nil {
				return err
			}
			w.warn(created.Planned)
		}
		w.begin(created.Definition, built.Summary)
		return nil
	})
}

// warn passes on the service's warnings, but for its doubts about the names of events that a wait makes itself.
func (w *waiter) warn(p triggers.Planned) {
	for _, warning := range p.Warnings {
		isOurs := slices.ContainsFunc(w.Watches, func(watch wait.Watch) bool {
			return strings.Contains(warning.Message, "is named "+wording.Quote(watch.Kind.Event()))
		})
		if warning.Code != explain.CodeNameUnseen || !isOurs {
			w.Notef("Warning: %s", warning.Message)
		}
	}
}

// attach goes on with a wait, or waits for any other trigger's first wake.
func attach(ctx context.Context, a *kit.App, id string, detached bool) (err error) {
	w := &waiter{App: a}
	if f, err := filesOf(id); err == nil {
		if w.saved, err = load(f.record()); err != nil {
			return err
		} else if w.WaitID != "" {
			w.files = f
		}
	}
	w.WaitID, w.Detached = id, detached
	if detached && w.files != "" {
		presence := w.files.presence()
		defer presence.Close()
		// The patience outlasts a process that only looks whether the lock is free.
		brief, cancel := context.WithTimeout(ctx, 2*takeOverInterval)
		defer cancel()
		if _, err := presence.TryLockContext(brief, takeOverInterval); errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
		var stop context.CancelFunc
		ctx, stop = w.files.whileSaved(ctx)
		defer stop()
	}
	if w.service, err = connect(ctx, a, w.Data); err != nil {
		return unlessInterrupted(ctx, err)
	}
	found, err := client.GetTrigger(id).Do(ctx, w.service)
	for since := time.Now(); detached && client.Status(err) == http.StatusNotFound; {
		if time.Since(since) > approvalPatience {
			w.forget()
			break
		}
		client.Sleep(ctx, approvalInterval)
		found, err = client.GetTrigger(id).Do(ctx, w.service)
	}
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	def := found.Definition
	w.isOwn = !detached && def.Target != nil && def.Target.Runtime == wake.WaitRuntime
	if found.Status.Ended() {
		w.Watches = nil
	} else if w.files == "" && slices.ContainsFunc(def.Clauses, func(c plan.Clause) bool { return strings.HasPrefix(c.Event, wait.LocalPrefix) }) {
		a.Notef("This wait watches things on the machine that made it, which only a rouse wait on that machine can report.")
	}
	return w.run(ctx, true, func(context.Context) error {
		w.begin(def, "the trigger")
		return nil
	})
}

// begin says that the wait is under way.
func (w *waiter) begin(def *plan.Definition, summary string) {
	until := ""
	if end := def.Lifecycle.End(); !end.IsZero() {
		w.end, until = end.Add(-w.service.ahead), ", until "+kit.When(end)
	}
	w.Notef("Waiting for %s%s. To attach again: rouse wait --attach %s", summary, until, kit.ShellWord(w.WaitID))
}

// run reports the local things, calls start once it has looked at them, and waits for the wake.
func (w *waiter) run(parent context.Context, resumed bool, start func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	takeCharge, release := w.charge()
	defer release()
	if w.Detached && !w.inCharge.Load() {
		return nil
	}
	looked := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		if !takeCharge(ctx) {
			return
		}
		if err := w.watchLocal(ctx, resumed, func() { close(looked) }); err != nil {
			cancel(err)
		}
	})
	if !resumed {
		select {
		case <-looked:
		case <-time.After(firstLook):
		}
	}
	var envelope client.Answer[wake.Envelope]
	err := start(ctx)
	if err == nil {
		envelope, err = w.poll(ctx)
	}
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	cancel(nil)
	watching.Wait()
	return w.finish(parent, envelope, err)
}

// charge puts this process in charge if no other is. take waits until it is, and reports false if ctx ends first.
func (w *waiter) charge() (take func(context.Context) bool, release func()) {
	if w.files == "" {
		w.inCharge.Store(true)
		return func(context.Context) bool { return true }, func() {}
	}
	lock := w.files.lock()
	held, err := lock.TryLock()
	w.inCharge.Store(held || err != nil) // Where locks do not work, two processes only report twice.
	return func(ctx context.Context) bool {
		if !w.inCharge.Load() {
			held, _ := lock.TryLockContext(ctx, takeOverInterval)
			w.inCharge.Store(held)
		}
		return w.inCharge.Load()
	}, func() { _ = lock.Close() }
}

func (w *waiter) emit(ctx context.Context, events []rouse.Event) error {
	_, err := client.PostEvents(kv.Marshal(events)).Do(ctx, w.service)
	return err
}

var errNoAnswer = errors.New("the timeout has passed, but the service does not answer, so the outcome is not known")

// poll returns the envelope of the trigger's wake.
func (w *waiter) poll(ctx context.Context) (answer client.Answer[wake.Envelope], err error) {
	var pacer longpoll.Pacer
	for answer.Value.Wake.ID == "" && err == nil {
		pacer.Next(ctx)
		asking, done := ctx, func() {}
		if !w.end.IsZero() {
			asking, done = context.WithTimeout(ctx, max(time.Until(w.end), 0)+patience)
		}
		answer, err = client.WaitForTrigger(w.WaitID).Waiting(longpoll.Max).Answer(asking, w.service)
		if err != nil && ctx.Err() == nil && asking.Err() != nil {
			err = fmt.Errorf("%w; ask again with: rouse wait --attach %s", errNoAnswer, kit.ShellWord(w.WaitID))
		}
		done()
	}
	if err != nil {
		return answer, err
	}
	return client.WholeEnvelope(ctx, w.service, answer.JSON)
}

// finish says how the wait ended, and leaves behind only what a later attachment could use.
func (w *waiter) finish(parent context.Context, envelope client.Answer[wake.Envelope], failure error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), lastWords)
	defer cancel()
	hasEnded := failure == nil || client.Status(failure) == http.StatusConflict
	// A wait that another runtime is to be woken by, or that another process here has, outlives this process.
	if !hasEnded && w.isOwn && w.inCharge.Load() && !errors.Is(failure, errNoAnswer) {
		hasEnded = w.abandon(ctx)
	}
	if hasEnded {
		if w.HasInner {
			_, _ = client.DeleteTrigger(wait.InnerID(w.WaitID)).Do(ctx, w.service) // If it stays, it wakes nobody.
		}
		w.forget()
	}
	switch {
	case failure != nil:
		return unlessInterrupted(parent, failure)
	case w.Detached:
		return nil
	}
	if err := w.print(envelope); err != nil {
		return err
	}
	w.acknowledge(ctx, envelope.Value)
	return exitFor(envelope.Value)
}

// abandon removes the trigger, and settles a wake that it has made at the last moment. It reports whether the trigger is gone.
func (w *waiter) abandon(ctx context.Context) bool {
	_, err := client.DeleteTrigger(w.WaitID).Do(ctx, w.service)
	if client.Status(err) == http.StatusNotFound {
		return true // It was never created.
	} else if err != nil {
		w.Notef("The trigger could not be removed. Do that with: rouse trigger delete %s", kit.ShellWord(w.WaitID))
		return false
	}
	if late, err := client.WaitForTrigger(w.WaitID).Waiting(time.Second).Do(ctx, w.service); err == nil && late.Wake.ID != "" {
		w.acknowledge(ctx, late)
	}
	return true
}

func (w *waiter) acknowledge(ctx context.Context, envelope wake.Envelope) {
	if !w.isOwn {
		return
	}
	if _, err := client.AckWake(envelope.Wake.ID, wake.AckRequest{}).Do(ctx, w.service); err != nil {
		w.Notef("The wake could not be marked as delivered: %v", err)
	}
}

func (w *waiter) forget() {
	if w.files != "" {
		w.files.remove()
	}
}
