//go:build unix

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	awsbackend "github.com/rouse/rouse/backend/aws"
	"github.com/rouse/rouse/e2e/cost"
	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/template"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/testing/acceptance"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

var (
	smokeOutputs = flag.String("smoke.outputs", "", "test the stack on AWS whose outputs the CDK has written to this file, and not one on the stand-in")
	smokeGates   = flag.Int("smoke.gates", 0, "run so many release gates, the acceptance scenarios and the doctor; the default is a short run")
)

// newAccountConcurrency is all the executions that a new account may have at once.
const newAccountConcurrency = 10

// metricsLag is how long CloudWatch is given to count a minute's use.
const metricsLag = 4 * time.Minute

// smoked is a deployment that is known only from the outside, and runs on real time.
type smoked struct {
	acceptance.Deployment
	// operator signs with IAM.
	operator binary.User
	// priced returns what AWS charges for the work that do causes.
	priced func(do func()) cost.Bill
}

func smokeOnStandIn(t *testing.T) smoked {
	var deployed *template.Template
	s := deploy(t, stack.Options{RealTime: true, Template: withServices.Template, Edit: func(blueprint *template.Template) {
		deployed = blueprint
		for _, id := range blueprint.OfType("AWS::Lambda::EventSourceMapping") {
			blueprint.Resources[id].Properties["ScalingConfig"] = map[string]any{"MaximumConcurrency": 2} // As `make smoke` has it.
		}
	}})
	s.Limit(stack.Limits{GroupSends: stack.GroupSends, Routes: 1, Concurrency: newAccountConcurrency})
	s.AddBus(busARN)
	fmt.Println("This is the stand-in: its times say nothing of AWS's, and its bill is worked out from the functions' calls.")
	sign := func(r *http.Request, body []byte) error { return stack.Sign(r, body, stack.Role("admin"), time.Now()) }
	return smoked{acceptance.Deployment{URL: s.URL, Sign: sign, Store: s.Store}, asRole(t, s, "admin"), func(do func()) cost.Bill {
		meter := cost.NewMeter(t, s, deployed)
		meter.Read()
		do()
		return meter.Read().Bill
	}}
}

func smokeOnAWS(t *testing.T) smoked {
	text, err := os.ReadFile(*smokeOutputs)
	must(t, err)
	var outputs map[string]string
	must(t, json.Unmarshal([]byte(gjson.GetBytes(text, "@values.0").Raw), &outputs))
	account, err := config.LoadDefaultConfig(t.Context())
	must(t, err)
	keys, err := account.Credentials.Retrieve(t.Context())
	must(t, err)
	defaults, err := template.Load("testdata/template.json")
	must(t, err)
	memoryMB := map[string]float64{}
	for _, id := range defaults.OfType("AWS::Lambda::Function") {
		function := gjson.ParseBytes(kv.Marshal(defaults.Resources[id].Properties))
		memoryMB[function.Get("Code.S3Key").Str] = function.Get("MemorySize").Num
	}
	operator := binary.NewUser(t).With("ROUSE_URL="+outputs["Url"]+"/iam",
		"AWS_ACCESS_KEY_ID="+keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+keys.SecretAccessKey, "AWS_SESSION_TOKEN="+keys.SessionToken)
	settings, err := awsbackend.SettingsFrom(func(name string) string { return gjson.Get(outputs["Settings"], name).Str })
	must(t, err)
	storage := awsbackend.New(account, settings, awsbackend.Options{QueueOf: server.QueueOf[awsbackend.Queue]})
	sign := func(r *http.Request, body []byte) error {
		current, err := account.Credentials.Retrieve(r.Context()) // The first keys may expire during the run.
		if err != nil {
			return err
		}
		return v4.NewSigner().SignHTTP(r.Context(), current, r, fmt.Sprintf("%x", sha256.Sum256(body)), "execute-api", account.Region, time.Now())
	}
	return smoked{acceptance.Deployment{URL: outputs["Url"], Sign: sign, Store: storage.Scope}, operator, func(do func()) cost.Bill {
		// CloudWatch counts by the minute.
		from := time.Now().Truncate(time.Minute).Add(time.Minute)
		time.Sleep(time.Until(from))
		do()
		to := time.Now().Truncate(time.Minute).Add(time.Minute)
		fmt.Printf("Waiting %s for CloudWatch.\n", metricsLag)
		time.Sleep(metricsLag)
		bill, err := cost.FromCloudWatch(t.Context(), account, outputs, memoryMB, from, to)
		must(t, err)
		return bill
	}}
}

