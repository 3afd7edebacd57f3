package granted

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/rouse/rouse/internal/stage/waker"
)

func init() {
	register(kind{
		name: "durableFunction", what: "a durable function", service: "lambda", resourcePrefix: "function:",
		onlyIfNamed: true, takesToken: true, open: newDurableFunction,
	})
}

// newDurableFunction completes the callbacks for which executions of a Lambda durable function wait.
func newDurableFunction(config aws.Config, _ resource) waker.Destination {
	client := lambda.NewFromConfig(config)
	return workflow{
		service: "Lambda", spent: []string{"CallbackTimeoutException", "ResourceNotFoundException", "InvalidParameterValueException"},
		succeed: func(ctx context.Context, token string, output []byte) error {
			_, err := client.SendDurableExecutionCallbackSuccess(ctx, &lambda.SendDurableExecutionCallbackSuccessInput{CallbackId: &token, Result: output})
			return err
		},
		fail: func(ctx context.Context, token, cause string) error {
			fault := &types.ErrorObject{ErrorType: new(timeoutError), ErrorMessage: &cause}
			_, err := client.SendDurableExecutionCallbackFailure(ctx, &lambda.SendDurableExecutionCallbackFailureInput{CallbackId: &token, Error: fault})
			return err
		},
	}
}
