package granted

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/bedrockagentcore"
	"github.com/aws/smithy-go"
	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/wake"
)

func init() {
	register(kind{name: "agentRuntime", what: "an AgentCore runtime", service: "bedrock-agentcore", resourcePrefix: "runtime/", open: newAgentRuntime})
}

const (
	keptAnswerBytes = 4 << 10
	agentEndpoint   = "/runtime-endpoint/"
)

var sessionID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{32,255}$`)

// agentRuntime is a runtime of Bedrock AgentCore, or one of its endpoints.
type agentRuntime struct {
	withEvidence
	client *bedrockagentcore.Client
	arn    string
	// endpoint is nil for the default one.
	endpoint *string
	shared   bool
}

func newAgentRuntime(config aws.Config, address resource) waker.Destination {
	runtime, endpoint, named := strings.Cut(address.String(), agentEndpoint)
	r := agentRuntime{client: bedrockagentcore.NewFromConfig(config), arn: runtime, shared: address.shared}
	if named {
		r.endpoint = &endpoint
	}
	return r
}

func (r agentRuntime) Deliver(ctx context.Context, p wake.Packet) wake.Outcome {
	// AgentCore's samples and frameworks read "prompt".
	payload, _ := sjson.SetBytes(output(p), "prompt", p.Text) // The path is valid.
	out, err := r.client.InvokeAgentRuntime(ctx, &bedrockagentcore.InvokeAgentRuntimeInput{
		AgentRuntimeArn: &r.arn, Qualifier: r.endpoint, RuntimeSessionId: new(r.sessionOf(p)), ContentType: new("application/json"), Payload: payload,
	})
	if err != nil {
		outcome := failure("AgentCore", err)
		// These are a 4xx, but say that the agent has crashed, or that too many sessions are open.
		if refusal, ok := errors.AsType[smithy.APIError](err); ok && (refusal.ErrorCode() == "RuntimeClientError" || refusal.ErrorCode() == "ServiceQuotaExceededException") {
			outcome.Refused = false
		}
		return outcome
	}
	defer out.Response.Close()
	// An agent that has begun to answer has the wake, however its stream ends. Hanging up early could cancel its turn.
	answer, _ := io.ReadAll(io.LimitReader(out.Response, keptAnswerBytes))
	_, _ = io.Copy(io.Discard, out.Response)
	requestID, _ := middleware.GetRequestIDMetadata(out.ResultMetadata)
	return wake.Outcome{Response: string(answer), Receipt: waker.Receipt(answer, requestID)}
}

// sessionOf returns the target's ID or, if AgentCore would refuse that or it could be another scope's, one that stands for it.
// AgentCore leaves it to its caller to keep users to their own sessions.
func (r agentRuntime) sessionOf(p wake.Packet) string {
	prefix := fmt.Sprintf("rouse-%.16x-", sha256.Sum256([]byte(p.Scope)))
	if sessionID.MatchString(p.Target.ID) && (!r.shared || strings.HasPrefix(p.Target.ID, prefix)) {
		return p.Target.ID
	}
	return prefix + kv.Digest(p.Owner, p.Target.Kind, p.Target.ID)
}
