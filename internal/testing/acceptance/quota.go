package acceptance

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func (p Platform) floods(t *testing.T) {
	p.needs(t, aSetClock)
	s := p.start(t)
	noisy, quiet := s.Tenant("noisy", "bot"), s.Tenant("quiet", "bot")
	agent := quiet.Agent("agent")
	quiet.CreateTrigger(`{"events": [{"event": "ping"}], ` + toAgent + `}`)
	noisy.Put("/v1/quota", `{}`).Refused(http.StatusForbidden, "operator")
	s.With("Rouse-Scope", "noisy").Put("/v1/quota", `{"eventsPerSecond": 5, "requestsPerSecond": 3, "triggers": 2}`).Want(http.StatusOK)
	s.Advance(10 * time.Second)

	// flood returns how many were accepted before a refusal, and waits for as long as that says.
	flood := func(send func() service.Response, phrase string) (accepted int) {
		t.Helper()
		for ; accepted < 100; accepted++ {
			if r := send(); r.Status >= http.StatusBadRequest {
				seconds, err := strconv.Atoi(r.Refused(http.StatusTooManyRequests, phrase).Header.Get("Retry-After"))
				must(t, err)
				quiet.Emit(`{"name": "ping"}`)
				s.Advance(time.Duration(seconds) * time.Second)
				break
			}
		}
		return accepted
	}
	ten := Batch(0, 10, func(int) string { return `{"name": "noise"}` })
	for range 2 {
		if n := flood(func() service.Response { return noisy.Post("/v1/events", ten) }, "5 events a second"); n != 5 {
			t.Errorf("%d batches of ten were accepted in ten seconds", n)
		}
	}
	// Each process may let one too many pass.
	if n := flood(func() service.Response { return noisy.Get("/v1/triggers") }, "3 requests a second"); n < 30 || n > 33 {
		t.Errorf("%d requests were answered in ten seconds", n)
	}
	id := 0
	create := func() service.Response {
		s.Settle()
		id++
		return noisy.Post("/v1/triggers", fmt.Sprintf(`{"triggerId": "t%d", "conditionOnly": true, "events": [{"event": "end%[1]d"}], "lifecycle": {"oneShot": true}}`, id))
	}
	if n := flood(create, "quota of 2 triggers"); n != 2 {
		t.Errorf("%d triggers were created", n)
	}
	noisy.Post("/v1/triggers/t1/pause", nil).Want(http.StatusOK)
	noisy.Emit(`{"name": "end2"}`)
	if n := flood(create, "quota of 2 triggers"); n != 1 {
		t.Errorf("after one had ended, %d triggers were created", n)
	}
	if logged := len(noisy.Items("/v1/events?name=noise&limit=1000")); logged != 100 || len(agent.Wakes()) != 5 {
		t.Errorf("the log has %d of the flood's events, and the other scope had %d wakes", logged, len(agent.Wakes()))
	}
}
