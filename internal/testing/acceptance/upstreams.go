package acceptance

import (
	"net/http"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/eventserver"
)

// attach starts an MCP server whose event "finished" comes in one way, and makes it the source "ci".
func attach(t *testing.T, s Service, mode string) *eventserver.Server {
	t.Helper()
	ci := eventserver.Start(t, s.Now, eventserver.Settings{Types: []string{eventserver.Type("finished", mode)}, NextPollMs: 1_800_000})
	s.Put("/v1/sources/ci", map[string]string{"kind": "mcp", "url": ci.URL}).Want(http.StatusOK)
	s.Settle()
	return ci
}

func (p Platform) absenceOverMCP(t *testing.T) {
	p.needs(t, aLocalServer)
	for _, mode := range []string{"poll", "webhook"} {
		t.Run(mode, func(t *testing.T) {
			s := p.start(t)
			agent, ci := s.Agent("agent"), attach(t, s, mode)
			id := s.CreateTrigger(Unfinished(`"forMs": 300000`))
			pass := func(minutes int) {
				for range minutes {
					s.Advance(time.Minute)
				}
			}
			s.Emit(Batch(1, 3, func(i int) string { return Job("started", i) }))
			pass(4)
			ci.Emit("finished", "f1", `{"job": 1}`)
			ci.Emit("finished", "broken", `{"job": 2, "team": 7}`)
			s.Restart()
			pass(8)
			WantWoken(t, agent, "started-2")

			s.Emit(Job("started", 3))
			ci.Change(func(c *eventserver.Settings) { c.Down = true })
			pass(9)
			WantWoken(t, agent, "started-2")
			pass(3)
			WantWoken(t, agent, "started-2", "started-3")
			for i, reason := range []string{"event_rejected", "source_behind"} {
				gaps := s.Get("/v1/wakes/" + agent.Wakes()[i].ID).Get("match.gaps")
				if gaps.Get(`#(reason=="`+reason+`").serverId`).Str != "ci" {
					t.Errorf("wake %d lists %s, want %s", i, gaps, reason)
				}
			}
			if health := s.Get("/v1/sources/ci").Get("health"); health.Get("status").Str != "failing" || health.Get("rejectedEvents").Int() != 1 {
				t.Errorf("the source's health is %s", health)
			}

			ci.Change(func(c *eventserver.Settings) { c.Down = false })
			s.Delete("/v1/triggers/" + id).Want(http.StatusOK)
			s.Settle()
			if len(ci.Hooks()) != 0 || len(s.Items("/v1/sources/ci/subscriptions")) != 0 {
				t.Error("the subscription has outlived its trigger")
			}
		})
	}
}
