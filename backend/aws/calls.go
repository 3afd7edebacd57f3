package aws

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/rouse/rouse/backend/backoff"
)

const (
	// The pauses between a call's attempts add up to between 1.3 and 2.6 seconds.
	maxAttempts = 8
	// answerTimeout ends an attempt on a connection that has gone silent, which the SDK would wait on for ever.
	answerTimeout = 8 * time.Second
	// connectTimeout is for each of TCP and TLS. The SDK allows them longer than a request has.
	connectTimeout = 3 * time.Second
	// A call that has less than shortCall left gives each attempt a third of that, and no less than minAttempt.
	shortCall, minAttempt = 10 * time.Second, 1500 * time.Millisecond
	// callsAtOnce bounds the calls that one operation has under way.
	callsAtOnce = 8
)

var callBackoff = backoff.Policy{First: 25 * time.Millisecond, Max: time.Second}

// retries is the one policy for every service. The SDK's own can pause for 20
// seconds, which is most of the time that a request has.
var retries = retry.NewStandard(func(o *retry.StandardOptions) {
	o.MaxAttempts = maxAttempts
	o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return callBackoff.Jittered(attempt), nil })
	o.RateLimiter = ratelimit.None
	o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(isGarbled))
})

// isGarbled picks out an answer that was cut short, at which the SDK would give up.
func isGarbled(err error) sdk.Ternary {
	if errors.As(err, new(*smithy.DeserializationError)) {
		return sdk.TrueTernary
	}
	return sdk.UnknownTernary
}

func withCallPolicy(cfg sdk.Config) sdk.Config {
	cfg.Retryer, cfg.RetryMaxAttempts = func() sdk.Retryer { return retries }, 0
	cfg.APIOptions = append(slices.Clone(cfg.APIOptions), omitTraceHeader, limitAttempts)
	if cfg.HTTPClient == nil {
		cfg.HTTPClient = awshttp.NewBuildableClient()
	}
	if client, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok {
		cfg.HTTPClient = client.
			WithDialerOptions(func(d *net.Dialer) { d.Timeout = connectTimeout }).
			WithTransportOptions(func(t *http.Transport) {
				t.TLSHandshakeTimeout, t.ResponseHeaderTimeout = connectTimeout, answerTimeout
				t.MaxIdleConnsPerHost = objectsAtOnce
			})
	}
	return cfg
}

// omitTraceHeader keeps the SDK from passing on the header by which Lambda
// counts the hops of a chain. Lambda ends a chain after about 16, and retries,
// polls and ticks go on for longer than that by design.
func omitTraceHeader(stack *middleware.Stack) error {
	_, _ = stack.Build.Remove((*awsmiddleware.RecursionDetection)(nil).ID()) // It fails only if there is none.
	return nil
}

// limitAttempts leaves a call that is short of time, such as a webhook's, room to try again after an attempt that hangs.
func limitAttempts(stack *middleware.Stack) error {
	if stack.ID() == "GetObject" { // Its body is read after the attempt has returned.
		return nil
	}
	return stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("LimitAttempts", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		left := timeLeft(ctx)
		if left >= shortCall {
			return next.HandleFinalize(ctx, in)
		}
		attempt, cancel := context.WithTimeout(ctx, max(left/3, minAttempt))
		defer cancel()
		out, metadata, err := next.HandleFinalize(attempt, in)
		if err != nil && attempt.Err() != nil && ctx.Err() == nil {
			err = fmt.Errorf("no answer: %w", os.ErrDeadlineExceeded) // The SDK retries a timeout, but not an ended context.
		}
		return out, metadata, err
	}), middleware.After)
}

// persist repeats try, with pauses, for as long as it asks and attempts are left.
// It is for the failures that the SDK does not retry, or must not.
func persist(ctx context.Context, try func() (again bool, err error)) error {
	for attempt := 1; ; attempt++ {
		again, err := try()
		if !again || attempt == maxAttempts {
			return err
		}
		if ended := backoff.Sleep(ctx, callBackoff.Jittered(attempt)); ended != nil {
			return errors.Join(ended, err)
		}
	}
}

// persistBatch repeats an SQS batch call with the entries that failed, for which SQS answers 200.
func persistBatch[E any](ctx context.Context, left []E, id func(E) string, call func([]E) (failed []types.BatchResultErrorEntry, err error)) error {
	return persist(ctx, func() (again bool, err error) {
		failed, err := call(left)
		if err != nil || len(failed) == 0 {
			return false, err
		}
		left = slices.DeleteFunc(left, func(e E) bool {
			return !slices.ContainsFunc(failed, func(f types.BatchResultErrorEntry) bool { return sdk.ToString(f.Id) == id(e) })
		})
		again = slices.ContainsFunc(failed, func(f types.BatchResultErrorEntry) bool { return !f.SenderFault })
		return again, fmt.Errorf("SQS refused an entry: %s: %s", sdk.ToString(failed[0].Code), sdk.ToString(failed[0].Message))
	})
}

// drain repeats a DynamoDB batch call with what it left unprocessed. Each call
// processes something, or fails. One that was full needs no pause after it, and
// any other was throttled.
func drain[T any](ctx context.Context, left []T, call func([]T) (unprocessed []T, full bool, err error)) (err error) {
	for throttles := 0; len(left) > 0; {
		var full bool
		if left, full, err = call(left); err != nil {
			return err
		}
		if len(left) > 0 && !full {
			throttles++
			if err := backoff.Sleep(ctx, callBackoff.Jittered(throttles)); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasCode reports whether a service answered with one of these errors.
func hasCode(err error, codes ...string) bool {
	answer, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, answer.ErrorCode())
}
