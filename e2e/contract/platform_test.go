package contract

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/e2e/standin"
)

const (
	visibilityTimeout = 6 * time.Minute
	// scheduleLateness is the most that Scheduler allows itself.
	scheduleLateness = 59 * time.Second
)

// platform plays Lambda's pollers and Scheduler. The stand-in keeps the queues,
// but knows only real time, so the platform times every delay itself.
type platform struct {
	d   *deployment
	sqs *sqs.Client

	mu      sync.Mutex
	delayed []delayed
	hidden  map[string]hidden // by receipt handle
	// sentAt has the times of the lanes' messages, by ID.
	sentAt map[string]time.Time
	// stirred has the queues that may hold something to receive.
	stirred   map[string]bool
	running   int
	lastSweep time.Time
	settled   chan chan struct{}
}

type delayed struct {
	until       time.Time
	queue, body string
}

type hidden struct {
	until time.Time
	queue string
}

func newPlatform(d *deployment) *platform {
	p := &platform{
		d: d, sqs: sqs.NewFromConfig(d.owner), lastSweep: d.clock.Now(),
		hidden: map[string]hidden{}, sentAt: map[string]time.Time{}, stirred: map[string]bool{}, settled: make(chan chan struct{}),
	}
	d.cloud.Hook(p.takeOverDelays)
	return p
}

func (p *platform) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *platform) takeOverDelays(call *standin.Call, next func(*standin.Call) standin.Reply) standin.Reply {
	queue, now := call.Get("QueueUrl").Str, p.d.clock.Now()
	after := func(seconds int64) time.Time { return now.Add(time.Duration(seconds) * time.Second) }
	if strings.HasPrefix(call.Action, "SendMessage") {
		defer p.locked(func() { p.stirred[queue] = true })
	}
	switch {
	case call.Action == "SendMessage" && queue == p.d.settings.LaneQueue:
		var reply standin.Reply
		p.locked(func() { // No one may receive it in between.
			reply = next(call)
			p.sentAt[gjson.GetBytes(reply.Body, "MessageId").Str] = now
		})
		return reply
	case call.Action == "SendMessageBatch":
		var rest []json.RawMessage
		for _, e := range call.Get("Entries").Array() {
			if delay := e.Get("DelaySeconds").Int(); 0 < delay && delay <= 900 {
				p.locked(func() { p.delayed = append(p.delayed, delayed{after(delay), queue, e.Get("MessageBody").Str}) })
			} else {
				rest = append(rest, json.RawMessage(e.Raw))
			}
		}
		if len(rest) == 0 {
			return standin.Answer(struct{}{})
		}
		changed := *call
		changed.Body = standin.Answer(map[string]any{"QueueUrl": queue, "Entries": rest}).Body
		return next(&changed)
	case call.Action == "ChangeMessageVisibilityBatch":
		p.locked(func() {
			for _, e := range call.Get("Entries").Array() {
				p.hidden[e.Get("ReceiptHandle").Str] = hidden{after(e.Get("VisibilityTimeout").Int()), queue}
			}
		})
		return standin.Answer(struct{}{})
	case call.Service == "scheduler":
		at, _ := time.Parse(standin.AtLayout, call.Get("ScheduleExpression").Str)
		if !at.After(now) {
			p.d.t.Errorf("at %v, Scheduler was sent %s", now, call.Body)
		}
		reply := next(call)
		if reply.Status == http.StatusOK {
			name := strings.TrimPrefix(call.Get("Target.Arn").Str, p.d.settings.QueueARNPrefix)
			queue = strings.TrimSuffix(p.d.settings.LaneQueue, path.Base(p.d.settings.LaneQueue)) + name
			p.locked(func() {
				p.delayed = append(p.delayed, delayed{at.Add(scheduleLateness), queue, call.Get("Target.Input").Str})
			})
		}
		return reply
	default:
		return next(call)
	}
}

