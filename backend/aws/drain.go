package aws

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
)

// A backlog is evaluated on a prompt: an empty message in a group of its own, so that moving never waits
// for evaluating. Each prompt takes one page and sends the next. The sweep sends one each minute too.

// lateAfter is the age of a backlog's oldest message from which the sweep reports it.
const lateAfter = 5 * time.Minute

func promptGroup(scope, lane string) string { return digest(scope, lane, "backlog") }

func (l *backlog) prompt(ctx context.Context) error {
	return l.b.sendTo(ctx, promptGroup(l.scope, l.lane), envelope{Scope: escaped(l.scope), Lane: escaped(l.lane)}, retries)
}

// countFailure starts the pause that follows a failed try of the first message.
func (l *backlog) countFailure() {
	l.Failures++
	l.RetryAt = l.b.now() + lanePauses.Pause(l.Failures).Milliseconds()
}

// drain gives h one page of the backlog. It returns when the prompt is to come again, or zero if it is not.
func (l *backlog) drain(invocation, work context.Context, h backend.Handler, outages []backend.Outage) (pause time.Duration, err error) {
	if wait := l.RetryAt - l.b.now(); wait > 0 {
		return time.Duration(wholeSeconds(wait)) * time.Second, nil
	}
	p, unsettled, err := l.nextPage(work)
	if err != nil {
		return 0, err
	}
	moved := l.Moved // Each update may read a newer head.
	finished, failure := 0, error(nil)
	if len(p.messages) > 0 {
		if err := l.beginTry(work, len(p.messages)); err != nil {
			return 0, err
		}
		finished, failure = l.deliver(work, h, p.messages, outages)
	}
	failed := failure != nil && work.Err() == nil // A lane that is only slow has no cause to wait.

	ctx, cancel := detached(invocation)
	defer cancel()
	if err := l.finish(ctx, p, finished, failed, timeLeft(work) < -overrun); err != nil {
		return 0, errors.Join(failure, err)
	}
	isEmpty := finished == len(p.messages) && !p.more && l.Moved == moved
	switch {
	case failed:
		return lanePauses.Pause(l.Failures), failure
	case finished == 0 && len(p.messages) > 0:
		return lanePauses.First, failure
	case finished == 0 && unsettled > 0:
		return unsettled, nil
	case isEmpty && l.Overflow.isOpen() && finished == 0:
		return overflowSettles, l.sendBarrier(ctx)
	case isEmpty && !l.Overflow.isOpen():
		err := l.b.apply(ctx, change{op: backend.Delete, address: l.address(backlogHead), expect: l.version})
		if !errors.Is(err, backend.ErrConflict) {
			return 0, err
		}
	}
	return 0, l.prompt(ctx)
}

// nextPage returns the messages to try now, and for how long the overflow holds back any others.
func (l *backlog) nextPage(ctx context.Context) (p page, unsettled time.Duration, err error) {
	if p, err = l.readPage(ctx, address{}, l.Done); err != nil {
		return p, 0, err
	}
	p, unsettled = l.withoutUnsettled(p)
	if l.isSuspect() {
		p, err = l.withOverflow(ctx, p, l.Overflow.Done, 1)
		return p.cut(1), unsettled, err
	}
	p, err = l.withOverflow(ctx, p, l.Overflow.Done, overflowPage)
	return p, unsettled, err
}

// finish records a try of a page, and then deletes what is no longer needed.
func (l *backlog) finish(ctx context.Context, p page, finished int, failed, overran bool) error {
	done := p.messages[:finished]
	err := l.update(ctx, func() bool {
		if finished > 0 && !reached(done[finished-1].Place, l.Done) {
			l.Done, l.Waiting, l.Failures = done[finished-1].Place, max(l.Waiting-countFromSQS(done), 0), 0
			l.Oldest = p.messages[min(finished, len(p.messages)-1)].Sent
			l.finishOverflow(done)
		}
		if failed {
			l.countFailure()
		}
		l.endTry(finished, overran)
		return l.exists() && len(p.messages) > 0
	})
	if err != nil {
		return err
	}
	l.b.dropOverflow(ctx, done)
	return l.dropParts(ctx, p.partsOf(done))
}

// promptBacklogs covers a prompt that was lost, and reports the lanes that are late.
func (b *Backend) promptBacklogs(ctx context.Context) error {
	all, err := b.backlogs(ctx)
	var prompts errgroup.Group
	prompts.SetLimit(callsAtOnce)
	for _, l := range all {
		if waited := time.Duration(b.now()-l.Oldest) * time.Millisecond; waited >= lateAfter {
			b.log.WarnContext(ctx, "lane is late", "scope", l.scope, "waited", waited.String())
		}
		prompts.Go(func() error { return l.prompt(ctx) })
	}
	return cmp.Or(err, prompts.Wait())
}
