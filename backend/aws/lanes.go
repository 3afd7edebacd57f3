package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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

// group is the records of one message group in a batch, with what the table says of their lane.
type group struct {
	backlog
	records []events.SQSMessage
	// prompts says that the records are prompts for the backlog, and not the lane's messages.
	prompts bool
	// paused says that an export is under way.
	paused  bool
	outages []backend.Outage
	// items are all that was read with the lane's head.
	items map[address]item
	// isDeferred says that the group waits for the others of its batch.
	isDeferred bool
	// uncounted is how many messages this process has moved by its last shortcut.
	uncounted int

	// SQS may delete the first records, up to finished, and has deleted those up to released. The others come again after pause.
	finished, released int
	pause              time.Duration
}

// begin handles the group, unless it has to be deferred.
func (g *group) begin(invocation, work context.Context, h backend.Handler) {
	var moved bool
	err := g.identify()
	if err == nil {
		moved, err = g.moveByShortcut(work)
	}
	if err == nil && !moved {
		err = g.load(work, h)
	}
	switch {
	case err != nil || moved:
		g.conclude(invocation, err)
	case g.prompts && g.isSuspect():
		g.isDeferred = true
	default:
		g.handle(invocation, work, h)
	}
}

// identify finds the lane that the records belong to.
func (g *group) identify() error {
	named := slices.ContainsFunc(g.records, func(r events.SQSMessage) bool {
		e, _ := decodeEnvelope(r.Body) // One of another format may still name its lane.
		g.scope, g.lane = string(e.Scope), string(e.Lane)
		g.prompts = groupOf(r) == promptGroup(g.scope, g.lane)
		return g.prompts || groupOf(r) == digest(g.scope, g.lane)
	})
	if !named {
		return fmt.Errorf("message %s is not in the group of any lane", g.records[0].MessageId)
	}
	return nil
}

func (g *group) load(ctx context.Context, h backend.Handler) error {
	head, outage := g.address(backlogHead), recordAddress(g.scope, outageKey)
	items, err := g.b.getTogether(ctx, []address{head, outage, pauseMarker}, g.firstReads(h))
	if err != nil {
		return fmt.Errorf("read lane: %w", err)
	}
	g.items, g.paused = items, items[pauseMarker].live(g.b.now())
	if g.outages, err = outagesIn(items[outage]); err != nil {
		return err
	}
	if g.outages, err = g.b.withRedeployments(ctx, g.outages); err != nil {
		return err
	}
	return g.setHead(items[head])
}

// handle runs h under work, which ends before the invocation does.
func (g *group) handle(invocation, work context.Context, h backend.Handler) {
	var err error
	switch {
	case !g.prompts:
		g.finished, err = g.take(invocation, work, h)
	case g.paused || !g.exists():
		g.finished = len(g.records)
	default:
		g.pause, err = g.drain(invocation, work, h, g.outages)
		g.finished = len(g.records)
		if g.pause > 0 || err != nil {
			g.finished-- // One prompt is enough.
		}
	}
	g.conclude(invocation, err)
}

func (g *group) conclude(ctx context.Context, err error) {
	if err != nil {
		g.b.log.WarnContext(ctx, "lane failed", "scope", g.scope, "error", err)
	}
	g.pause = cmp.Or(g.pause, lanePauses.Pause(receipts(g.records[min(g.finished, len(g.records)-1)])))
}

// release deletes the finished records. Lambda does so only when the invocation has ended well, and until then SQS holds back the lane.
func (g *group) release(ctx context.Context) {
	_ = g.b.deleteMessages(ctx, g.b.settings.LaneQueue, g.records[g.released:g.finished])
	g.released = g.finished
}

// take evaluates a lane's messages if it can, moves the rest to the backlog, and returns how many SQS may delete.
func (g *group) take(invocation, work context.Context, h backend.Handler) (finished int, err error) {
	batch, err := g.queued()
	if err != nil {
		return 0, err
	}
	var failure error
	if !g.exists() && !g.paused && !g.mustMove(batch) {
		if finished, failure = g.deliver(withPrefetched(work, g.items), h, batch, g.outages); finished == len(batch) {
			return finished, failure
		}
	}
	failed := failure != nil && work.Err() == nil

	ctx, cancel := detached(invocation)
	defer cancel()
	isBehind := g.isBehind(batch) && !g.paused
	began, err := g.add(ctx, batch[finished:], func() {
		g.Waiting += g.uncounted
		if isBehind {
			g.Overflow.extend(g.b.now())
		}
		if failed {
			g.countFailure()
		}
		if g.paused {
			g.Barrier = cmp.Or(lastBarrier(batch), g.Barrier)
		}
	})
	if err != nil {
		return finished, errors.Join(failure, fmt.Errorf("move to backlog: %w", err))
	}
	if isBehind {
		g.openShortcut()
	}
	if (began || g.isRepeat()) && !g.paused { // An earlier try may have begun the backlog and died.
		err = g.prompt(ctx)
	}
	return len(batch), errors.Join(failure, err)
}

func (g *group) isRepeat() bool { return receipts(g.records[0]) > 1 }

// mustMove reports whether a batch is behind, or may be what has made the function crash.
func (g *group) mustMove(batch []queued) bool { return g.isRepeat() || g.isBehind(batch) }

func (g *group) isBehind(batch []queued) bool {
	return len(batch) >= maxSQSBatch/2 && g.b.now()-batch[0].Sent >= behindAfter.Milliseconds()
}

func (g *group) queued() (batch []queued, err error) {
	for _, r := range g.records {
		sequence := r.Attributes["SequenceNumber"]
		sent, err := strconv.ParseInt(r.Attributes["SentTimestamp"], 10, 64)
		if sequence == "" || len(sequence) > sequenceDigits || err != nil {
			return nil, fmt.Errorf("message %s lacks a SequenceNumber or a SentTimestamp", r.MessageId)
		}
		place := backend.Place{Lane: g.lane, Queue: digest(g.b.settings.LaneQueue), Sequence: strings.Repeat("0", sequenceDigits-len(sequence)) + sequence}
		batch = append(batch, queued{Place: place, Sent: sent, Body: r.Body})
	}
	return batch, nil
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