func (d smoked) tenant(t *testing.T, scope string) service.Client {
	return service.Remote(t, d.URL, d.operator.For(t).OK("token", "create", "--scope", scope, "--owner", "smoke", "--json").Get("token").Str)
}

// discarding gives a tenant the runtime "agent", whose wakes are posted to the deployment itself.
func (d smoked) discarding(t *testing.T, scope string) service.Client {
	c := d.tenant(t, scope)
	c.Put("/v1/runtimes/agent", map[string]string{"url": d.URL + "/discard", "secret": endpoint.NewSecret()}).Want(http.StatusOK)
	return c
}

// TestSmoke is `make smoke`. The gates come first, so that nothing else is in their times or their bill.
// The scenarios mostly sleep, so a full run wants a -parallel of 100.
func TestSmoke(t *testing.T) {
	start := smokeOnStandIn
	if *smokeOutputs != "" {
		start = smokeOnAWS
	}
	d := start(t)
	t.Run("gates", func(t *testing.T) { d.gates(t, max(*smokeGates, 2)) })
	t.Run("a signed webhook wakes only its own tenant", d.tenants)
	t.Run("a wake goes out by a bus, and comes back as an event", d.roundTrip)
	if !t.Run("a wake reaches a scenario's agent", d.relay) || *smokeGates == 0 {
		return
	}
	t.Run("scenarios", func(t *testing.T) { acceptance.Run(t, d.Platform()) })
	t.Run("doctor", func(t *testing.T) {
		report, err := d.operator.For(t).Command("doctor").CombinedOutput() // It can take longer than Run waits.
		fmt.Printf("%s", report)
		must(t, err)
	})
}

// relay tries what every scenario relies on.
func (d smoked) relay(t *testing.T) {
	s := d.Platform().Start(t, service.Epoch)
	agent := s.Agent("agent")
	s.CreateTrigger(acceptance.OnPing)
	s.Emit(acceptance.Job("ping", 1))
	s.Settle()
	acceptance.WantWoken(t, agent, "ping-1")
}

func gatePlan(gate int, quiet time.Duration) string {
	return fmt.Sprintf(`{"triggerId": "gate-%[1]d", "events": [
		{"id": "merged", "event": "merged", "where": [{"path": "gate", "op": "eq", "value": %[1]d}]},
		{"id": "deployed", "event": "deployed", "where": [{"path": "gate", "op": "eq", "value": %[1]d}]},
		{"id": "error", "event": "error", "where": [{"path": "gate", "op": "eq", "value": %[1]d}]}],
		"eventTime": {"allowedLatenessMs": 0},
		"pattern": {"root": {"kind": "absence", "id": "quiet", "ref": "error", "afterRef": "deployed", "forMs": %[2]d,
			"child": {"kind": "sequence", "children": [{"kind": "event", "ref": "merged"}, {"kind": "event", "ref": "deployed"}]}}},
		"lifecycle": {"oneShot": true}, "target": {"runtime": "agent", "kind": "task", "id": "%[1]d"}}`, gate, quiet.Milliseconds())
}

func gateEvent(name string, gate int) string {
	return fmt.Sprintf(`{"name": %q, "eventId": "%[1]s-%[2]d", "data": {"gate": %[2]d}}`, name, gate)
}

// delivered returns a tenant's wakes once so many have been. It asks seldom, since that is billed too.
func delivered(t *testing.T, c service.Client, n int) (wakes []gjson.Result) {
	binary.Eventually(t, "the wakes are delivered", func() bool {
		time.Sleep(min(time.Duration(n)*50*time.Millisecond, 5*time.Second))
		wakes = c.Items("/v1/wakes?status=delivered&limit=1000")
		return len(wakes) >= n
	})
	return wakes
}

