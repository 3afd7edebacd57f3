package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/backoff"
)

const (
	// sequenceDigits holds the 128 bits of a sequence number.
	sequenceDigits = 39
	// A lane is behind if it fills half of a batch with messages, and the first has waited this long.
	behindAfter = 15 * time.Second
	// slowLane is how long a lane may keep the others of its batch waiting.
	slowLane = 2 * time.Second
)

var lanePauses = backoff.Policy{First: time.Second, Max: time.Minute}

// HandleLanes gives h a batch from the lane queue, its lanes side by side. A lane that fails or is behind
// moves to its backlog. The response names the messages that are neither finished nor moved,
// so the event source mapping must have ReportBatchItemFailures set.
func (b *Backend) HandleLanes(ctx context.Context, event events.SQSEvent, h backend.Handler) events.SQSEventResponse {
	ctx = unpaused(ctx) // A lane that has begun before an export ends its batch.
	work, cancel := working(ctx)
	defer cancel()
	var groups []*group
	for _, records := range byGroup(event.Records) {
		groups = append(groups, &group{backlog: backlog{store: store{b: b}}, records: records})
	}
	handleSideBySide(ctx, work, groups, h)
	for _, g := range groups {
		if g.isDeferred {
			for _, other := range groups {
				other.release(work)
			}
			b.expectCrash(ctx, g.records)
			g.handle(ctx, work, h)
		}
	}

	ctx, cancel = detached(ctx)
	defer cancel()
	var left []events.SQSMessage
	var entries []types.ChangeMessageVisibilityBatchRequestEntry
	for _, g := range groups {
		left, entries = append(left, g.records[g.finished:]...), appendVisibility(entries, g.records[g.finished:], g.pause)
	}
	if err := b.changeVisibility(ctx, entries); err != nil {
		b.log.WarnContext(ctx, "a lane will pause for the whole visibility timeout", "error", err)
	}
	return failing(left)
}

// handleSideBySide handles all groups but the suspects, whose crash would take the others along.
func handleSideBySide(invocation, work context.Context, groups []*group, h backend.Handler) {
	var running, releasing sync.WaitGroup
	patience, allDone := context.WithTimeout(context.Background(), slowLane)
	for _, g := range groups {
		running.Add(1)
		releasing.Go(func() {
			g.begin(invocation, work, h)
			running.Done()
			<-patience.Done()
			if len(groups) > 1 && errors.Is(patience.Err(), context.DeadlineExceeded) {
				g.release(work)
			}
		})
	}
	running.Wait()
	allDone()
	releasing.Wait()
}

func byGroup(records []events.SQSMessage) (groups [][]events.SQSMessage) {
	index := map[string]int{}
	for _, r := range records {
		group := groupOf(r)
		if _, seen := index[group]; !seen {
			index[group], groups = len(groups), append(groups, nil)
		}
		groups[index[group]] = append(groups[index[group]], r)
	}
	return groups
}

func groupOf(r events.SQSMessage) string { return r.Attributes["MessageGroupId"] }

func receipts(r events.SQSMessage) int {
	count, _ := strconv.Atoi(r.Attributes["ApproximateReceiveCount"])
	return max(count, 1)
}

// deliver gives h the messages that come before the first that cannot be read, and returns how many
// of the batch are finished.
func (l *backlog) deliver(ctx context.Context, h backend.Handler, batch []queued, outages []backend.Outage) (finished int, err error) {
	loaded := sync.OnceValue(func() error { return l.b.checkLoaded(ctx) })
	var messages []backend.Message
	var indexes []int // of each message in the batch, and last of where the reading ended
	var unread error
	end := len(batch)
	for i, m := range batch {
		e, err := l.open(m)
		if err == nil && e.AcceptedAt != 0 {
			err = loaded() // Were it evaluated now, it could set off a tick that overtakes those still to be loaded.
		}
		if err != nil {
			end, unread = i, err
			break
		}
		if e.Barrier == "" {
			indexes = append(indexes, i)
			messages = append(messages, backend.Message{Place: m.Place, AcceptedAt: e.acceptedAt(m), Deliveries: 1, Body: e.Body, Outages: outages})
		}
	}
	indexes = append(indexes, end)
	if len(messages) > 0 {
		messages[0].Deliveries += l.Failures
		messages[0].Crashes = l.Crashes
		err = recovering(func() (err error) {
			finished, err = h.HandleMessages(ctx, l.scope, messages)
			return err
		})
	}
	return indexes[min(max(finished, 0), len(messages))], cmp.Or(err, unread)
}

func (l *backlog) open(m queued) (envelope, error) {
	e, err := decodeEnvelope(m.Body)
	if err == nil && (string(e.Scope) != l.scope || string(e.Lane) != l.lane) {
		err = errors.New("the message is not in its lane's group")
	}
	if err != nil {
		return e, fmt.Errorf("read message %s: %w", m.Place.Sequence, err)
	}
	return e, nil
}

func (e envelope) acceptedAt(m queued) time.Time { return fromMillis(cmp.Or(e.AcceptedAt, m.Sent)) }

func appendVisibility(entries []types.ChangeMessageVisibilityBatchRequestEntry, records []events.SQSMessage, pause time.Duration) []types.ChangeMessageVisibilityBatchRequestEntry {
	for _, r := range records {
		entries = append(entries, types.ChangeMessageVisibilityBatchRequestEntry{
			Id: new(strconv.Itoa(len(entries))), ReceiptHandle: &r.ReceiptHandle, VisibilityTimeout: int32(pause.Seconds()),
		})
	}
	return entries
}

// changeVisibility takes one batch, as Lambda gives no more than that from a FIFO queue.
func (b *Backend) changeVisibility(ctx context.Context, batch []types.ChangeMessageVisibilityBatchRequestEntry) error {
	if len(batch) == 0 {
		return nil
	}
	id := func(e types.ChangeMessageVisibilityBatchRequestEntry) string { return *e.Id }
	return persistBatch(ctx, batch, id, func(left []types.ChangeMessageVisibilityBatchRequestEntry) ([]types.BatchResultErrorEntry, error) {
		out, err := b.sqs.ChangeMessageVisibilityBatch(ctx, &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &b.settings.LaneQueue, Entries: left})
		if err != nil {
			return nil, err
		}
		return out.Failed, nil
	})
}

// deleteMessages takes one batch.
func (b *Backend) deleteMessages(ctx context.Context, url string, records []events.SQSMessage) error {
	if len(records) == 0 {
		return nil
	}
	batch := make([]types.DeleteMessageBatchRequestEntry, len(records))
	for i, r := range records {
		batch[i] = types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: &r.ReceiptHandle}
	}
	id := func(e types.DeleteMessageBatchRequestEntry) string { return *e.Id }
	return persistBatch(ctx, batch, id, func(left []types.DeleteMessageBatchRequestEntry) ([]types.BatchResultErrorEntry, error) {
		out, err := b.sqs.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: &url, Entries: left})
		if err != nil {
			return nil, err
		}
		return out.Failed, nil
	})
}
