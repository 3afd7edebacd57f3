package acceptance

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

const (
	// longestWait keeps a scenario that has not been fitted to the real clock from running for hours.
	longestWait = 10 * time.Minute
	// patience is how long a lane may take to be evaluated.
	patience = 3 * time.Minute
	// stillFor is how long wakes must lie queued before they are taken to wait for a claim or an address.
	stillFor  = 15 * time.Second
	pollEvery = 250 * time.Millisecond
)

// Deployment is a Rouse on AWS, which runs on the real clock and cannot reach this machine.
// Its scenarios run side by side, each in scopes of its own.
type Deployment struct {
	URL string
	// Sign signs a request with IAM as an operator.
	Sign func(request *http.Request, body []byte) error
	// Store opens a scope's data as the account's owner.
	Store func(scope string) backend.Store
}

// Scope makes d a backend.Backend.
func (d Deployment) Scope(name string) backend.Store { return d.Store(name) }

// Platform returns the way to run the scenarios on d.
func (d Deployment) Platform() Platform {
	inFlight := make(chan struct{}, requestsAtOnce)
	return Platform{RealClock: true, Precision: 5 * time.Second, Shrink: 1000, Stride: 1, Start: func(t *testing.T, at time.Time) Service {
		if !at.Equal(service.Epoch) {
			t.Fatal("a deployment's clock cannot be set; have the scenario say what it needs")
		}
		v := &visit{Deployment: d, t: t, inFlight: inFlight, prefix: strings.ToLower(rand.Text()[:8]) + "-", scopes: map[string]bool{}, agents: map[string]func(service.Delivery){}}
		// An operator can act only in a scope that exists, and making a token for it would show in its audit log.
		access, err := auth.New(d, backend.SystemClock, "", nil)
		must(t, err)
		_, err = access.Vouch(t.Context(), v.enter(auth.DefaultScope), "operator")
		must(t, err)
		operator := service.Remote(t, d.URL, operatorToken).Through(v, v.relay)
		v.inbox = operator.Tenant(inboxScope, "relay")
		return Service{Client: operator, Control: v}
	}}
}

// inboxScope is where a scenario's wakes are posted, to webhook sources that check their signatures.
// A source drops a repeated delivery, as an agent should, and keeps a wake that has a second ID.
const inboxScope = "inbox"

// visit is one scenario's use of a deployment.
type visit struct {
	Deployment
	t *testing.T
	// prefix goes before the name of each scope that the scenario uses.
	prefix   string
	inFlight chan struct{}
	inbox    service.Client
	// agents are by the name of their source, and relayed counts the inbox's events that they have had.
	agents  map[string]func(service.Delivery)
	relayed int

	mu     sync.Mutex
	scopes map[string]bool
}

// Now asks the deployment, since this machine's clock may differ.
func (v *visit) Now() time.Time {
	return v.inbox.Get("/v1/status").Want(http.StatusOK).Get("time").Time()
}

func (v *visit) Skip(d time.Duration) {
	v.t.Helper()
	if d > longestWait {
		v.t.Fatalf("the scenario would wait for %s; give it a shorter span, or have it say what it needs", d)
	}
	time.Sleep(d)
}

func (v *visit) Advance(d time.Duration) {
	v.t.Helper()
	v.Skip(d)
	v.Settle()
}

// The workers go on, and Lambda replaces them as it likes. A scenario that relies on their stopping says so.
func (*visit) PauseWork()  {}
func (*visit) ResumeWork() {}
func (*visit) Stop()       {}
func (*visit) Restart()    {}

func (v *visit) Store(scope string) backend.Store { return v.Deployment.Store(v.prefix + scope) }

// Settle goes on for as long as agents are woken, since they may send events in turn.
func (v *visit) Settle() {
	v.t.Helper()
	for woken := true; woken; {
		v.mu.Lock()
		scopes := slices.Collect(maps.Keys(v.scopes))
		v.mu.Unlock()
		now := v.Now()
		for _, scope := range scopes {
			v.awaitLane(scope, now)
		}
		if len(v.agents) == 0 {
			return
		}
		for _, scope := range scopes {
			v.awaitWakes(scope)
		}
		woken = v.readInbox()
	}
}

// awaitLane returns once all that a scope had accepted by now is evaluated. It sends an empty message, which queues
// behind the rest. That would also fire the timers that are due, so it first waits for the deployment's own tick.
func (v *visit) awaitLane(scope string, now time.Time) {
	v.t.Helper()
	store := v.Store(scope)
	await := func(what string, holds func(lane.Checkpoint) bool) {
		for end := time.Now().Add(patience); ; time.Sleep(pollEvery) {
			c, _, err := lane.ReadCheckpoint(v.t.Context(), store)
			must(v.t, err)
			if (c.TickAt == 0 || c.TickAt > now.UnixMilli()) && holds(c) {
				return
			}
			if time.Now().After(end) {
				v.t.Fatalf("the scope %s waited %s for %s, and its checkpoint is %+v", v.prefix+scope, patience, what, c)
			}
		}
	}
	await("a tick", func(lane.Checkpoint) bool { return true })
	time.Sleep(clocksDiffer)
	must(v.t, lane.Send(v.t.Context(), store, lane.Message{}))
	await("its queue", func(c lane.Checkpoint) bool { return c.Clock > now.UnixMilli() && c.Message.Done })
}

// clocksDiffer is more than the clocks of Lambda and SQS do.
const clocksDiffer = 50 * time.Millisecond

func (v *visit) awaitWakes(scope string) {
	v.t.Helper()
	var last wake.Backlog
	for changed := time.Now(); ; time.Sleep(pollEvery) {
		backlog, err := wake.Service{}.Backlog(v.t.Context(), auth.Caller{Operator: true, Store: v.Store(scope)})
		must(v.t, err)
		if backlog != last {
			last, changed = backlog, time.Now()
		}
		// A wake is failing if the account was too busy for its post to the inbox.
		if waited := time.Since(changed); backlog.Queued == 0 || backlog.Failing == 0 && waited > stillFor || waited > patience {
			return
		}
	}
}

// relay is a service.Relay.
func (v *visit) relay(receive func(service.Delivery)) (url string) {
	name := fmt.Sprint("agent-", len(v.agents))
	v.agents[name] = receive
	return v.inbox.Source(name, "standard-webhooks").URL
}

// readInbox hands the agents their new wakes, and reports whether there were any.
func (v *visit) readInbox() bool {
	v.t.Helper()
	v.awaitLane(inboxScope, v.Now())
	fresh := v.inbox.Items("/v1/events?order=oldest")[v.relayed:]
	v.relayed += len(fresh)
	for _, e := range fresh {
		header := http.Header{"Traceparent": {e.Get("attributes.traceparent").Str}}
		v.agents[e.Get("serverId").Str](service.Delivery{ID: e.Get("eventId").Str, Header: header, Body: []byte(e.Get("data").Raw)})
	}
	return len(fresh) > 0
}
