// Package doctor checks a service from the outside, by taking a throwaway trigger through every stage.
package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/internal/service/probe"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/client"
)

const pollInterval = 250 * time.Millisecond

// The statuses of a step.
const (
	OK      = "ok"
	Failed  = "failed"
	Skipped = "skipped"
)

// Step says how one part of the check went.
type Step struct {
	Name       string `json:"name"`
	Status     string `json:"status"`
	DurationMs int64  `json:"durationMs"`
	Detail     string `json:"detail,omitzero"`
	// Advice says what to look at after a failure.
	Advice string `json:"advice,omitzero"`
}

// Doctor checks one service.
type Doctor struct {
	Client client.Client
	// Trouble, if set, says why the client lacks an address or a token. It fails the step that needs that.
	Trouble error
	// Remote has the advice speak of a deployment in place of a local process.
	Remote bool
	// Timeout limits each step.
	Timeout time.Duration
	// Quick skips the steps that wait for a minute to come round.
	Quick bool
	// Progress is told of each step as it ends.
	Progress func(Step)
}

// check is one run, with what it has done so far.
type check struct {
	Doctor
	// name is that of the trigger and its runtime, and starts those of its events.
	name string
	// started is by the service's clock.
	started time.Time
	wakeID  string
	lease   string
	probe   probe.Probe
	// limit is that of the step under way.
	limit time.Duration
	// These are set before the request, which may take effect even if it fails.
	created, armed, addressed bool
}

type step struct {
	name string
	run  func(context.Context) (detail string, _ error)
	// onAWS is what to look at in a deployment.
	onAWS string
	// extra is added to the timeout.
	extra time.Duration
}

// Run takes the steps until one fails, and then cleans up, even if ctx has ended. Steps that are not reached are skipped.
func (d Doctor) Run(ctx context.Context) (steps []Step) {
	c := &check{Doctor: d, name: wake.DoctorPrefix + strings.ToLower(rand.Text()[:10])}
	note := func(s Step) {
		steps = append(steps, s)
		d.Progress(s)
	}
	failed := false
	for _, s := range c.steps() {
		outcome := Step{Name: s.name, Status: Skipped}
		if !failed {
			outcome = c.take(ctx, s)
		}
		failed = failed || outcome.Status == Failed
		note(outcome)
	}
	if !failed {
		for _, s := range slices.Concat(c.subscriptionSteps(), c.periodicSteps()) {
			note(c.take(ctx, s))
		}
		if s, applies := c.consoleStep(ctx); applies {
			note(c.take(ctx, s))
		}
	}
	last := c.take(context.WithoutCancel(ctx), step{name: "clean-up", run: c.cleanUp})
	if last.Status == Failed {
		last.Advice = c.byHand()
	}
	note(last)
	return steps
}

// skip is the error of a step that does not apply to this service.
type skip string

func (s skip) Error() string { return string(s) }

// advised is a failure that knows better than its step what to look at.
type advised struct {
	error
	onAWS string
}

func (c *check) take(ctx context.Context, s step) Step {
	start := time.Now()
	c.limit = c.Timeout + s.extra
	limited, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	detail, err := s.run(limited)
	outcome := Step{Name: s.name, Status: OK, DurationMs: time.Since(start).Milliseconds(), Detail: detail}
	if better, ok := errors.AsType[advised](err); ok {
		s.onAWS = better.onAWS
	}
	_, skipped := errors.AsType[skip](err)
	switch {
	case err == nil:
	case skipped:
		outcome.Status, outcome.Detail = Skipped, err.Error()
	case ctx.Err() != nil:
		outcome.Status, outcome.Detail = Failed, "it was interrupted"
	case c.Remote:
		outcome.Status, outcome.Detail, outcome.Advice = Failed, err.Error(), s.onAWS
	default:
		outcome.Status, outcome.Detail, outcome.Advice = Failed, err.Error(), `Check that "rouse serve" is running, and read its log.`
	}
	return outcome
}

// await asks until done says so, through passing failures. If time runs out, the error says what is missing.
func (c *check) await(ctx context.Context, missing string, done func() (bool, error)) error {
	var last error
	for {
		ok, err := done()
		switch {
		case err == nil && ok:
			return nil
		case ctx.Err() != nil:
		case err != nil && !client.Passing(err):
			return err
		default:
			last = err
		}
		if !client.Sleep(ctx, pollInterval) {
			break
		}
	}
	if last != nil {
		return fmt.Errorf("%s within %s: %w", missing, c.limit, last)
	}
	return fmt.Errorf("%s within %s", missing, c.limit)
}
