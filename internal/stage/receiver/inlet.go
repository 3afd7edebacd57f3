package receiver

import (
	"context"

	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
)

// TakeQueued accepts a message from an inlet's queue. Once it returns, the events are durable.
func (h *Hooks) TakeQueued(ctx context.Context, in source.Inlet, m source.Message) error {
	events, now := in.Events(m), h.Clock.Now()
	_, err := h.send(ctx, in.Scope, source.InletKind, lane.Message{Events: events})
	if err == nil && len(events) > 0 {
		h.noteAccepted(ctx, Delivery{Scope: in.Scope, HookID: in.Source()}, events[len(events)-1], now)
	}
	return err
}
