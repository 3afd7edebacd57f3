package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/stage/evaluator"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

func (p Platform) signedBytes(t *testing.T) {
	s := p.start(t)
	agent := s.Agent("agent") // It checks every attempt with the stock verifier.
	want := 1
	if !p.skips(t, "retries", aLocalAgent) {
		agent.Respond(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
		want = 3
	}
	s.CreateTrigger(`{"events": [{"event": "github.push"}], "target": {"runtime": "agent", "kind": "task", "id": "<\u001B😀>"}, "continuation": {"instruction": "Go."}}`)
	body := []byte("{ \"z\" :\t\"\\u001B <b> 😀\",\r\n  \"id\":9223372036854775807 ,\"a\":1.50}")
	hook := s.Source("hub", "github")
	signed := hook.SignGitHub("push", "delivery", body)
	for i := range body {
		changed := bytes.Clone(body)
		changed[i] ^= 1
		signed.Post(hook.URL, changed).Want(http.StatusUnauthorized)
	}
	signed.Post(hook.URL, body).Want(http.StatusAccepted)
	s.Advance(time.Minute)
	agent.Respond(nil)
	s.Advance(time.Minute)

	if attempts := agent.Deliveries(); len(attempts) != want || len(agent.Wakes()) != 1 || !bytes.Equal(attempts[0].Body, attempts[want-1].Body) {
		t.Fatalf("%d attempts of %d wakes", len(attempts), len(agent.Wakes()))
	}
	data := s.Get("/v1/wakes/" + agent.Wakes()[0].ID).Get("evidence.0.data")
	if data.Get("id").Raw != "9223372036854775807" || data.Get("z").Str != "\x1b <b> 😀" {
		t.Errorf("the agent is given %s", data.Raw)
	}
}

func (p Platform) badMessage(t *testing.T) {
	s := p.start(t)
	other := s.Tenant("other", "owner")
	agent, otherAgent := s.Agent("agent"), other.Agent("agent")
	s.CreateTrigger(OnPing)
	other.CreateTrigger(OnPing)
	s.PauseWork()
	s.Emit(Job("ping", 1))
	must(t, s.Store("default").Send(t.Context(), lane.Name(), []byte("\xff is no message")))
	s.Emit(Job("ping", 2))
	other.Emit(Job("ping", 3))
	s.ResumeWork()
	s.Settle()
	if !p.skips(t, "between the tries", aSetClock) {
		WantWoken(t, agent, "ping-1")
	}
	WantWoken(t, otherAgent, "ping-3")

	for range evaluator.MaxDeliveries - 1 {
		s.Advance(time.Minute)
	}
	WantWoken(t, agent, "ping-1", "ping-2")
	if parked := s.Items("/v1/parked"); len(parked) != 1 || !strings.Contains(parked[0].Get("excerpt").Str, "is no message") {
		t.Errorf("the operator sees %v", parked)
	}
}

func (p Platform) hangingEndpoint(t *testing.T) {
	p.needs(t, aLocalAgent)
	s := p.start(t)
	agent, stuck := s.Agent("agent"), s.Agent("stuck")
	release := make(chan struct{})
	var givenUp atomic.Int64
	stuck.Respond(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
			givenUp.Add(1)
		}
	})
	stuckTasks := p.size(200, 12)
	for task := range stuckTasks {
		s.CreateTrigger(fmt.Sprintf(`{"events": [{"event": "first"}], "target": {"runtime": "stuck", "kind": "task", "id": "%d"}}`, task))
	}
	s.CreateTrigger(OnPing)
	// This wake is made together with the stuck ones, and may share a batch with them.
	s.CreateTrigger(`{` + WakeAgent + `, "events": [{"event": "first"}]}`)
	s.Emit(`{"name": "first"}`)
	binary.Eventually(t, "the endpoint hangs", func() bool { return len(stuck.Deliveries()) > 0 })
	s.Emit(Job("ping", 1))
	binary.Eventually(t, "the other agent is woken", func() bool { return len(agent.Deliveries()) > 1 })
	if n := givenUp.Load(); n > 0 {
		t.Errorf("the other agent waited until %d stuck attempts had timed out", n)
	}
	close(release)
	s.Advance(time.Minute)
	if n := len(stuck.Wakes()); n != stuckTasks {
		t.Errorf("%d of the stuck wakes came through", n)
	}
}

func (p Platform) silentKeys(t *testing.T) {
	s := p.start(t)
	agent, within := s.Agent("agent"), p.span(time.Hour, 4*time.Minute)
	s.CreateTrigger(`{"triggerId": "orders", ` + WakeAgent + `, "withinMs": ` + millis(within) + `,
		"events": [{"id": "placed", "event": "placed"}, {"id": "paid", "event": "paid"}],
		"pattern": {
			"partitionBy": [{"key": "order", "fields": [{"ref": "placed", "path": "order"}, {"ref": "paid", "path": "order"}]}],
			"root": {"kind": "sequence", "children": [{"kind": "event", "ref": "placed"}, {"kind": "event", "ref": "paid"}]}}}`)
	orders, repeats := p.size(100_000, 200), p.size(10_000, 600)
	for from := 0; from < orders; from += orders / 10 {
		s.Emit(Batch(from, from+orders/10, func(i int) string { return fmt.Sprintf(`{"name": "placed", "data": {"order": %d}}`, i) }))
		s.Settle()
	}
	placed := s.Now()
	s.Advance(p.span(within/2, time.Minute))
	for range 10 {
		s.Emit(Batch(0, repeats/10, func(int) string { return `{"name": "placed", "data": {"order": "busy"}}` }))
		s.Advance(time.Second)
	}
	if n := s.count(t, "partitions"); n != orders+1 {
		t.Fatalf("%d partitions", n)
	}
	// The busy key's runs are merged, so it has reached no limit and lost nothing.
	if got := s.Get("/v1/triggers/orders"); got.Get("notices.#").Int() != 0 {
		t.Errorf("it has the notices %s", got.Get("notices").Raw)
	}

	s.advanceTo(placed.Add(within + p.span(70*time.Second, 10*time.Second)))
	timers, err := trigger.PeekTimers(t.Context(), s.Store("default"), orders)
	must(t, err)
	if partitions := s.count(t, "partitions"); partitions != 1 || len(timers) != 1 {
		t.Errorf("%d partitions and %d timers are left", partitions, len(timers))
	}
	s.Emit(`[{"name": "paid", "data": {"order": 7}}, {"name": "paid", "data": {"order": "busy"}}]`)
	s.Settle()
	if n := len(agent.Deliveries()); n != 1 {
		t.Errorf("%d wakes", n)
	}
}

// count returns how many records a collection of the operator's scope has.
func (s Service) count(t *testing.T, collection string) int {
	t.Helper()
	records, err := s.Store("default").Range(t.Context(), backend.Range{Collection: collection, Limit: 1 << 20})
	must(t, err)
	return len(records)
}
