package granted

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/wake"
)

func init() {
	register(kind{name: "function", what: "a Lambda function", service: "lambda", resourcePrefix: "function:", open: newFunction})
}

// function is a Lambda function. It is invoked synchronously: Lambda's own queue
// keeps no order, and would drop a wake unseen once its retries had failed.
type function struct {
	client *lambda.Client
	arn    string
}

func newFunction(config aws.Config, address resource) waker.Destination {
	return function{lambda.NewFromConfig(config), address.String()}
}

func (f function) Deliver(ctx context.Context, p wake.Packet) wake.Outcome {
	out, err := f.client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &f.arn, Payload: kv.Marshal(p)})
	if err != nil {
		return failure("Lambda", err)
	}
	if out.FunctionError != nil {
		// The rest of the payload is a stack trace.
		return wake.Outcome{Error: "the function failed", Response: gjson.GetBytes(out.Payload, "errorMessage").Str}
	}
	requestID, _ := middleware.GetRequestIDMetadata(out.ResultMetadata)
	return wake.Outcome{Response: string(out.Payload), Receipt: waker.Receipt(out.Payload, requestID)}
}
