package lane

import (
	"encoding/json"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/access/audit"
)

// Message is one entry of a lane. Its parts are applied in the order of its fields.
type Message struct {
	// Key, if set, makes a later message with the same key a duplicate.
	Key string `json:"key,omitzero"`
	// Unparks names the parked message that this one repeats, and Replayer says who asked for that.
	Unparks  string       `json:"unparks,omitzero"`
	Replayer audit.Author `json:"replayer,omitzero"`
	Events   []Event      `json:"events,omitzero"`
	Change   *Change      `json:"change,omitzero"`
	Source   *Coverage    `json:"source,omitzero"`
	Verdict  *Verdict     `json:"verdict,omitzero"`
	// Interests say until which instant each topic of package subscription has subscribers.
	Interests  map[string]int64 `json:"interests,omitzero"`
	Occurrence *Occurrence      `json:"occurrence,omitzero"`
	// Tick is the instant for which this tick was asked.
	Tick int64 `json:"tick,omitzero"`
}

// Event is an accepted event. The evaluator fills in what it lacks.
type Event struct {
	// ID is empty if the sender gave none; generated IDs ascend in lane order.
	ID      string `json:"id,omitzero"`
	Source  string `json:"source,omitzero"`
	Name    string `json:"name"`
	TraceID string `json:"trace,omitzero"`
	// Arguments stands for those of the subscription that the event came through, if any.
	Arguments string `json:"arguments,omitzero"`
	// Time is in milliseconds. If nil, the event takes the lane's time.
	Time *int64 `json:"time,omitzero"`
	// Clamp pulls a Time that is ahead of arrival back to it.
	Clamp bool `json:"clamp,omitzero"`
	// Test says that the operator posted the event, which may therefore stand in for a source's.
	Test bool `json:"test,omitzero"`
	// Happening, if set, is shared by the events in which different sources report the same thing. The log marks all but the first as copies.
	Happening string `json:"happening,omitzero"`
	// Data is valid JSON, and never empty.
	Data json.RawMessage `json:"data"`
	// Attributes is a JSON object of what the sender said outside the data, or nil.
	Attributes json.RawMessage `json:"attributes,omitzero"`
}

// Occurrence is an event of a subscription, which is to wake a target.
type Occurrence struct {
	Subscription string      `json:"subscription"`
	Owner        string      `json:"owner"`
	Target       plan.Target `json:"target"`
	Event        Event       `json:"event"`
}

// Change is the state that a trigger is to have from this position in the lane on.
// It holds all of that state, so a repeated or overtaken change can be ignored.
type Change struct {
	TriggerID string `json:"triggerId"`
	Owner     string `json:"owner"`
	// Revision ascends with each change to this trigger ID.
	Revision uint64 `json:"revision"`
	// Incarnation counts how often the ID has been created.
	Incarnation uint64 `json:"incarnation"`
	// Version names the definition in force, within the incarnation.
	Version string `json:"version"`
	// Status is active, paused or deleted.
	Status core.Status `json:"status"`
	// Since, if set, is the past instant from which a new version replays the log.
	Since *int64 `json:"since,omitzero"`
	// Carried says that the replay from Since leaves out what earlier versions have fired on.
	Carried bool `json:"carried,omitzero"`
}

// Verdict is the outcome of a call that a semantic node has asked for.
type Verdict struct {
	Asker
	Probability float64 `json:"probability"`
	// Failure, if set, says why there is no probability.
	Failure string `json:"failure,omitzero"`
}

// Asker says who waits for a verdict, and what is to be done with it.
type Asker struct {
	// Trigger is the trigger's key.
	Trigger    string `json:"trigger"`
	Generation uint64 `json:"generation"`
	// Question stands for the node and the match's events, and Input for what the evaluator is shown.
	Question string `json:"question"`
	// Input is empty if the verdict is not to be shared with equal inputs.
	Input string `json:"input,omitzero"`
	// Insists says that a failed call is to be made again, and does not fail the match.
	Insists bool `json:"insists,omitzero"`
}

// Coverage says how much of an upstream subscription has been seen. It follows the events that it speaks of.
type Coverage struct {
	// Upstream is the subscription's key, and UpstreamID tells it from others that have had that key.
	Upstream   string `json:"feed"`
	UpstreamID string `json:"feedId"`
	// SeenTo is the instant before which every event of the upstream subscription is in the lane.
	SeenTo int64 `json:"seenTo,omitzero"`
	// Lost is a span whose events the source can no longer give.
	Lost *Gap `json:"lost,omitzero"`
	// Ended says that nothing is to wait for the upstream subscription any more.
	Ended bool `json:"ended,omitzero"`
	// AdoptedBy is the subscription's source, if clauses that name none are to wait for it too.
	AdoptedBy string `json:"adoptedBy,omitzero"`
	// Down starts an outage of Rouse itself, and Up ends it. A message with either has no other field, and concerns all sources.
	Down bool `json:"down,omitzero"`
	Up   bool `json:"up,omitzero"`
}

// Gap is a span of time in which events may have gone unseen.
type Gap struct {
	// Source is empty where the events could be from any source.
	Source string `json:"source,omitzero"`
	// Upstream, if set, narrows that to one of the source's upstream subscriptions.
	Upstream string `json:"feed,omitzero"`
	From     int64  `json:"from"`
	To       int64  `json:"to"`
	Reason   string `json:"reason"`
}
