package granted

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/stage/waker"
)

func init() {
	register(kind{name: "stateMachine", what: "a state machine", service: "states", resourcePrefix: "stateMachine:", takesToken: true, open: newStateMachine})
}

// maxCauseChars is within the 32,768 that Step Functions takes, even in bytes.
const maxCauseChars = 8000

// newStateMachine completes tasks of Step Functions that wait for their token.
func newStateMachine(config aws.Config, _ resource) waker.Destination {
	client := sfn.NewFromConfig(config)
	return workflow{
		service: "Step Functions", spent: []string{"TaskTimedOut", "TaskDoesNotExist", "InvalidToken"},
		succeed: func(ctx context.Context, token string, output []byte) error {
			_, err := client.SendTaskSuccess(ctx, &sfn.SendTaskSuccessInput{TaskToken: &token, Output: new(string(output))})
			return err
		},
		fail: func(ctx context.Context, token, cause string) error {
			cause = wording.Truncate(cause, maxCauseChars)
			_, err := client.SendTaskFailure(ctx, &sfn.SendTaskFailureInput{TaskToken: &token, Error: new(timeoutError), Cause: &cause})
			return err
		},
	}
}
