//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/standin"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// The template services.json grants these to the scope acme, or subscribes it to them. It subscribes shop to the queue orders.
const (
	machineARN = "arn:aws:states:us-east-1:123456789012:stateMachine:release"
	durableARN = "arn:aws:lambda:us-east-1:123456789012:function:review"
	agentARN   = "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/triage-AbCdEfGhIj"
	busARN     = "arn:aws:events:us-east-1:123456789012:event-bus/default"
	topicARN   = "arn:aws:sns:us-east-1:123456789012:alerts"
)

var withServices = stack.Options{Template: "services.json"}

// signed sends a request as a role, and returns the status and the answer.
func signed(t *testing.T, s *stack.Stack, role, method, path string, body []byte) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	must(t, err)
	must(t, stack.Sign(request, body, stack.Role(role), time.Now()))
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(answer)
}

// asRole returns a user of the command line who has nothing but a role's credentials.
func asRole(t *testing.T, s *stack.Stack, role string) binary.User {
	keys := stack.Role(role)
	return binary.NewUser(t).With(s.Env()...).With("ROUSE_URL="+s.URL+"/iam",
		"AWS_ACCESS_KEY_ID="+keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+keys.SecretAccessKey, "AWS_SESSION_TOKEN="+keys.SessionToken)
}

// substitute fills in a task's parameters as Step Functions does, from the values of the paths in them.
func substitute(parameters any, values map[string]string) any {
	switch parameters := parameters.(type) {
	case []any:
		for i, item := range parameters {
			parameters[i] = substitute(item, values)
		}
	case map[string]any:
		filled := map[string]any{}
		for name, value := range parameters {
			if plain, isPath := strings.CutSuffix(name, ".$"); isPath {
				filled[plain] = values[value.(string)]
			} else {
				filled[name] = substitute(value, values)
			}
		}
		return filled
	}
	return parameters
}

func TestTheExampleStateMachineSleepsUntilItsEvidence(t *testing.T) {
	s := deploy(t, withServices)
	definition, err := os.ReadFile("../examples/step-functions/release-gate.asl.json")
	must(t, err)
	task := gjson.GetBytes(definition, "States").Map()[gjson.GetBytes(definition, "StartAt").Str]
	start := func(commit string) *stack.Wait {
		wait := s.WaitInTask(machineARN)
		plan := substitute(task.Get("Parameters.RequestBody").Value(), map[string]string{"$.commit": commit, "$$.Task.Token": wait.Token})
		status, answer := signed(t, s, "release", task.Get("Parameters.Method").Str, task.Get("Parameters.Path").Str, kv.Marshal(plan))
		equal(t, answer, status, http.StatusCreated)
		return wait
	}
	build := func(commit string) string {
		return s.PutEvent(busARN, "aws.codebuild", "CodeBuild Build State Change",
			fmt.Sprintf(`{"build-status": "SUCCEEDED", "additional-information": {"source-version": %q}}`, commit))
	}
	quiet, noisy, stopped := start("a1"), start("b2"), start("c3")
	build("b2")
	s.Advance(time.Minute)
	s.Publish(topicARN, `{"NewStateValue": "ALARM"}`)
	s.Advance(time.Minute)
	built := build("a1")
	build("c3")
	stopped.Stop()
	s.Advance(13 * time.Minute)

	output, _ := quiet.Result()
	equal(t, "the task's output", output.Get(strings.TrimPrefix(task.Get("OutputPath").Str, "$.")+".#.[serverId,eventId,data.build-status]").Raw,
		fmt.Sprintf(`[["aws:bus",%q,"SUCCEEDED"]]`, built))

	// An alarm in the last seconds goes back to its queue once, and so arrives after the deadline.
	nearly := start("d4")
	build("d4")
	s.Advance(10*time.Minute - 10*time.Second)
	var refused atomic.Bool
	s.Intercept(func(c *stack.Call) standin.Reply {
		if c.Function == "receiver" && c.Operation == "SendMessage" && !refused.Swap(true) {
			return c.Refuse(http.StatusForbidden, "AccessDenied", "Not now.")
		}
		return c.Forward()
	})
	s.Publish(topicARN, `{"NewStateValue": "ALARM"}`)
	s.Advance(20 * time.Second)
	s.Advance(20 * time.Second)

	s.Advance(2 * time.Hour)
	for _, wait := range []*stack.Wait{noisy, nearly} {
		_, fault := wait.Result()
		equal(t, "the error of a task that saw an alarm", fault, task.Get("Catch.0.ErrorEquals.0").Str)
	}

	acme := s.With("Rouse-Scope", "acme")
	dead := acme.Items("/v1/wakes?status=dead_letter")
	equal(t, "the attempts with a spent token", fmt.Sprint(len(dead), dead[0].Get("attemptCount")), "1 1")
	equal(t, dead[0].Raw, strings.Contains(dead[0].Get("attempts.0.error").Str, "TaskTimedOut: the callback token is spent"), true)

	shown := output.Raw + string(s.Log()) + fmt.Sprint(acme.Items("/v1/wakes"), acme.Items("/v1/audit"))
	for _, trigger := range acme.Items("/v1/triggers") {
		shown += string(acme.Get("/v1/triggers/" + trigger.Get("triggerId").Str).Body)
	}
	equal(t, "the token is shown", strings.Contains(shown, quiet.Token[:40]), false)
}

