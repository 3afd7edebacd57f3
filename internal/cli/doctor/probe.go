package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/internal/service/probe"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/transport/client"
)

// periodicWait is added to the timeout of a step that waits for Scheduler, which is precise only to a minute.
const periodicWait = 2 * time.Minute

// subscriber also starts the jobs of the periodic steps, so that those wait side by side.
func (c *check) subscriber(ctx context.Context) (_ string, err error) {
	c.probe, err = client.StartProbe().Do(ctx, c.Client)
	if client.Status(err) == http.StatusNotFound {
		return "", skip("the service is too old to be probed")
	}
	if err != nil {
		return "", advised{fmt.Errorf("start the probe: %w", err), "On AWS, read the log of the function api, which sends to the subscriber queue and creates schedules."}
	}
	return "a job ran in the stage that polls sources", c.awaitProbe(ctx, probe.Subscriber, "the job did not run")
}

// subscriptionSteps returns one for each of the scope's subscriptions, whose queues the probe has counted.
func (c *check) subscriptionSteps() (steps []step) {
	const onAWS = `Until Rouse can see a subscription's queue and its dead-letter queue empty, each deadline that it could affect fires 5 minutes late. ` +
		"The function deadline counts them, and must have the right to."
	for _, name := range c.probe.Paths {
		if strings.HasPrefix(name, source.InletPrefix) {
			steps = append(steps, step{name: name, onAWS: onAWS, run: func(ctx context.Context) (string, error) {
				return "its queue can be counted, and has no dead letters", c.checkSubscription(ctx, name)
			}})
		}
	}
	return steps
}

func (c *check) checkSubscription(ctx context.Context, name string) error {
	if err := c.awaitProbe(ctx, name, "its queue was not counted"); err != nil {
		return err
	}
	s, err := client.GetSource(name).Do(ctx, c.Client)
	if err == nil && s.Health != nil && s.Health.Status == source.Failing {
		return errors.New(s.Health.LastError)
	}
	return err
}

// periodicSteps returns those that the service has started a job for.
func (c *check) periodicSteps() []step {
	periodic := func(path, detail, missing, onAWS string) step {
		return step{name: path, onAWS: onAWS, extra: periodicWait, run: func(ctx context.Context) (string, error) {
			if c.Quick {
				return "", skip("it takes a minute or two")
			}
			return detail, c.awaitProbe(ctx, path, missing)
		}}
	}
	return slices.DeleteFunc([]step{
		periodic("sweep", "the sweep found a job that had no message", "the sweep did not send a job again",
			"Check that the schedule …Sweep… is enabled, and read the log of the function deadline. Until it runs, a job whose message is lost does not run."),
		periodic("schedule", "a one-time schedule queued a job", "a one-time schedule did not queue its job",
			"Look at the schedule group, Scheduler's role, and the queue …JobDeadLetters…. Until it works, waits of over 15 minutes rely on the sweep, and end late."),
	}, func(s step) bool { return !slices.Contains(c.probe.Paths, s.name) })
}

func (c *check) awaitProbe(ctx context.Context, path, missing string) error {
	return c.await(ctx, missing, func() (bool, error) {
		p, err := client.GetProbe(c.probe.ID).Do(ctx, c.Client)
		return slices.Contains(p.Arrived, path), err
	})
}
