package agentcmd

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/cli/waitcmd"
	"github.com/rouse/rouse/internal/cli/watch"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	// neededInterval is how often a courier asks whether anything is left to wait for.
	neededInterval = 5 * time.Minute
	// lockPatience outlasts a process that holds a courier's lock only to see whether it is free.
	lockPatience = 2 * time.Second
)

// courierLock is held by the courier for a service and this process's token. Each token has its own courier,
// since another may be for a different scope, or may replace a revoked one.
func (r record) courierLock(at kit.Address) *flock.Flock {
	return flock.New(r.file("courier-" + kv.Digest(append(at.Variables(), os.Getenv("ROUSE_TOKEN"))...) + ".lock"))
}

// presence is a shared lock that every courier for a service holds, whatever its token.
func (r record) presence(at kit.Address) *flock.Flock {
	return flock.New(r.file("couriers-" + kv.Digest(at.Variables()...) + ".lock"))
}

func (r record) hasCourier(at kit.Address) bool {
	probe := r.presence(at)
	defer probe.Close()
	free, err := probe.TryLock()
	return !free && err == nil
}

// isHeld reports whether any process holds lock exclusively.
func isHeld(lock *flock.Flock) (bool, error) {
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free, err
}

// ensureCourier marks the conversation as asleep on a service, and starts its courier for that one unless it is running.
// The courier inherits this process's token, so for another service pass kit.NoCredentials as env.
func (r record) ensureCourier(at kit.Address, env ...string) error {
	c, err := r.update(func(c *conversation) { c.service(at).Asleep = true })
	if err != nil {
		return err
	}
	if running, err := isHeld(r.courierLock(at)); running {
		return err
	}
	// It is started through a second process that exits, since an agent program may kill its MCP server's whole process tree.
	exited, err := kit.Detach(r.file("courier.log"), slices.Concat(c.Env, env, at.Variables()), commandName, "start", r.program.name, r.id)
	if err != nil {
		return err
	}
	return <-exited
}

// startCourier gives the courier the environment in which the person started the program.
func (r record) startCourier() error {
	for _, entry := range os.Environ() {
		// Gemini CLI passes on as empty what was not set.
		name, value, _ := strings.Cut(entry, "=")
		if value == "" || slices.ContainsFunc(r.program.childVariables, func(start string) bool { return strings.HasPrefix(entry, start) }) {
			_ = os.Unsetenv(name) // The name is valid.
		}
	}
	_, err := kit.Detach(r.file("courier.log"), nil, commandName, "courier", r.program.name, r.id)
	return err
}

// courier delivers the wakes that one service has for one conversation.
type courier struct {
	record
	app     *kit.App
	at      kit.Address
	service *watch.Watcher
}

// follow returns a watcher of the command's service, which starts a local one again if it stops.
func follow(ctx context.Context, a *kit.App, wanted func() bool) (*watch.Watcher, error) {
	t, err := a.Choose()
	if err != nil {
		return nil, err
	}
	data := t.Data
	reach := a.Follower(t)
	return &watch.Watcher{Notef: a.Notef, Connect: func() (client.Client, error) {
		if t.URL == "" && wanted() {
			if err := a.StartBackground(ctx, data); err != nil {
				return client.Client{}, err
			}
		}
		return reach()
	}}, nil
}

func runCourier(ctx context.Context, a *kit.App, r record) (err error) {
	ctx, stop := kit.Interruptible(ctx)
	defer stop()
	c := &courier{record: r, app: a, at: kit.InheritedAddress()}
	a.Local = c.at.URL == "" // A later sign-in does not move the conversation's triggers.
	if c.service, err = follow(ctx, a, r.exists); err != nil {
		return err
	}
	target := r.target()
	c.service.Runtime, c.service.TargetKind, c.service.Target = target.Runtime, target.Kind, target.ID
	go func() {
		defer stop()
		for client.Sleep(ctx, time.Second) {
			if !r.exists() {
				return
			}
		}
	}()
	presence := r.presence(c.at)
	defer presence.Close()
	if err := presence.RLock(); err != nil {
		return err
	}
	lock := r.courierLock(c.at)
	defer lock.Close()
	// Whoever marks the conversation as asleep does so before trying the lock. So either they find it free, or this sees the mark.
	for ctx.Err() == nil {
		if state, err := r.read(); err != nil || !state.service(c.at).Asleep {
			return err
		}
		patience, cancel := context.WithTimeout(ctx, lockPatience)
		alone, _ := lock.TryLockContext(patience, lookInterval)
		cancel()
		if !alone {
			return nil
		}
		c.work(ctx)
		if err := lock.Unlock(); err != nil {
			return err
		}
	}
	return nil
}

// work delivers wakes until none can come, or ctx ends. It outlasts any failure, since nobody is there to start it again.
func (c *courier) work(ctx context.Context) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	go func() {
		defer done()
		for client.Sleep(ctx, neededInterval) {
			needed, err := c.isNeeded(ctx)
			if err == nil && !needed {
				return
			}
		}
	}()
	go c.keepWatchers(ctx)
	for ctx.Err() == nil {
		if _, err := c.service.Claim(ctx, c.deliver); err != nil {
			c.service.Notef("%v", err)
			client.Sleep(ctx, sweepInterval)
		}
	}
}

// keepWatchers starts again any process that watched a file or the like for the wait tool, and has gone.
func (c *courier) keepWatchers(ctx context.Context) {
	for goOn := true; goOn; goOn = client.Sleep(ctx, sweepInterval) {
		if err := waitcmd.Restore(c.app); err != nil {
			c.service.Notef("%v", err)
		}
	}
}

// isNeeded takes the conversation's mark away, unless it has a live trigger or a wake. The mark goes first, so that a new one is kept.
func (c *courier) isNeeded(ctx context.Context) (needed bool, err error) {
	if _, err := c.update(func(state *conversation) { state.service(c.at).Asleep = false }); err != nil {
		return true, err
	}
	// Wakes come second, so that a trigger that fires and ends meanwhile is found as one or the other.
	for _, status := range []core.Status{core.Active, core.Paused} {
		needed = needed || mayHaveAny(ctx, c.service, client.ListTriggers(triggers.Filter{Status: status, Text: c.id}))
	}
	for _, status := range []string{wake.Queued, wake.Held} {
		needed = needed || mayHaveAny(ctx, c.service, client.ListWakes(wake.Filter{Status: status, Runtime: c.program.runtime(), Text: c.id}))
	}
	_, err = c.update(func(state *conversation) {
		s := state.service(c.at)
		s.Asleep = s.Asleep || needed
		needed = s.Asleep
	})
	return needed, errors.Join(err, ctx.Err())
}

// mayHaveAny is true also of a list that cannot be read.
func mayHaveAny[T any](ctx context.Context, s client.Sender, list client.List[T]) bool {
	for range list.All(ctx, s, 1) {
		return true
	}
	return false
}
