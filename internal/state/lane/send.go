package lane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
)

const (
	format = 1
	// inlineBytes leaves room for a parked message to fit in a record.
	inlineBytes = 192 << 10
)

// Name returns the lane that a scope's messages take. It is the one place to
// change when a busy scope is to be split.
func Name() string { return "main" }

// envelope is the body of a lane's message. It holds the message, or names the blob that does.
type envelope struct {
	Format int      `json:"format"`
	Inline *Message `json:"inline,omitzero"`
	Blob   string   `json:"blob,omitzero"`
}

// Send returns once m is durably in the scope's lane.
func Send(ctx context.Context, store backend.Store, m Message) (err error) {
	events, endSpan := traceAccept(ctx, m.Events)
	defer func() { endSpan(err) }()
	m.Events = events
	body := kv.Marshal(envelope{Format: format, Inline: &m})
	var blob string
	if len(body) > inlineBytes {
		// The blob has no expiry, since nothing bounds the wait in the lane. The evaluator removes it.
		blob = "message/" + rand.Text()
		if err := store.PutBlob(ctx, blob, []byte(gjson.GetBytes(body, "inline").Raw), time.Time{}); err != nil {
			return fmt.Errorf("store blob: %w", err)
		}
		body = kv.Marshal(envelope{Format: format, Blob: blob})
	}
	if err := store.Send(ctx, Name(), body); err != nil {
		if errors.Is(err, backend.ErrBusy) { // After any other error the message may have been sent.
			dropBlob(ctx, store, kv.Payload{Blob: blob})
		}
		return fmt.Errorf("send to lane: %w", err)
	}
	return nil
}

// CommitChange commits c and sends change to the lane. If the store cannot do both in one
// transaction, backstop is committed too: a job that sends the change if this process dies in between.
func CommitChange(ctx context.Context, store backend.Store, c backend.Commit, change Change, backstop backend.Job) error {
	m := Message{Change: &change}
	if sending, ok := store.(backend.SendingStore); ok {
		return sending.CommitAndSend(ctx, c, Name(), kv.Marshal(envelope{Format: format, Inline: &m}))
	}
	c.Jobs = append(c.Jobs, backstop)
	if err := store.Commit(ctx, c); err != nil {
		return err
	}
	return Send(ctx, store, m)
}

// Decode reads the body of a lane's message. blob names what to delete once the
// message is finished, if anything.
func Decode(ctx context.Context, store backend.Store, body []byte) (m Message, blob string, err error) {
	var e envelope
	err = kv.Unmarshal(body, &e)
	switch {
	case e.Format != format && (err == nil || e.Format != 0):
		return m, "", fmt.Errorf("%w: the message has format %d, and this version of Rouse reads %d", kv.ErrDamaged, e.Format, format)
	case err != nil:
		return m, "", fmt.Errorf("%w: %w", kv.ErrDamaged, err)
	case e.Inline != nil:
		return *e.Inline, "", nil
	default:
		err = kv.Payload{Blob: e.Blob}.Decode(ctx, store, &m)
		return m, e.Blob, err
	}
}
