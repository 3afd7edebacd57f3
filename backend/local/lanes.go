package local

import (
	"context"
	"errors"
	"fmt"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/column"
	"github.com/rouse/rouse/backend/internal/scheduler"
)

const (
	addMessage   = `INSERT INTO messages (scope, lane, accepted, body) VALUES (?, ?, ?, ?)`
	dropMessages = `DELETE FROM messages WHERE scope = ? AND lane = ? AND seq <= ?`
)

func (s store) Send(ctx context.Context, lane string, body []byte) error {
	if err := backend.ValidateSend(s.scope, lane, body); err != nil {
		return err
	}
	if err := s.send(ctx, lane, body, func(*conn, int64) error { return nil }); err != nil {
		return fmt.Errorf("send message: %w", err)
	}
	return nil
}

// send adds a message in the transaction of another change, unless that is refused.
func (s store) send(ctx context.Context, lane string, body []byte, with change) error {
	err := s.b.writeWhileUp(ctx, func(c *conn, now int64) error {
		if err := with(c, now); err != nil {
			return err
		}
		return c.exec(addMessage, s.scope, lane, now, body)
	})
	if err == nil {
		s.b.announce()
	} else if ctx.Err() == nil && !errors.Is(err, backend.ErrConflict) {
		s.b.uptime.noteRefusal()
	}
	return err
}

// findLanes reports the lanes of the messages after w.seenMessage, and returns the highest seq among them.
func (w *workStore) findLanes(ctx context.Context, lane func(scheduler.Key)) (seen int64, err error) {
	var key scheduler.Key
	var newest int64
	err = w.b.readers.each(ctx, `SELECT scope, lane, max(seq) FROM messages NOT INDEXED WHERE seq > ? GROUP BY scope, lane`,
		[]any{w.seenMessage}, []any{&key.Scope, &key.Name, &newest},
		func() bool {
			seen = max(seen, newest)
			lane(key)
			return true
		})
	return seen, err
}

func (w *workStore) Messages(ctx context.Context, lane scheduler.Key, yield func(backend.Message) bool) error {
	var seq, accepted int64
	var body []byte
	return w.b.readers.each(ctx, `SELECT seq, accepted, body FROM messages WHERE scope = ? AND lane = ? ORDER BY seq`,
		[]any{lane.Scope, lane.Name}, []any{&seq, &accepted, &body},
		func() bool {
			return yield(backend.Message{
				Place:      column.Place(lane.Name, w.b.queue, seq),
				AcceptedAt: fromNanos(accepted),
				Body:       body,
			})
		})
}

// FinishMessages makes no write if a commit has removed the messages.
func (w *workStore) FinishMessages(ctx context.Context, lane scheduler.Key, last backend.Place) error {
	seq, err := column.Row(&last, w.b.queue)
	if err != nil {
		return err
	}
	var queued bool
	err = w.b.readers.scan(ctx, `SELECT EXISTS (SELECT 1 FROM messages WHERE seq = ?)`, []any{seq}, &queued)
	if err != nil || !queued {
		return err
	}
	return w.b.writer.exec(ctx, dropMessages, lane.Scope, lane.Name, seq)
}
