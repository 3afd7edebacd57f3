package service

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
)

// Secret is the Standard Webhooks secret of every Agent and Sender.
const Secret = "whsec_YSBzZWNyZXQgdGhhdCBvbmx5IHRlc3RzIHVzZSEh"

// Agent is a runtime's endpoint. It fails the test if the stock library refuses a signature.
type Agent struct {
	URL string

	mu         sync.Mutex
	deliveries []Delivery
	respond    http.HandlerFunc
}

// Delivery is one attempt to wake an agent.
type Delivery struct {
	// ID is the webhook-id.
	ID     string
	Header http.Header
	Body   []byte
}

// Get returns the value at a gjson path in the body.
func (d Delivery) Get(path string) gjson.Result { return gjson.GetBytes(d.Body, path) }

// Relay stands in for an agent that the service cannot reach. It returns an address that
// the service can, and hands on each wake that was posted there and signed with Secret.
type Relay func(receive func(Delivery)) (url string)

// Agent starts an endpoint, and makes it the address of the named runtime.
func (c Client) Agent(runtime string) *Agent {
	c.t.Helper()
	a := &Agent{}
	if c.relay == nil {
		a.URL = a.listen(c, runtime)
	} else {
		a.URL = c.relay(func(d Delivery) {
			answer := httptest.NewRecorder()
			a.receive(d, answer, httptest.NewRequest(http.MethodPost, "/", nil))
			if answer.Code != http.StatusOK {
				c.t.Errorf("the agent of %s answers %d, which a relay cannot pass back", runtime, answer.Code)
			}
		})
	}
	c.Put("/v1/runtimes/"+url.PathEscape(runtime), map[string]string{"url": a.URL, "secret": Secret}).Want(http.StatusOK)
	return a
}

func (a *Agent) listen(c Client, runtime string) (url string) {
	verifier, err := standardwebhooks.NewWebhook(Secret)
	c.check("read the secret", err)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The service was stopped half-way.
		}
		// The library judges timestamps by the real clock, which the service does not follow.
		if err := verifier.VerifyIgnoringTimestamp(body, r.Header); err != nil {
			c.t.Errorf("wake for %s: %v", runtime, err)
		}
		a.receive(Delivery{r.Header.Get(standardwebhooks.HeaderWebhookID), r.Header, body}, w, r)
	}))
	c.t.Cleanup(func() {
		endpoint.CloseClientConnections()
		endpoint.Close()
	})
	return endpoint.URL
}

func (a *Agent) receive(d Delivery, w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	a.deliveries = append(a.deliveries, d)
	respond := a.respond
	a.mu.Unlock()
	if respond != nil {
		respond(w, r)
	}
}

// Respond sets how later deliveries are answered; nil means with a 200.
// A handler that hangs should return when its request's context ends.
func (a *Agent) Respond(handler http.HandlerFunc) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.respond = handler
}

// Deliveries returns every attempt so far, in order.
func (a *Agent) Deliveries() []Delivery {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.deliveries)
}

// Wakes returns the first attempt of each wake ID, in order.
func (a *Agent) Wakes() []Delivery {
	seen := map[string]bool{}
	return slices.DeleteFunc(a.Deliveries(), func(d Delivery) bool {
		repeated := seen[d.ID]
		seen[d.ID] = true
		return repeated
	})
}
