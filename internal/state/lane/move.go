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

// RedoKey is the key of the redo record: a whole copy of the lane's last commit, kept on stores that can apply a commit in part.
func RedoKey() backend.Key { return backend.Key{Collection: "lane-redo", ID: Name()} }

// Moved returns the items that an import adds to a scope whose old store took events until upTo. The message starts an
// outage, and makes the evaluator complete any commit that was exported in part. The job ends the outage once the new store runs jobs.
func Moved(scope string, upTo time.Time) []backend.Item {
	down := kv.Marshal(envelope{Format: format, Inline: &Message{Source: &Coverage{Down: true}}})
	return []backend.Item{
		{Scope: scope, Message: &backend.QueuedMessage{Lane: Name(), AcceptedAt: upTo, Body: down}},
		{Scope: scope, Job: &backend.Job{ID: "up/" + rand.Text(), Kind: jobUp}},
	}
}

// Starter ends the outage that Moved starts.
type Starter struct{ Backend backend.Backend }

// HandleJob runs a job of one of the MoveJobKinds.
func (s Starter) HandleJob(ctx context.Context, scope string, _ backend.Job) error {
	return Send(ctx, s.Backend.Scope(scope), Message{Source: &Coverage{Up: true}})
}
