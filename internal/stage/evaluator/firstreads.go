package evaluator

import (
	"context"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/state/lane"
)

// FirstReads implements backend.Prefetcher. It names the records of the first Get in run.load.
func (e *Evaluator) FirstReads(scope string, messages []backend.Message) []backend.Key {
	if !e.states.has(scope) {
		return []backend.Key{lane.CheckpointKey(), lane.RedoKey()}
	}
	r := e.newRun(scope, nil)
	r.messages = messages
	return append(r.decodeAhead(context.Background()), lane.CheckpointKey()) // It reads no blob.
}

func (c *stateCache) has(scope string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lanes.Contains(scope)
}
