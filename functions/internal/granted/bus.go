package granted

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/wake"
)

func init() {
	register(kind{name: "eventBus", what: "an event bus", service: "events", resourcePrefix: "event-bus/", open: newBus})
}

// recheckBusAfter spares the account's small quota of calls that describe things.
const recheckBusAfter = time.Minute

// bus is an event bus of EventBridge.
type bus struct {
	withEvidence
	client *eventbridge.Client
	arn    string
	// checkedAt is when it was last not found to be missing, in Unix milliseconds.
	checkedAt atomic.Int64
}

func newBus(config aws.Config, address resource) waker.Destination {
	return &bus{client: eventbridge.NewFromConfig(config), arn: address.String()}
}

func (b *bus) Deliver(ctx context.Context, p wake.Packet) wake.Outcome {
	if err := b.checkExists(ctx); err != nil {
		return failure("EventBridge", err)
	}
	out, err := b.client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{{
		EventBusName: &b.arn, Source: new("rouse"), DetailType: new("Rouse Wake"), Detail: new(string(output(p))),
	}}})
	if err != nil {
		return failure("EventBridge", err)
	}
	// An entry that fails comes back with a 200.
	if len(out.Entries) == 0 {
		return wake.Outcome{HTTPStatus: http.StatusOK, Error: "EventBridge did not say whether it took the event"}
	}
	if code := aws.ToString(out.Entries[0].ErrorCode); code != "" {
		passing := strings.HasPrefix(code, "Internal") || strings.Contains(code, "Throttl")
		return wake.Outcome{HTTPStatus: http.StatusOK, Error: "EventBridge answered " + code, Refused: !passing}
	}
	return wake.Outcome{Receipt: aws.ToString(out.Entries[0].EventId)}
}

// checkExists is needed because EventBridge accepts an event for a bus that does not exist, and drops it.
// It passes over other errors, since the bus of another account cannot be described.
func (b *bus) checkExists(ctx context.Context) error {
	if time.Since(time.UnixMilli(b.checkedAt.Load())) < recheckBusAfter {
		return nil
	}
	_, err := b.client.DescribeEventBus(ctx, &eventbridge.DescribeEventBusInput{Name: &b.arn})
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return err
	}
	b.checkedAt.Store(time.Now().UnixMilli())
	return nil
}
