package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/apitypes"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	silence = 2 * time.Second
	// lifetime ends the trigger of a doctor that is killed.
	lifetime = time.Hour
)

// The second event is sent only once the first has been evaluated. So an
// evaluator that is down makes no wake when it is back, with no one left to take it.
const plan = `{
	"triggerId": "%[1]s",
	"description": "A throwaway trigger of rouse doctor.",
	"events": [{"id": "first", "event": "%[1]s.first"}, {"id": "second", "event": "%[1]s.second"}, {"id": "never", "event": "%[1]s.never"}],
	"eventTime": {"allowedLatenessMs": 0},
	"pattern": {"root": {
		"kind": "absence", "id": "silence", "ref": "never", "afterRef": "second", "forMs": %[2]d,
		"child": {"kind": "sequence", "children": [{"kind": "event", "ref": "first"}, {"kind": "event", "ref": "second"}]}
	}},
	"lifecycle": {"oneShot": true, "expiresAt": %[3]q},
	"target": {"runtime": "%[1]s", "kind": "task", "id": "check"}
}`

const (
	atReceiver  = "On AWS, read the log of the function receiver, which sends events to the lane queue."
	atEvaluator = `On AWS, look at the age of the lane queue's oldest message, its event source mapping, and the log of the function evaluator. "rouse parked list" shows what that has set aside.`
	atTable     = "On AWS, read the log of the function api, and look for throttling of the table."
)

func (c *check) steps() []step {
	return []step{
		{name: "reach", run: c.reach, onAWS: "Check the address and your network. On AWS, the address is the stack's output Url; if it answers with an error, read the log of the function api, which must reach the table."},
		{name: "sign-in", run: c.signIn, onAWS: `Run "rouse login", or check ROUSE_TOKEN. On AWS, check your groups in the user pool; after a 503, read the log of the function api.`},
		{name: "create", run: c.create, onAWS: "On AWS, read the log of the function api, which writes to the table and sends to the lane and deadline queues."},
		{name: "event", run: c.event, onAWS: atReceiver},
		{name: "evaluation", run: c.evaluation, onAWS: atEvaluator},
		{name: "deadline", run: c.deadline, onAWS: "On AWS, look at the deadline queue, its event source mapping, and the log of the function deadline."},
		{name: "wake", run: c.wake, onAWS: "On AWS, read the logs of the functions evaluator, which stores a wake, and api, which reads it from the table and the bucket."},
		{name: "claim", run: c.claim, onAWS: atTable},
		{name: "webhook", run: c.webhook, onAWS: "On AWS, look at the waker queue, its event source mapping, and the log of the function waker, which must use the key and reach this address."},
		{name: "subscriber", run: c.subscriber, onAWS: "On AWS, look at the subscriber queue, its event source mapping, and the log of the function subscriber."},
	}
}

func (c *check) reach(ctx context.Context) (string, error) {
	if c.Client.URL == "" {
		return "", c.Trouble
	}
	_, err := client.GetReadiness().Do(ctx, client.Client{URL: c.Client.Origin()})
	return c.Client.URL + " answers, and can read its store", err
}

func (c *check) signIn(ctx context.Context) (string, error) {
	if c.Trouble != nil {
		return "", c.Trouble
	}
	status, err := client.GetStatus().Do(ctx, c.Client)
	c.started = status.Time
	return fmt.Sprintf("you are %s in scope %s", status.Owner, status.Scope), err
}

func (c *check) create(ctx context.Context) (string, error) {
	c.created = true
	text := fmt.Appendf(nil, plan, c.name, silence.Milliseconds(), c.started.Add(lifetime).Format(time.RFC3339))
	_, err := client.CreateTrigger(text).Do(ctx, c.Client)
	return "the trigger " + c.name + " was stored", err
}

func (c *check) emit(ctx context.Context, which string) error {
	name := c.name + "." + which
	_, err := client.PostEvents(kv.Marshal(map[string]string{"name": name, "eventId": name})).Do(ctx, c.Client)
	return err
}

func (c *check) event(ctx context.Context) (string, error) {
	return "an event was accepted", c.emit(ctx, "first")
}

func (c *check) awaitTrigger(ctx context.Context, missing string, holds func(triggers.Detail) bool) error {
	return c.await(ctx, missing, func() (bool, error) {
		t, err := client.GetTrigger(c.name).Do(ctx, c.Client)
		return holds(t), err
	})
}

func (c *check) evaluation(ctx context.Context) (string, error) {
	return "the event began a match", c.awaitTrigger(ctx, "the event was not evaluated", func(t triggers.Detail) bool {
		return len(t.WaitingFor.Matches) > 0
	})
}

