// Package watch takes wakes from a service by asking for them, for agents that
// have no address. It keeps nothing: the service knows what has been acknowledged.
package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rouse/rouse/backend/backoff"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	firstPause   = 200 * time.Millisecond
	longestPause = 2 * time.Second
	// signInInterval is how soon a watcher notices that its user has signed out.
	signInInterval = 500 * time.Millisecond
	// firstContact lets a watcher start together with its service, and still fails on a wrong address.
	firstContact = 5 * time.Second
)

// Watcher waits for wakes, through any outage of a service that has once answered.
type Watcher struct {
	// Connect is asked before each request, since a restart can move a local service.
	Connect func() (client.Client, error)
	// Runtime, Trigger, Target and TargetKind say which wakes are wanted, as in a wake.ClaimRequest. Each may be empty.
	Runtime, Trigger, Target, TargetKind string
	// Count, unless zero, is after how many wakes to stop.
	Count uint
	// Concurrency is how many wakes Claim may have in hand at once. Zero means one.
	Concurrency uint
	// Notef tells the user what is going on.
	Notef func(format string, args ...any)

	contacted, waiting atomic.Bool
}

func (w *Watcher) wants(handled uint) bool { return w.Count == 0 || handled < w.Count }

func (w *Watcher) request() wake.ClaimRequest {
	return wake.ClaimRequest{Runtime: w.Runtime, TriggerID: w.Trigger, Target: w.Target, TargetKind: w.TargetKind}
}

// Do implements client.Sender. It sends a request until the service gives a lasting answer, or ctx ends.
func (w *Watcher) Do(ctx context.Context, r client.Request) (json.RawMessage, error) {
	start := time.Now()
	for failures := 1; ; failures++ {
		answer, passing, err := w.try(ctx, r)
		switch {
		case !passing:
			w.contacted.Store(true)
			if w.waiting.Swap(false) {
				w.Notef("The service is back.")
			}
			return answer, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !w.contacted.Load():
			if time.Since(start) > firstContact {
				return nil, err
			}
		case !w.waiting.Swap(true):
			w.Notef("Waiting for the service: %v", err)
		}
		pause := backoff.Policy{First: firstPause, Max: longestPause}.Pause(failures)
		if err := backoff.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func (w *Watcher) try(ctx context.Context, r client.Request) (answer json.RawMessage, passing bool, err error) {
	c, err := w.Connect()
	if err != nil {
		return nil, true, err
	}
	answer, err = whileSignedIn(ctx, c, r)
	if client.Status(err) == http.StatusUnauthorized {
		// A local service that has just restarted has a new key.
		current, _ := w.Connect()
		return nil, current != c, err
	}
	// A tunnel whose far end is down answers by itself, with any status.
	return answer, client.Passing(err) || w.contacted.Load() && errors.Is(err, client.ErrNotRouse), err
}

// whileSignedIn sends a request, and gives it up if the user's sign-in ends while the service holds it.
func whileSignedIn(ctx context.Context, c client.Client, r client.Request) (json.RawMessage, error) {
	if c.Session == nil {
		return c.Try(ctx, r)
	}
	asking, cancel := context.WithCancel(ctx)
	var signedOut error
	var checker sync.WaitGroup
	checker.Go(func() {
		defer cancel()
		for client.Sleep(asking, signInInterval) {
			if _, err := c.Session.Token(asking, ""); err != nil && !client.Passing(err) {
				signedOut = err
				return
			}
		}
	})
	answer, err := c.Try(asking, r)
	cancel()
	checker.Wait()
	if err != nil {
		return nil, cmp.Or(signedOut, err)
	}
	return answer, nil
}

// unlessStopped drops the error that the end of ctx has caused.
func unlessStopped(ctx context.Context, step string, err error) error {
	if err == nil || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return fmt.Errorf("%s: %w", step, err)
}
