package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/template"
	"github.com/rouse/rouse/internal/testing/acceptance"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

const bothHalves = `{"triggerId": "both", "withinMs": 86400000, ` + acceptance.WakeAgent + `, "events": [{"event": "approved"}, {"event": "built"}]}`

// The command line runs on the system's clock, so both services start from that.
func TestAMoveFromALaptopCarriesMatchesAndDeadlines(t *testing.T) {
	start := time.Now().UTC().Truncate(time.Second)
	s, laptop := deploy(t, stack.Options{Start: start}), service.Start(t, service.At(start.Add(-time.Hour)))
	agent, hook, bot := laptop.Agent("agent"), laptop.Source("hub", "standard-webhooks"), laptop.Tenant("default", "bot")
	laptop.CreateTrigger(bothHalves)
	laptop.CreateTrigger(acceptance.Unfinished(`"forMs": 7200000`))
	log := strings.Repeat("x", 500_000)
	laptop.Emit(`{"name": "approved", "eventId": "approval", "data": {"log": "` + log + `"}}`)
	laptop.Emit(acceptance.Batch(1, 4, func(i int) string { return acceptance.Job("started", i) }))
	laptop.Advance(time.Minute)
	laptop.PauseWork()
	laptop.Emit(acceptance.Job("finished", 1)) // This is accepted, and still in the lane.
	laptop.Stop()

	user := binary.NewUser(t).With(s.Env()...)
	user.OK("export", "laptop.jsonl", "--plaintext-secrets", "--data", laptop.Dir)
	user.OK("import", "laptop.jsonl", "--stack", s.Name).Prints(s.Get("/v1/sources/hub").Get("url").Str)
	user.Run("import", "laptop.jsonl", "--stack", s.Name).Exits(1, s.Name)
	s.Advance(time.Minute)

	s.As(bot.Token).Emit(acceptance.Job("built", 1))
	hook.Via(s.Client).Standard("msg", s.Now(), []byte(acceptance.Job("finished", 2))).Want(http.StatusAccepted)
	s.Emit(acceptance.Job("started", 1)) // The log came along, so this is a duplicate.
	s.Advance(50 * time.Minute)
	s.Pass(start.Add(time.Hour).Sub(s.Now()))
	acceptance.WantWoken(t, agent, "approval built-1")
	equal(t, "the payload is intact", s.Get("/v1/wakes/"+agent.Wakes()[0].ID).Get("evidence.0.data.log").Str == log, true)
	s.Pass(2 * time.Second)
	acceptance.WantWoken(t, agent, "approval built-1", "started-3")
	s.Advance(3 * time.Hour)
	acceptance.WantWoken(t, agent, "approval built-1", "started-3")
}

// The deployment is busy: it has a dead letter, and takes events while it is exported.
func TestAMoveBackToALaptopCarriesThemToo(t *testing.T) {
	start := time.Now().UTC().Truncate(time.Second)
	s := deploy(t, stack.Options{Start: start.Add(-time.Hour), Edit: func(blueprint *template.Template) {
		for _, id := range blueprint.OfType("AWS::SQS::Queue") {
			if redrive, ok := blueprint.Resources[id].Properties["RedrivePolicy"].(map[string]any); ok && strings.Contains(id, "LaneQueue") {
				redrive["maxReceiveCount"] = 2
			}
		}
	}})
	agent := s.Agent("agent")
	s.CreateTrigger(bothHalves)
	s.CreateTrigger(acceptance.Unfinished(`"forMs": 1800000`))
	s.Emit(acceptance.Job("started", 1))
	s.PauseWork()
	s.Emit(acceptance.Job("approved", 1))
	s.Limit(stack.Limits{Concurrency: -1})
	s.ResumeWork()
	s.Advance(4 * time.Minute)
	s.Advance(4 * time.Minute)
	equal(t, "the dead letters", s.Queued("ROUSE_LANE_DLQ"), 1)
	s.Limit(stack.Limits{})
	s.Advance(longestOutage)
	hook := s.Source("jobs", "standard-webhooks")

	user := binary.NewUser(t).With(s.Env()...)
	export, sent := user.Start("export", "aws.jsonl", "--plaintext-secrets", "--stack", s.Name), 0
	for ticks := time.Tick(time.Second); export.Running(); <-ticks {
		sent++
		hook.Standard(strconv.Itoa(sent), s.Now(), []byte(`{"name": "noise"}`)).Want(http.StatusAccepted)
	}
	export.Wait().Exits(0)
	s.Settle()
	equal(t, "the events that the deployment has logged", len(s.Items("/v1/events")), sent+2)
	user.OK("import", "aws.jsonl", "--data", "back")
	user.Serve("--data", "back")
	binary.Eventually(t, "the overdue deadline fires", func() bool { return len(agent.Deliveries()) > 0 })
	user.OK("emit", "built", "--id", "built-1")
	binary.Eventually(t, "the match is completed", func() bool { return len(agent.Deliveries()) > 1 })
	acceptance.WantWoken(t, agent, "started-1", "approved-1 built-1")
}
