package acceptance

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// privateRuntime has three owners aim at one target, whose runtime one of them has put.
func (p Platform) privateRuntime(t *testing.T) {
	s := p.start(t)
	alice, bob, operator := s.Tenant("acme", "alice"), s.Tenant("acme", "bob"), s.With("Rouse-Scope", "acme")
	hers := alice.Agent("agent")
	for name, owner := range map[string]service.Client{"alice": alice, "bob": bob, "operator": operator} {
		owner.CreateTrigger(`{"events": [{"event": "` + name + `"}], ` + toAgent + `}`)
	}
	send := func(name, id string) {
		bob.Emit(fmt.Sprintf(`{"name": %q, "eventId": %q}`, name, id))
		s.Advance(time.Second)
	}
	send("bob", "b1")
	send("operator", "o1")
	send("alice", "a1")
	send("bob", "b2")
	WantWoken(t, hers, "a1")

	alice.Post("/v1/wakes/claim", nil).Want(http.StatusNoContent)
	claim := bob.Post("/v1/wakes/claim", `{"runtime": "agent"}`).Want(http.StatusOK)
	if got := claim.Get("envelope.evidence.0.eventId").Str; got != "b1" {
		t.Errorf("the other owner's claim got the wake for %q", got)
	}
	// This wake waits for the claim, which holds the target. On the real clock, a Settle would outlast the claim's lease.
	bob.Emit(`{"name": "alice", "eventId": "a2"}`)
	s.Skip(3 * time.Second)
	bob.Post("/v1/wakes/"+claim.Get("wakeId").Str+"/ack", map[string]string{"leaseToken": claim.Get("leaseToken").Str}).Want(http.StatusOK)
	s.Advance(time.Minute)
	WantWoken(t, hers, "a1", "a2")

	alice.Delete("/v1/runtimes/agent").Want(http.StatusNoContent)
	shared := operator.Agent("agent")
	s.Settle()
	WantWoken(t, shared, "o1", "b2")
	namesake := s.Tenant("acme", operator.Get("/v1/status").Get("owner").Str)
	namesake.Put("/v1/runtimes/agent", map[string]string{"url": hers.URL}).Refused(http.StatusForbidden)
}

func (p Platform) limitedTokens(t *testing.T) {
	s := p.start(t)
	create := func(settings string) service.Client {
		return s.As(s.Post("/v1/tokens", `{"scope": "acme", "owner": "ci", `+settings+`}`).Want(http.StatusCreated).Get("token").Str)
	}
	sender, scraper := create(`"only": "events", "expiresInMs": 60000`), create(`"only": "metrics"`)
	sender.Emit(`{"name": "a"}`)
	scraper.Post("/v1/events", `{"name": "a"}`).Refused(http.StatusForbidden, "limited to")
	sender.Get("/metrics").Refused(http.StatusForbidden, "limited to")
	s.As("").Get("/metrics").Refused(http.StatusUnauthorized)
	for _, limited := range []service.Client{sender, scraper} {
		limited.Get("/v1/events").Refused(http.StatusForbidden, "limited to")
		limited.Post("/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`).Refused(http.StatusForbidden, "limited to")
	}
	s.Advance(time.Minute)
	sender.Post("/v1/events", `{"name": "a"}`).Refused(http.StatusUnauthorized, "expired")
	if logged := len(s.With("Rouse-Scope", "acme").Items("/v1/events")); logged != 1 {
		t.Errorf("the log has %d events", logged)
	}
}

func (p Platform) racingCreations(t *testing.T) {
	const quota = 5
	s := p.start(t)
	s.Put("/v1/quota", fmt.Sprintf(`{"triggers": %d}`, quota)).Want(http.StatusOK)
	s.Advance(10 * time.Second)
	race := func(prefix string) (created []string) {
		answers := make([]service.Response, p.size(40, 8))
		var creators sync.WaitGroup
		for i := range answers {
			creators.Go(func() {
				answers[i] = s.Post("/v1/triggers", fmt.Sprintf(`{"triggerId": "%s%d", "conditionOnly": true, "events": [{"event": "a"}]}`, prefix, i))
			})
		}
		creators.Wait()
		for _, answer := range answers {
			if answer.Status == http.StatusCreated {
				created = append(created, answer.Get("triggerId").Str)
			} else {
				answer.Refused(http.StatusTooManyRequests, "quota of 5 triggers")
			}
		}
		return created
	}
	s.PauseWork()
	first := race("a")
	if len(first) != quota {
		t.Fatalf("while the lane stood still, %v were created", first)
	}
	s.ResumeWork()
	for _, id := range first[:2] {
		s.Delete("/v1/triggers/" + id).Want(http.StatusOK)
	}
	s.Settle()
	if second := race("b"); len(second) != 2 {
		t.Errorf("after two were deleted, %v were created", second)
	}
}
