package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/column"
)

// writers is how many transactions are under way at once. A scope always has the same one, so they never wait for each other.
const writers = 3

var errFenced = errors.New("another replica has taken over this work")

// request is one atomic change to a scope.
type request struct {
	scope string
	backend.Commit
	// handledRow is that of Commit.Handled, or 0.
	handledRow int64
	message    *backend.QueuedMessage
	outcome    *jobOutcome
	// session, unless zero, must not have ended.
	session int64

	// refusal is why nothing was written, although the group was.
	refusal error
}

// jobOutcome ends the run of a job: for good, or until retry.
type jobOutcome struct {
	id    string
	row   int64
	retry time.Time
}

func (s store) Commit(ctx context.Context, c backend.Commit) error {
	if err := backend.ValidateCommit(s.scope, c); err != nil {
		return err
	}
	return s.commit(ctx, c, nil)
}

func (s store) CommitBulk(ctx context.Context, c backend.Commit) error {
	if err := backend.ValidateBulk(s.scope, c); err != nil {
		return err
	}
	return s.commit(ctx, c, nil)
}

func (s store) CommitAndSend(ctx context.Context, c backend.Commit, lane string, body []byte) error {
	if err := cmp.Or(backend.ValidateCommit(s.scope, c), backend.ValidateSend(s.scope, lane, body)); err != nil {
		return err
	}
	s.b.replica.start()
	return s.commit(ctx, c, &backend.QueuedMessage{Lane: lane, Body: body})
}

func (s store) commit(ctx context.Context, c backend.Commit, m *backend.QueuedMessage) error {
	handled, err := column.Row(c.Handled, s.b.queue)
	if err != nil {
		return err
	}
	err = s.b.write(ctx, &request{scope: s.scope, Commit: c, handledRow: handled, message: m})
	if err != nil && !errors.Is(err, backend.ErrConflict) {
		return fmt.Errorf("commit: %w", err)
	}
	return err
}

func (s store) Send(ctx context.Context, lane string, body []byte) error {
	if err := backend.ValidateSend(s.scope, lane, body); err != nil {
		return err
	}
	s.b.replica.start()
	err := s.b.write(ctx, &request{scope: s.scope, message: &backend.QueuedMessage{Lane: lane, Body: body}})
	if err != nil {
		return fmt.Errorf("send message: %w", err)
	}
	return nil
}

// write makes a request, under the session of the handler that it comes from, if any.
func (b *Backend) write(ctx context.Context, r *request) error {
	t := b.taskOf(ctx)
	if t != nil {
		r.session = t.session
	}
	if err := b.writes[scopeSlot(r.scope)%writers].do(ctx, r); err != nil || r.refusal != nil {
		return cmp.Or(err, r.refusal)
	}
	if t != nil {
		t.note(r)
	}
	b.listeners.Tell(r.scope, r.Writes)
	return nil
}

func (b *Backend) writeGroup(ctx context.Context, group []*request) error {
	var locks []int64
	for _, r := range group {
		locks = append(locks, b.lockOf(r.scope))
	}
	slices.Sort(locks) // All replicas take them in one order, and so never deadlock.
	var fenced, conflicts []int32
	queued, args := b.writeArguments(group, false, slices.Compact(locks))
	if _, err := b.call(ctx, callWrite, args, []any{&fenced, &conflicts}, nil); err != nil {
		return err
	}
	for _, i := range conflicts {
		group[i].refusal = backend.ErrConflict
	}
	for _, i := range fenced {
		group[i].refusal = errFenced
	}
	b.announce(group)
	b.noteQueued(queued)
	return nil
}
