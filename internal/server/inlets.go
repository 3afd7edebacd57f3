package server

import (
	"context"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/stage/receiver"
	"github.com/rouse/rouse/internal/state/source"
)

// NewInletReader returns what takes the messages of the inlets' queues.
func NewInletReader(b backend.Backend, config Config) func(context.Context, source.Inlet, source.Message) error {
	c := config.complete(b)
	return receiver.NewHooks(receiver.Receiver{Backend: b, Clock: c.Clock, Metrics: c.Metrics, Quota: c.quota}, nil, c.Logger).TakeQueued
}