func (c *check) deadline(ctx context.Context) (string, error) {
	c.armed = true
	if err := c.emit(ctx, "second"); err != nil {
		return "", advised{fmt.Errorf("send the event that sets it: %w", err), atReceiver}
	}
	err := c.awaitTrigger(ctx, "the event that sets it was not evaluated", func(t triggers.Detail) bool {
		return t.Firings > 0 || slices.ContainsFunc(t.WaitingFor.Matches, func(m triggers.Match) bool { return !m.FiresAt.IsZero() })
	})
	if err != nil {
		return "", advised{err, atEvaluator}
	}
	var held *triggers.Suspension
	err = c.awaitTrigger(ctx, fmt.Sprintf("a deadline of %s did not fire", silence), func(t triggers.Detail) bool {
		held = cmp.Or(t.Suspension, held)
		return t.Firings > 0
	})
	if err != nil && held != nil && held.Reason == trigger.WaitingForSource {
		return "", advised{fmt.Errorf("%w, because %s", err, held.Detail), "Deadlines wait for up to 5 minutes after a refused webhook or a parked message. Try again then."}
	}
	return fmt.Sprintf("the trigger fired after %s of silence", silence), err
}

func (c *check) firings(ctx context.Context) ([]triggers.Firing, error) {
	page, err := client.ListFirings(c.name).Page("", 0).Do(ctx, c.Client)
	return page.Items, err
}

func (c *check) envelope(ctx context.Context) (wake.Envelope, error) {
	return client.GetWake(c.wakeID).Do(ctx, c.Client)
}

func (c *check) wake(ctx context.Context) (string, error) {
	firings, err := c.firings(ctx)
	if err != nil {
		return "", err
	}
	if len(firings) != 1 {
		return "", fmt.Errorf("the trigger lists %d firings, not one", len(firings))
	}
	c.wakeID = firings[0].WakeID
	envelope, err := c.envelope(ctx)
	if err != nil {
		return "", err
	}
	var ids []string
	for _, e := range envelope.Evidence {
		ids = append(ids, e.ID)
	}
	if !slices.Equal(ids, []string{c.name + ".first", c.name + ".second"}) {
		return "", fmt.Errorf("the evidence of %s is %q, not the two events that were sent", c.wakeID, ids)
	}
	return c.wakeID + " has both events as its evidence", nil
}

// acknowledge claims the wake and marks it delivered. It reports false if the wake cannot be claimed just now.
func (c *check) acknowledge(ctx context.Context) (bool, error) {
	if c.lease == "" {
		claim, err := client.ClaimWake(wake.ClaimRequest{Runtime: c.name}).Do(ctx, c.Client)
		c.lease = claim.Token
		if c.lease == "" {
			return false, err
		}
	}
	settled, err := client.AckWake(c.wakeID, wake.AckRequest{Token: c.lease}).Do(ctx, c.Client)
	if err == nil {
		c.lease = ""
	}
	return settled.Status == wake.Delivered, err
}

func (c *check) claim(ctx context.Context) (string, error) {
	return "the wake was claimed and acknowledged", c.await(ctx, "the wake could not be claimed and acknowledged", func() (bool, error) {
		return c.acknowledge(ctx)
	})
}

// webhook has the same wake posted to the service itself, the one address that is at hand.
func (c *check) webhook(ctx context.Context) (string, error) {
	const private = skip("the service may not post to its own address, which is not public")
	c.addressed = true
	settings := endpoint.Settings{URL: c.Client.Origin() + apitypes.DiscardPath, Secret: endpoint.NewSecret()}
	_, err := client.PutRuntime(c.name, settings).Do(ctx, c.Client)
	if err == nil {
		_, err = client.RedeliverWake(c.wakeID).Do(ctx, c.Client)
	}
	if err == nil {
		err = c.await(ctx, "the wake was not posted", func() (bool, error) { return c.posted(ctx) })
	}
	if err != nil && strings.Contains(err.Error(), egress.ErrRefused.Error()) {
		return "", private
	}
	return "the wake was signed and posted to " + settings.URL, err
}

func (c *check) posted(ctx context.Context) (bool, error) {
	envelope, err := c.envelope(ctx)
	i := slices.IndexFunc(envelope.Attempts, func(a wake.Attempt) bool { return a.Via == wake.ViaWebhook })
	if i >= 0 && envelope.Attempts[i].Error != "" {
		return false, errors.New("the post failed: " + envelope.Attempts[i].Error)
	}
	return i >= 0, err
}