// gates keeps within the ten executions that a new account may have at once.
func (d smoked) gates(t *testing.T, n int) {
	const callers = 3
	c := d.discarding(t, "gates")
	var mu sync.Mutex
	times := map[string][]time.Duration{}
	timed := func(what, path, body string, want int) error {
		began := time.Now()
		answer := c.Post(path, body)
		mu.Lock()
		defer mu.Unlock()
		times[what] = append(times[what], time.Since(began))
		if answer.Status != want {
			return fmt.Errorf("%s gave %d: %s", what, answer.Status, answer.Body)
		}
		return nil
	}
	var wakes []gjson.Result
	bill := d.priced(func() {
		var all errgroup.Group
		all.SetLimit(callers)
		for gate := range n {
			all.Go(func() error {
				return errors.Join(timed("Creating a trigger", "/v1/triggers", gatePlan(gate, time.Second), http.StatusCreated),
					timed("Posting an event", "/v1/events", gateEvent("merged", gate), http.StatusAccepted),
					timed("Posting an event", "/v1/events", gateEvent("deployed", gate), http.StatusAccepted))
			})
		}
		must(t, all.Wait())
		wakes = delivered(t, c, n)
	})
	woken := map[string]bool{}
	for _, w := range wakes {
		woken[w.Get("target.id").Str] = true
		times["From deadline to delivery"] = append(times["From deadline to delivery"], w.Get("deliveredAt").Time().Sub(w.Get("dueAt").Time()))
	}
	equal(t, "the wakes, and the gates that they are for", fmt.Sprint(len(wakes), len(woken)), fmt.Sprint(n, n))

	fmt.Printf("%d release gates, from %d callers:\n", n, callers)
	for _, what := range slices.Sorted(maps.Keys(times)) {
		sorted := slices.Sorted(slices.Values(times[what]))
		fmt.Printf("  %-26s median %6d ms, 99th percentile %6d ms\n", what, sorted[len(sorted)/2].Milliseconds(), sorted[len(sorted)*99/100].Milliseconds())
	}
	fmt.Printf("A million at this pace, in dollars, with the requests that take and count the wakes:\n%s", bill.Times(1e6/float64(n)))
	dollars, _ := bill.Dollars()
	equal(t, "some use was counted", dollars > 0, true)
}

func (d smoked) tenants(t *testing.T) {
	ann, bob := d.discarding(t, "ann"), d.tenant(t, "bob")
	hub := ann.Source("hub", "github")
	id := ann.CreateTrigger(`{"events": [{"event": "github.push", "serverId": "hub"}], "target": {"runtime": "agent", "kind": "task", "id": "1"}}`)
	bob.Get("/v1/triggers/" + id).Refused(http.StatusNotFound)
	bob.Emit(`{"name": "github.push"}`)
	push := []byte(`{"ref": "refs/heads/é"}`)
	hub.SignGitHub("push", "forged", []byte("{}")).Post(hub.URL, push).Refused(http.StatusUnauthorized)
	hub.GitHub("push", "signed", push).Want(http.StatusAccepted)
	wake := "/v1/wakes/" + delivered(t, ann, 1)[0].Get("wakeId").Str
	equal(t, "the evidence", ann.Get(wake).Get("evidence.#.data.ref").Raw, `["refs/heads/é"]`)
	bob.Get(wake).Refused(http.StatusNotFound)
}

func (d smoked) roundTrip(t *testing.T) {
	c := d.discarding(t, "acme")
	c.Put("/v1/runtimes/bus", map[string]string{"grant": "bus"}).Want(http.StatusOK)
	c.CreateTrigger(`{"events": [{"event": "ping"}], "target": {"runtime": "bus", "kind": "smoke", "id": "out"}}`)
	c.CreateTrigger(`{"events": [{"event": "Rouse Wake", "serverId": "aws:bus"}], "target": {"runtime": "agent", "kind": "task", "id": "back"}}`)
	c.Emit(`{"name": "ping"}`)
	equal(t, "the last wake", delivered(t, c, 2)[0].Get("target.id").Str, "back")
}
