package granted_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/functions/internal/granted"
	"github.com/rouse/rouse/internal/state/wake"
)

func TestOneScopeCannotNameAnothersSession(t *testing.T) {
	const (
		uuid = "5d0a7d1c-6f0e-4c57-9d3b-0d6a1b2c3d4e"
		// acmes starts as the manual says: printf acme | sha256sum | cut -c1-32.
		acmes = "rouse-822b33ad87c148a0a20a5ba7cd5ebcaa-chat-7"
	)
	agentCore := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"))
	}))
	defer agentCore.Close()
	grant := func(name, endpoint, scopes string) string {
		return fmt.Sprintf(`{"name": %q, "arn": "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/triage-AbCdEfGhIj%s", "scopes": [%s]}`, name, endpoint, scopes)
	}
	// open returns the session in which the last of the grants invokes a scope's target.
	open := func(list string) func(scope, id string) string {
		grants, err := granted.Parse(aws.Config{BaseEndpoint: &agentCore.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}, "["+list+"]")
		if err != nil {
			t.Fatal(err)
		}
		return func(scope, id string) string {
			outcome := grants[len(grants)-1].Destination.Deliver(t.Context(), wake.Packet{Scope: scope, Owner: "ann", Target: plan.Target{Kind: "chat", ID: id}})
			if len(outcome.Response) < 33 {
				t.Fatalf("the outcome is %+v", outcome)
			}
			return outcome.Response
		}
	}

	if got := open(grant("a", "", `"acme"`))("acme", uuid); got != uuid {
		t.Errorf("a scope with a runtime to itself is given the session %s", got)
	}
	for _, list := range []string{
		grant("a", "", `"*"`),
		grant("a", "", `"acme", "shop"`),
		grant("a", "", `"acme"`) + "," + grant("b", "", `"shop"`),
		grant("a", "", `"acme"`) + "," + grant("b", "/runtime-endpoint/beta", `"shop"`),
	} {
		session := open(list)
		for _, id := range []string{uuid, "short", acmes} {
			own := session("acme", id)
			if session("shop", id) == own || session("shop", own) == own {
				t.Errorf("with %s, another scope reaches the session %s", list, own)
			}
			if session("acme", id) != own || session("acme", own) != own || id == acmes && own != acmes {
				t.Errorf("with %s, a scope cannot return to its session %s", list, id)
			}
		}
	}
}
