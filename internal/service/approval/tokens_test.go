package approval_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/testing/testkit/listener"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

const token = "AQCEAAAAKgAAAAMAAAAAAAAAAd+task-token=="

// workflow passes on the token of each wake.
type workflow chan string

func (w workflow) Deliver(_ context.Context, p wake.Packet) wake.Outcome {
	w <- p.Token
	return wake.Outcome{}
}

// start returns a service with a granted workflow, and a way for an agent to call tools that need approval.
func start(t *testing.T, ownTarget string) (*service.Service, workflow, func(tool, arguments string) gjson.Result) {
	resumed := make(workflow, 2)
	s := service.Start(t, service.Configure(func(c *server.Config) {
		c.Grants = []waker.Grant{{Grant: endpoint.Grant{Name: "release", Scopes: []string{"default"}, TakesToken: true}, Destination: resumed}}
	}))
	agent := s.Tenant("default", "ann").With("Content-Type", "application/json").With("Accept", "application/json, text/event-stream").
		With("Rouse-Mutations", "confirm").With("Rouse-Target", ownTarget)
	return s, resumed, func(tool, arguments string) gjson.Result {
		request := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments)
		return listener.ToolJSON(agent.Post("/mcp", request).Want(http.StatusOK).Get("result"))
	}
}

// secretCopies counts the secret records that hold the token, and fails the test if anything else does.
func secretCopies(t *testing.T, s *service.Service) (n int) {
	t.Helper()
	for item, err := range s.Backend.Dump(t.Context()) {
		switch {
		case err != nil:
			t.Fatal(err)
		case !strings.Contains(contentOf(item), token):
		case item.Record != nil && item.Record.Secret:
			n++
		default:
			t.Errorf("the token is stored unsealed in %s", contentOf(item))
		}
	}
	return n
}

func contentOf(item backend.Item) string {
	switch {
	case item.Record != nil:
		return string(item.Record.Value)
	case item.Blob != nil:
		return string(item.Blob.Content)
	case item.Job != nil:
		return string(item.Job.Body)
	default:
		return string(item.Message.Body)
	}
}

func TestARequestKeepsACallbackTokenSecretAndStillResumesItsWorkflow(t *testing.T) {
	const plan = `{"events": [{"event": "go"}], "target": {"runtime": "release", "kind": "callback-token", "id": "` + token + `"}`
	for name, c := range map[string]struct{ tool, arguments, ownTarget string }{
		"in a plan":              {"trigger_create", `{"plan": ` + plan + `}}`, ""},
		"in a plan as text":      {"trigger_create", fmt.Sprintf(`{"plan": %q}`, plan+"}"), ""},
		"in a plan that is long": {"trigger_create", `{"plan": ` + plan + `, "continuation": {"instruction": "` + strings.Repeat("é", 3000) + `"}}}`, ""},
		"in the caller's target": {"wait", `{"event": "go"}`, "release/callback-token/" + token},
	} {
		t.Run(name, func(t *testing.T) {
			s, resumed, call := start(t, c.ownTarget)
			denied := call(c.tool, c.arguments).Get("approvalId").Str
			s.Post("/v1/approvals/"+denied+"/deny", nil).Want(http.StatusOK)
			if n := secretCopies(t, s); n != 0 {
				t.Errorf("after a denial, there are %d copies", n)
			}

			asked := call(c.tool, c.arguments)
			path := "/v1/approvals/" + asked.Get("approvalId").Str
			if again := call(c.tool, c.arguments); again.Raw != asked.Raw || secretCopies(t, s) != 1 {
				t.Errorf("asking twice gave %s and %s", asked, again)
			}
			shown := asked.Raw + string(s.Get(path).Want(http.StatusOK).Body) + string(s.Post(path+"/approve", nil).Want(http.StatusOK).Body)
			if strings.Contains(shown, token) {
				t.Errorf("the token is shown in %s", shown)
			}

			s.Emit(`{"name": "go"}`)
			s.Settle()
			if len(resumed) != 1 || <-resumed != token || secretCopies(t, s) != 1 {
				t.Errorf("want one wake with the token, and only the trigger's copy of it: %s", shown)
			}
		})
	}
}

func TestASubscriptionRefusesACallbackToken(t *testing.T) {
	s, _, call := start(t, "release/callback-token/"+token)
	if answer := call("subscribe_events", `{"event": "trigger.fired"}`).Raw; !strings.Contains(answer, "works once") || secretCopies(t, s) != 0 {
		t.Errorf("the answer is %s", answer)
	}
}
