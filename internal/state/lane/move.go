package lane

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
)

const jobUp = "lane.up"

// MoveJobKinds are those that Starter handles.
var MoveJobKinds = []string{jobUp}

// RedoKey is that of the record in which a store that can split a commit has the lane's last one whole.
func RedoKey() backend.Key { return backend.Key{Collection: "lane-redo", ID: Name()} }

// Moved returns what to load after the rest of a scope, whose last store took events up to an instant. The message starts
// an outage, and has the evaluator complete a commit that the copy has only in part. The job ends the outage once the new store is at work.
func Moved(scope string, upTo time.Time) []backend.Item {
	down := kv.Marshal(envelope{Format: format, Inline: &Message{Source: &Coverage{Down: true}}})
	return []backend.Item{
		{Scope: scope, Message: &backend.QueuedMessage{Lane: Name(), AcceptedAt: upTo, Body: down}},
		{Scope: scope, Job: &backend.Job{ID: "up/" + rand.Text(), Kind: jobUp}},
	}
}

// Starter tells a lane that has been moved that its new store is at work.
type Starter struct{ Backend backend.Backend }

// HandleJob runs a job of one of the MoveJobKinds.
func (s Starter) HandleJob(ctx context.Context, scope string, _ backend.Job) error {
	return Send(ctx, s.Backend.Scope(scope), Message{Source: &Coverage{Up: true}})
}
