package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/listener"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// subscribers has each kind of subscription to Rouse's own events, through a restart, a retry and a loss of access.
func (p Platform) subscribers(t *testing.T) {
	p.needs(t, aLocalServer)
	s := p.start(t)
	var allowed atomic.Bool
	allowed.Store(true)
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"allow":%t}`, allowed.Load()) }))
	defer app.Close()
	s.Put("/v1/event-types/order.paid", listener.Params{"authorization": listener.Params{"url": app.URL, "secret": service.Secret}}).Want(http.StatusOK)

	ann := s.Tenant("default", "ann")
	client, woken := listener.Client{T: t, HTTP: ann}, ann.Agent("agent")
	firings, orders := listener.NewReceiver(t), listener.NewReceiver(t)
	client.Subscribe("trigger.fired", firings).OK()
	client.Subscribe("order.paid", orders).OK()
	poller := client.Poller("trigger.fired", nil)
	client.Tool("subscribe_events", listener.Params{"event": "order.paid", "target": listener.Params{"runtime": "agent", "kind": "task", "id": "1"}})
	ann.CreateTrigger(`{"triggerId":"watch","description":"An order is paid.","conditionOnly":true,"events":[{"event":"order.paid"}]}`)

	orders.Answer(http.StatusServiceUnavailable)
	// The first is too large for a record.
	s.Emit(`[{"eventId":"o1","name":"order.paid","data":{"note":"` + strings.Repeat("x", 5000) + `"}},{"eventId":"o2","name":"order.paid"}]`)
	s.Settle()
	s.Restart()
	orders.Answer(http.StatusOK)
	s.Advance(time.Minute)
	orders.Want("o1 o2")
	fired := poller.Drain()
	firings.Want(strings.Join(fired, " "))
	if len(fired) != 2 || len(woken.Wakes()) != 2 {
		t.Errorf("the poller has had %v, and the agent %d wakes", fired, len(woken.Wakes()))
	}

	allowed.Store(false)
	s.Advance(time.Hour)
	orders.Want("o1 o2 terminated")
	if left := ann.Get("/v1/subscriptions").Want(http.StatusOK).Get("items.#.[event,mode]").Raw; left != `[["trigger.fired","webhook"]]` {
		t.Errorf("the subscriptions that are left: %s", left)
	}
}