func callbackPlan(token, more string) string {
	return fmt.Sprintf(`{"events": [{"event": "approved"}], "target": {"runtime": "review", "kind": "callback-token", "id": %q}%s}`, token, more)
}

func TestWakesReachDurableFunctionsAgentsAndBuses(t *testing.T) {
	s := deploy(t, withServices)
	ann := s.Tenant("acme", "ann")
	wait, expiring := s.WaitInFunction(durableARN), s.WaitInFunction(durableARN)
	ann.CreateTrigger(callbackPlan(wait.Token, ""))
	ann.CreateTrigger(strings.Replace(callbackPlan(expiring.Token, `, "lifecycle": {"expiresAt": "`+s.Now().Add(time.Minute).Format(time.RFC3339)+`"}`), "approved", "never", 1))
	ann.Post("/v1/triggers", callbackPlan(wait.Token, `, "lifecycle": {"oneShot": false}`)).Refused(http.StatusBadRequest, "works once")
	ann.Post("/v1/triggers", callbackPlan(strings.Repeat("A", 2049), "")).Refused(http.StatusBadRequest, "at most 2048")
	ann.Post("/v1/triggers", strings.Replace(callbackPlan(wait.Token, ""), "callback-token", "task", 1)).Refused(http.StatusBadRequest, "callback-token")
	s.Tenant("shop", "bob").Post("/v1/triggers", callbackPlan(wait.Token, "")).Refused(http.StatusBadRequest, "granted to this scope")

	const session = "5d0a7d1c-6f0e-4c57-9d3b-0d6a1b2c3d4e"
	var calls sync.Map
	s.AddAgentRuntime(agentARN, func(session string, payload []byte) (string, error) {
		_, again := calls.Swap(session, gjson.GetBytes(payload, "[prompt,envelope.evidence.0.eventId]").Raw)
		if !again {
			return "", errors.New("the agent crashed")
		}
		return "data: on it\n\n", nil
	})
	for runtime, ids := range map[string][]string{"triage": {session, "short"}, "bus": {"all"}} {
		ann.Put("/v1/runtimes/"+runtime, map[string]string{"grant": runtime}).Want(http.StatusOK)
		for _, id := range ids {
			ann.CreateTrigger(fmt.Sprintf(`{"events": [{"event": "approved"}], "continuation": {"instruction": "Look."},
				"target": {"runtime": %q, "kind": "smoke", "id": %q}}`, runtime, id))
		}
	}
	// The event is too large for an output, and the bus is not there yet.
	ann.Emit(fmt.Sprintf(`{"name": "approved", "eventId": "e1", "data": {"text": %q}}`, strings.Repeat("x", 300<<10)))
	s.Settle()
	s.AddBus(busARN)
	s.Advance(time.Minute + time.Second)
	s.Advance(time.Minute + time.Second) // The expiry waits until the scope's subscriptions are seen to be drained.

	result, _ := wait.Result()
	equal(t, "the callback's result", result.Get("[outcome,envelope.evidence.0.eventId,envelope.evidence.0.dataOmitted]").Raw, `["matched","e1",true]`)
	_, fault := expiring.Result()
	equal(t, "the error of the callback whose trigger expired", fault, "Rouse.Timeout")
	payload, _ := calls.Load(session)
	equal(t, "what the session was sent", payload, any(`["Look.","e1"]`))
	equal(t, "the wakes that are delivered", len(ann.Items("/v1/wakes?status=delivered")), 5)
	onBus := ann.Items("/v1/events?serverId=aws:bus")
	equal(t, "the wakes on the bus", len(onBus), 1)
	equal(t, "the one on the bus", onBus[0].Get("[name,data.scope,data.envelope.evidence.0.eventId]").Raw, `["Rouse Wake","acme","e1"]`)
}

