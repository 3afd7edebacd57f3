package aws

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/rouse/rouse/backend"
)

const (
	// throttlesBeforeOverflow lets a short burst through SQS, since an overflow makes its lane some seconds late.
	throttlesBeforeOverflow = 3
	// overflowLag is a wait in SQS which shows that not even moving keeps up.
	overflowLag = behindAfter + 5*time.Second

	// A yielding sender is refused if the backlog is this long, or if messages wait this long in SQS even to be moved.
	maxBacklog = 100_000
	maxLag     = time.Minute
	// A process reads a lane's backlog only after so many sends with no quiet spell, so a quiet lane costs no read.
	busySends, quietSpell = 10, time.Minute
	// loadMemory is the least time between such reads.
	loadMemory = 5 * time.Second
)

func (s store) Send(ctx context.Context, lane string, body []byte) error {
	if err := backend.ValidateSend(s.scope, lane, body); err != nil {
		return err
	}
	began := fromMillis(s.b.now())
	work, cancel := working(ctx)
	defer cancel()
	l, e := &backlog{store: s, lane: lane}, envelope{Scope: escaped(s.scope), Lane: escaped(lane), Body: body}
	var err error
	switch load := l.countSend(work); {
	case !backend.IsYielding(ctx):
		err = l.insist(work, e, load)
	case load.waiting >= maxBacklog || load.lag > maxLag:
		err = backend.ErrBusy
	default:
		err = s.b.offer(work, e, 1)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if err := s.noteRefusal(ctx, began); err != nil {
		s.b.log.WarnContext(ctx, "an outage was not noted, so deadlines will not wait for its events", "scope", s.scope, "error", err)
	}
	return err
}

// insist sends a message whose sender may not try again: to SQS if the lane's group has room and keeps up, and else to the overflow.
func (l *backlog) insist(ctx context.Context, e envelope, load laneLoad) error {
	if now := l.b.now(); now < load.overflow.Until {
		return l.b.putOverflow(ctx, load.overflow, now, e)
	}
	if load.lag < overflowLag {
		if err := l.b.offer(ctx, e, throttlesBeforeOverflow); !errors.Is(err, backend.ErrBusy) {
			return err
		}
	}
	err := l.openOverflow(ctx)
	now := l.b.now()
	if err != nil || now >= l.Overflow.Until {
		return l.b.send(ctx, e) // With the table in trouble, SQS is the only way left.
	}
	l.b.traffic.noteOverflow(l.address(backlogHead), l.Overflow)
	return l.b.putOverflow(ctx, l.Overflow, now, e)
}

func (b *Backend) send(ctx context.Context, e envelope) error {
	return b.sendTo(ctx, digest(string(e.Scope), string(e.Lane)), e, retries)
}

// offer is send, but returns ErrBusy once SQS has throttled it so many times.
func (b *Backend) offer(ctx context.Context, e envelope, throttles int) error {
	policy := &impatientRetries{RetryerV2: retries, throttlesLeft: throttles}
	err := b.sendTo(ctx, digest(string(e.Scope), string(e.Lane)), e, policy)
	if isThrottle(err) && !policy.unsure {
		return fmt.Errorf("%w: %w", backend.ErrBusy, err)
	}
	return err
}

func (b *Backend) sendTo(ctx context.Context, group string, e envelope, policy sdk.RetryerV2) error {
	_, err := b.sqs.SendMessage(ctx, &sqs.SendMessageInput{
		QueueUrl: &b.settings.LaneQueue, MessageBody: e.encode(), MessageGroupId: &group,
		// The SDK's retries share this, and no other send does.
		MessageDeduplicationId: new(rand.Text()),
	}, func(o *sqs.Options) { o.Retryer = policy })
	if err != nil {
		return fmt.Errorf("send message: %w", err)
	}
	return nil
}

// impatientRetries is the retry policy of one send. It differs from the usual one only when SQS throttles.
type impatientRetries struct {
	sdk.RetryerV2
	throttlesLeft int
	// unsure says that an attempt has failed in another way, so the message may be in the queue.
	unsure bool
}

func (r *impatientRetries) IsErrorRetryable(err error) bool {
	r.unsure = r.unsure || !isThrottle(err)
	if r.unsure {
		return r.RetryerV2.IsErrorRetryable(err)
	}
	r.throttlesLeft--
	return r.throttlesLeft > 0
}

func isThrottle(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// laneLoad is what this process last learned of a lane's backlog.
type laneLoad struct {
	// sends counts those since readAt, of which the last was at sentAt.
	sends          int
	readAt, sentAt int64

	waiting int
	// lag is how long messages have lately waited in SQS to be moved.
	lag      time.Duration
	overflow overflow
}

func (load *laneLoad) isQuiet(now int64) bool { return now-load.sentAt >= quietSpell.Milliseconds() }

// traffic has the lanes that this process has lately sent to.
type traffic struct {
	mu       sync.Mutex
	prunedAt int64
	lanes    map[address]*laneLoad
}

// countSend returns the lane's load. If the backlog cannot be read, there is taken to be none.
func (l *backlog) countSend(ctx context.Context) laneLoad {
	t, now := &l.b.traffic, l.b.now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if now-t.prunedAt >= quietSpell.Milliseconds() {
		t.prunedAt = now
		maps.DeleteFunc(t.lanes, func(_ address, load *laneLoad) bool { return load.isQuiet(now) })
	}
	load := t.of(l.address(backlogHead))
	if load.isQuiet(now) {
		*load = laneLoad{}
	}
	load.sends, load.sentAt = load.sends+1, now
	isBusy := load.sends >= busySends || load.waiting > 0 || load.lag > 0
	if isBusy && now-load.readAt >= loadMemory.Milliseconds() {
		load.sends, load.readAt, load.waiting, load.lag = 0, now, 0, 0
		if l.read(ctx) == nil {
			load.waiting, load.lag = l.Waiting, l.recentLag()
		}
	}
	return *load
}

func (l *backlog) recentLag() time.Duration {
	if l.b.now()-l.MovedAt >= maxLag.Milliseconds() {
		return 0
	}
	return time.Duration(l.Lag) * time.Millisecond
}

func (t *traffic) noteOverflow(head address, o overflow) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.of(head).overflow = o
}

// of adds the lane if it is new. The caller holds the lock.
func (t *traffic) of(head address) *laneLoad {
	if t.lanes[head] == nil {
		t.lanes[head] = &laneLoad{}
	}
	return t.lanes[head]
}