// Dispatch is backend.Dispatcher's.
func (p *platform) Dispatch(ctx context.Context, h backend.Handler) error {
	var invocations sync.WaitGroup
	defer invocations.Wait()
	var asked chan struct{}
	for ticks := time.Tick(2 * time.Millisecond); ; {
		p.step(ctx, h, &invocations)
		ask := p.settled
		p.locked(func() {
			if asked != nil && p.running == 0 && len(p.stirred) == 0 {
				close(asked)
				asked = nil
			}
		})
		if asked != nil {
			ask = nil
		}
		select {
		case asked = <-ask:
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
	}
}

// Settle returns when Dispatch has found nothing to do.
func (p *platform) Settle(ctx context.Context) error {
	done := make(chan struct{})
	for ask := p.settled; ; ask = nil {
		select {
		case ask <- done:
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *platform) step(ctx context.Context, h backend.Handler, invocations *sync.WaitGroup) {
	if now := p.d.clock.Now(); now.Sub(p.lastSweep) >= time.Minute {
		p.lastSweep = now
		p.check(errorOf(p.d.Sweep(context.WithoutCancel(ctx))))
	}
	p.release()
	var queues []string
	p.locked(func() {
		queues = slices.Collect(maps.Keys(p.stirred))
		clear(p.stirred)
	})
	for _, queue := range queues {
		if event := p.receive(queue); len(event.Records) > 0 {
			p.locked(func() { p.running, p.stirred[queue] = p.running+1, true })
			invocations.Go(func() {
				p.invoke(ctx, queue, event, h)
				p.locked(func() { p.running, p.stirred[queue] = p.running-1, true })
			})
		}
	}
}

// release puts in the queues what has waited long enough.
func (p *platform) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx, now := context.Background(), p.d.clock.Now()
	p.delayed = slices.DeleteFunc(p.delayed, func(m delayed) bool {
		if m.until.After(now) {
			return false
		}
		p.stirred[m.queue] = true
		p.check(errorOf(p.sqs.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &m.queue, MessageBody: &m.body})))
		return true
	})
	for receipt, m := range p.hidden {
		if !m.until.After(now) {
			delete(p.hidden, receipt)
			p.stirred[m.queue] = true
			p.check(errorOf(p.sqs.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{QueueUrl: &m.queue, ReceiptHandle: &receipt})))
		}
	}
}

func (p *platform) receive(queue string) (event events.SQSEvent) {
	out, err := p.sqs.ReceiveMessage(context.Background(), &sqs.ReceiveMessageInput{
		QueueUrl: &queue, MaxNumberOfMessages: 10, MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
	})
	p.check(err)
	if err != nil {
		return event
	}
	for _, m := range out.Messages {
		p.locked(func() {
			if at, ok := p.sentAt[*m.MessageId]; ok {
				m.Attributes["SentTimestamp"] = strconv.FormatInt(at.UnixMilli(), 10)
			}
		})
		event.Records = append(event.Records, events.SQSMessage{MessageId: *m.MessageId, ReceiptHandle: *m.ReceiptHandle, Body: *m.Body, Attributes: m.Attributes})
	}
	return event
}

// invoke handles a batch as an event source mapping would, and returns how many of its messages failed.
func (p *platform) invoke(ctx context.Context, queue string, event events.SQSEvent, h backend.Handler) (failed int) {
	handle := p.d.HandleJobs
	if queue == p.d.settings.LaneQueue {
		handle = p.d.HandleLanes
	}
	failures := handle(ctx, event, h).BatchItemFailures
	for _, r := range event.Records {
		if !slices.Contains(failures, events.SQSBatchItemFailure{ItemIdentifier: r.MessageId}) {
			p.check(errorOf(p.sqs.DeleteMessage(context.WithoutCancel(ctx), &sqs.DeleteMessageInput{QueueUrl: &queue, ReceiptHandle: &r.ReceiptHandle})))
			continue
		}
		p.locked(func() {
			if _, changed := p.hidden[r.ReceiptHandle]; !changed && queue != p.d.settings.LaneQueue {
				p.hidden[r.ReceiptHandle] = hidden{p.d.clock.Now().Add(visibilityTimeout), queue}
			}
		})
	}
	return len(failures)
}

func (p *platform) check(err error) {
	if err != nil {
		p.d.t.Errorf("platform: %v", err)
	}
}