func TestAQueuesMessagesAreLoggedOnceInItsOwnScope(t *testing.T) {
	s := deploy(t, withServices)
	acme, shop := s.Tenant("acme", "ann"), s.Tenant("shop", "bob")
	shop.Put("/v1/sources/aws:orders", map[string]string{"kind": "webhook", "secret": service.Secret}).Refused(http.StatusBadRequest, "aws:")
	acme.Post("/v1/triggers", `{"events": [{"event": "a", "serverId": "aws:orders"}], "conditionOnly": true}`).Refused(http.StatusBadRequest)

	// The first message is refused by the lane, and the next is taken by a function that dies before it can say so.
	var mu sync.Mutex
	var first *stack.Invocation
	var kill sync.Once
	s.Intercept(func(c *stack.Call) standin.Reply {
		if c.Function != "receiver" || c.Service != "sqs" {
			return c.Forward()
		}
		mu.Lock()
		defer mu.Unlock()
		if first == nil || first == c.Invocation {
			first = c.Invocation
			return c.Refuse(http.StatusForbidden, "AccessDenied", "Not now.")
		}
		defer kill.Do(c.Invocation.Kill)
		return c.Forward()
	})
	s.PauseWork()
	for _, body := range []string{
		`{"name": "paid", "data": {"n": 1}, "scope": "acme", "serverId": "aws:bus"}`,
		`[{"specversion": "1.0", "type": "packed", "source": "a", "id": "1"}, {"specversion": "1.0", "type": "packed", "source": "b", "id": "1"}]`,
		`{"name": "Ann", "age": 40}`,
		`{"name": "", "data": {}}`,
		"not JSON",
	} {
		s.SendMessage("orders", body)
	}
	s.ResumeWork()
	s.Advance(time.Minute)
	s.Advance(time.Minute)

	var logged []string
	for _, e := range shop.Items("/v1/events?order=oldest") {
		equal(t, "the source", e.Get("serverId").Str, "aws:orders")
		var data bytes.Buffer
		must(t, json.Compact(&data, []byte(e.Get("data").Raw)))
		logged = append(logged, e.Get("name").Str+data.String())
	}
	equal(t, "the log", strings.Join(logged, " "),
		`paid{"n":1} packed{} packed{} sqs.message{"name":"Ann","age":40} sqs.message{"name":"","data":{}} sqs.message{"text":"not JSON"}`)
	equal(t, "the events of the other scope", len(acme.Items("/v1/events")), 0)
}

func TestARoleActsOnlyAsItIsListed(t *testing.T) {
	s := deploy(t, withServices)
	release, sensor := asRole(t, s, "release"), asRole(t, s, "sensor")
	wantPrinted(t, release.OK("status", "--json"), "[scope,owner,operator]", `["acme","iam:release",false]`)
	release.OK("event-type", "put", "ci/50%41 ok?#é")
	release.Run("status", "--scope", "shop").Exits(1, "iamCallers")
	sensor.OK("emit", "hot", `{"c": 90}`)
	sensor.Run("trigger", "list").Exits(1, "limited to sending events")
	asRole(t, s, "stranger").Run("status").Exits(1, "assumed-role/stranger", "iamCallers")
	release.With("AWS_SECRET_ACCESS_KEY=wrong").Run("status").Exits(1, "execute-api:Invoke")

	status, _ := signed(t, s, "admin", http.MethodGet, "/v1/status", nil)
	equal(t, "the status of a signature that AWS has not checked", status, http.StatusUnauthorized)
	s.Get("/iam/v1/status").Want(http.StatusForbidden)
}

func TestDoctorWaitsForTheSweepAndASchedule(t *testing.T) {
	t.Parallel()
	for _, broken := range []string{"", "sweep", "schedule"} {
		t.Run(broken, func(t *testing.T) {
			s := deploy(t, withServices)
			s.Intercept(func(c *stack.Call) standin.Reply {
				switch {
				case broken == "sweep" && c.Function == "deadline" && c.Get("IndexName").Exists():
					return standin.Answer(struct{}{})
				case broken == "schedule" && c.Operation == "CreateSchedule":
					return standin.Answer(struct{}{})
				}
				return c.Forward()
			})
			if broken != "" {
				probe := s.Post("/v1/probes", nil).Want(http.StatusAccepted)
				s.Pass(3 * time.Minute)
				arrived := s.Get("/v1/probes/" + probe.Get("probeId").Str).Get("arrived").Array()
				equal(t, "the paths that work", len(arrived), 2)
				equal(t, "the broken one works", slices.ContainsFunc(arrived, func(path gjson.Result) bool { return path.Str == broken }), false)
				return
			}
			doctor := asRole(t, s, "admin").Start("doctor")
			binary.Eventually(t, "the probe has started", func() bool {
				s.Advance(time.Second / 2)
				return strings.Contains(doctor.Stdout(), "subscriber")
			})
			s.Pass(2 * time.Minute)
			doctor.Wait().Exits(0).Prints("ok       subscriber", "ok       sweep", "ok       schedule")
		})
	}
}
