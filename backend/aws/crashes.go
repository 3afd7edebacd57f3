package aws

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-lambda-go/events"
)

// A function that runs out of memory or time reports nothing, and SQS's count of receipts includes throttled
// invocations. So a message that comes a second time moves to the backlog, where each try is noted before it
// begins. A note that is still there at the next try is a crash. The messages of that try are then suspects,
// which are tried one at a time, and with no other lane in the process, until it is known which is to blame.

// overrun is how long after its context has ended a handler may return, and still be taken to have waited for the store.
const overrun = time.Second

// tries is the part of a backlog's head that counts crashes.
type tries struct {
	// Trying is the number of messages of a try that has begun and not ended.
	Trying int `json:"trying,omitzero"`
	// Suspects is how many of the first messages were in a try that crashed.
	Suspects int `json:"suspects,omitzero"`
	// Crashes counts the tries that crashed with the first message alone.
	Crashes int `json:"crashes,omitzero"`
}

func (t tries) isSuspect() bool { return t.Trying > 0 || t.Suspects > 0 }

// beginTry notes that so many messages are about to be handled.
func (l *backlog) beginTry(ctx context.Context, messages int) error {
	if l.Trying > 0 {
		l.b.log.WarnContext(ctx, "lane failed", "scope", l.scope, "error", "the function crashed, or ran out of memory or time")
	}
	err := l.update(ctx, func() bool {
		if l.Trying == 1 {
			l.Crashes++
		}
		l.Suspects, l.Trying = max(l.Suspects, l.Trying), messages
		return l.exists()
	})
	if err != nil {
		return fmt.Errorf("note a try: %w", err)
	}
	return nil
}

// endTry changes the head for a try that has just returned. One that computed past its time and
// finished nothing stays noted, since it would only do the same again.
func (t *tries) endTry(finished int, overran bool) {
	if finished > 0 {
		t.Suspects, t.Crashes = max(t.Suspects-finished, 0), 0
	}
	if finished > 0 || !overran {
		t.Trying = 0
	}
}

// expectCrash has a suspect's prompts come again just after the invocation's end, and not after the queue's long visibility timeout.
func (b *Backend) expectCrash(invocation context.Context, prompts []events.SQSMessage) {
	entries := appendVisibility(nil, prompts, timeLeft(invocation)+wrapUp)
	_ = b.changeVisibility(invocation, entries) // They then only come later.
}
