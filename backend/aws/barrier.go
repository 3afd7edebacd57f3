package aws

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/backoff"
)

// SQS cannot be read without consuming it. So an export has the queued messages moved to the backlogs,
// and learns when that is done from a barrier: a message that it sends behind them in each lane.
const (
	// barrierPatience outlasts the visibility timeout of a batch whose function has crashed.
	barrierPatience = 5 * time.Minute
	barrierPoll     = 100 * time.Millisecond
)

func (m queued) barrier() string {
	e, _ := decodeEnvelope(m.Body) // One that cannot be read is no barrier.
	return e.Barrier
}

// lastBarrier returns the name of an export.
func lastBarrier(batch []queued) (id string) {
	for _, m := range batch {
		if name := m.barrier(); name != "" && name != overflowBarrier {
			id = name
		}
	}
	return id
}

// moveQueued returns once all that the lanes hold now is in their backlogs. The deployment must be paused.
// It moves messages itself, beside the evaluator, which may be what is broken.
func (b *Backend) moveQueued(ctx context.Context, lanes []*backlog) error {
	id, began := rand.Text(), b.now()
	for _, l := range lanes {
		if err := b.send(ctx, envelope{Scope: escaped(l.scope), Lane: escaped(l.lane), Barrier: id}); err != nil {
			return err
		}
	}
	for progressed := time.Now(); ; {
		if err := b.checkUnpaused(ctx); !errors.Is(err, errPaused) {
			return cmp.Or(err, errLapsed)
		}
		records, err := b.receive(ctx, b.settings.LaneQueue)
		if err != nil {
			return err
		}
		kept := b.HandleLanes(ctx, events.SQSEvent{Records: records}, refuser{}).BatchItemFailures
		records = slices.DeleteFunc(records, func(r events.SQSMessage) bool {
			return slices.Contains(kept, events.SQSBatchItemFailure{ItemIdentifier: r.MessageId})
		})
		if err := b.deleteMessages(ctx, b.settings.LaneQueue, records); err != nil {
			return err
		}
		if slices.ContainsFunc(records, func(r events.SQSMessage) bool { return sentAt(r) <= began }) {
			progressed = time.Now()
			continue
		}
		for ; len(lanes) > 0; lanes, progressed = lanes[1:], time.Now() {
			if err := lanes[0].read(ctx); err != nil {
				return err
			}
			if lanes[0].Barrier != id {
				break
			}
		}
		switch {
		case len(lanes) == 0:
			return nil
		case time.Since(progressed) > barrierPatience:
			return fmt.Errorf("the queued messages of scope %q cannot be read; look for \"lane failed\" in the log", lanes[0].scope)
		case len(records) == 0:
			if err := backoff.Sleep(ctx, barrierPoll); err != nil {
				return err
			}
		}
	}
}

// refuser is the handler of an export, which is never called while the deployment is paused.
type refuser struct{ backend.Handler }

func (refuser) HandleMessages(context.Context, string, []backend.Message) (int, error) {
	return 0, errors.New("an export evaluates nothing")
}

// redrive sends the lanes' dead letters back to their lanes, and returns those lanes.
func (b *Backend) redrive(ctx context.Context) (lanes []*backlog, err error) {
	for b.settings.LaneDLQ != "" {
		records, err := b.receive(ctx, b.settings.LaneDLQ)
		if err != nil || len(records) == 0 {
			return lanes, err
		}
		for _, r := range records {
			e, err := decodeEnvelope(r.Body)
			if err != nil {
				return nil, fmt.Errorf("message %s: %w; delete it from the queue", r.MessageId, err)
			}
			l := &backlog{store: store{b, string(e.Scope)}, lane: string(e.Lane)}
			if e.Barrier == "" && groupOf(r) != promptGroup(l.scope, l.lane) {
				e.AcceptedAt = millis(e.acceptedAt(queued{Sent: sentAt(r)}))
				if err := b.send(ctx, e); err != nil {
					return nil, err
				}
				lanes = append(lanes, l)
			}
			if err := b.deleteMessages(ctx, b.settings.LaneDLQ, []events.SQSMessage{r}); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func sentAt(r events.SQSMessage) int64 {
	sent, _ := strconv.ParseInt(r.Attributes["SentTimestamp"], 10, 64) // SQS always gives it.
	return sent
}

// receive returns a batch as Lambda would. It polls long, since a short poll can miss messages.
func (b *Backend) receive(ctx context.Context, url string) (records []events.SQSMessage, err error) {
	out, err := b.sqs.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &url, MaxNumberOfMessages: maxSQSBatch, WaitTimeSeconds: 1,
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
	})
	if err != nil {
		return nil, fmt.Errorf("receive messages: %w", err)
	}
	for _, m := range out.Messages {
		records = append(records, events.SQSMessage{MessageId: *m.MessageId, ReceiptHandle: *m.ReceiptHandle, Body: *m.Body, Attributes: m.Attributes})
	}
	return records, nil
}
