//go:build unix

package e2e

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/standin"
	"github.com/rouse/rouse/internal/testing/acceptance"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

func TestAnAbsenceWaitsUntilASubscriptionsQueueIsDrained(t *testing.T) {
	s := deploy(t, withServices)
	shop := s.Tenant("shop", "bob")
	agent := shop.Agent("agent")
	shop.CreateTrigger(acceptance.Unfinished(`"forMs": 60000`))
	s.SendMessage("orders", acceptance.Batch(0, 2, func(i int) string { return acceptance.Job("started", i) }))
	s.Advance(50 * time.Second)

	var failing atomic.Bool
	s.Intercept(func(c *stack.Call) standin.Reply {
		if failing.Load() && c.Function == "receiver" && c.Operation == "SendMessage" {
			c.Invocation.Kill() // A refusal would be an outage, for which deadlines wait anyway.
			return standin.Reply{}
		}
		return c.Forward()
	})
	failing.Store(true)
	s.SendMessage("orders", acceptance.Job("finished", 0))
	for range 4 {
		s.Advance(time.Minute)
	}
	acceptance.WantWoken(t, agent)
	failing.Store(false)
	s.Advance(40 * time.Second)
	s.Advance(10 * time.Second)
	acceptance.WantWoken(t, agent, "started-1")
	equal(t, "the gaps", len(shop.Get("/v1/wakes/"+agent.Wakes()[0].ID).Get("match.gaps").Array()), 0)

	user := binary.NewUser(t).With("ROUSE_URL="+s.URL, "ROUSE_TOKEN="+shop.Token)
	user.OK("source", "list").Prints("aws:orders", "healthy", "arn:aws:sqs:us-east-1:123456789012:orders")
}

func TestDoctorChecksTheSubscriptionsOfItsScope(t *testing.T) {
	s := deploy(t, stack.Options{Template: withServices.Template, RealTime: true})
	member := func(scope string) binary.User {
		return binary.NewUser(t).With("ROUSE_URL="+s.URL, "ROUSE_TOKEN="+s.Tenant(scope, "bob").Token)
	}
	wantPrinted(t, member("acme").OK("doctor", "--json"), `steps.#(name%"aws:*")#.[name,status]|@ugly`, `[["aws:bus","ok"],["aws:alerts","ok"]]`)

	// The queue gets a dead-letter queue that the stage's settings do not name.
	const deadLetters = "arn:aws:sqs:us-east-1:123456789012:lost-orders"
	s.Intercept(func(c *stack.Call) standin.Reply {
		if c.Operation != "GetQueueAttributes" || !strings.HasSuffix(c.Get("QueueUrl").Str, "/orders") {
			return c.Forward()
		}
		const count = "ApproximateNumberOfMessages"
		return standin.Answer(map[string]any{"Attributes": map[string]string{
			count: "0", count + "NotVisible": "0", count + "Delayed": "0", "RedrivePolicy": `{"deadLetterTargetArn": "` + deadLetters + `"}`,
		}})
	})
	user := member("shop")
	user.Run("doctor").Exits(1, "the step aws:orders failed", "5 minutes late").Prints("deadLetterQueueArn to " + deadLetters)
	user.OK("source", "list").Prints("failing")
	equal(t, "the calls that the role refused", len(s.Faults()), 1)
}
