package source

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/names"
	"github.com/rouse/rouse/internal/state/eventjson"
	"github.com/rouse/rouse/internal/state/lane"
)

// InletPrefix starts the serverId of an inlet's events. No source that an owner makes can have such a name.
const InletPrefix = "aws:"

// Inlet is a subscription that the owner of a deployment has made for a scope: a queue that
// Rouse reads with its own rights. The queue alone decides the scope and the source of its events.
type Inlet struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
	// Queue is an ARN.
	Queue string `json:"queue"`
}

// Message is one that was read from an inlet's queue.
type Message struct {
	// ID and SentAt are the queue's, and are the same at each delivery.
	ID     string
	SentAt time.Time
	Body   string
}

// Source returns the serverId of the inlet's events.
func (in Inlet) Source() string { return InletPrefix + in.Name }

// Check refuses an inlet whose events no trigger could name.
func (in Inlet) Check() error {
	if names.CheckNew(in.Name) != nil || !auth.ValidScope(in.Scope) || in.Queue == "" {
		return fmt.Errorf("the subscription %q needs a name, the name of a scope, and the ARN of a queue", in.Name)
	}
	return nil
}

func inletOffers(inlets []Inlet, scope string) (offers []Offer) {
	for _, in := range inlets {
		if in.Scope == scope {
			offers = append(offers, Offer{Name: in.Source(), Kind: InletKind, Open: true})
		}
	}
	return offers
}

// Events reads a message. Its sender cannot be told of a mistake, so every message gives events,
// and each has an ID by which a second delivery counts for nothing.
func (in Inlet) Events(m Message) []lane.Event {
	r := &request{Delivery: Delivery{Body: []byte(m.Body)}, source: in.Source()}
	taken := Taken{Events: r.queued(m.ID)}
	for i := range taken.Events {
		e := &taken.Events[i]
		if e.ID == "" {
			e.ID = fmt.Sprintf("%s:%d", m.ID, i)
		} else if e.Source != "" { // A CloudEvent's ID is unique only within the source that it names.
			e.ID = e.Source + " " + e.ID
		}
		if e.Time == nil && !m.SentAt.IsZero() {
			e.Time = new(m.SentAt.UnixMilli())
		}
	}
	r.stamp(&taken, false)
	return taken.Events
}

// queued reads an SNS notification, or events as POST /v1/events takes them, EventBridge's included. Anything else is kept whole.
func (r *request) queued(id string) []lane.Event {
	if r.text("Type") == "Notification" && r.text("TopicArn") != "" {
		r.kind = SNS
		return snsEvents(r)
	}
	if meantAsEvents(gjson.ParseBytes(r.json())) {
		events, mistake := eventjson.ParseBody(r.json())
		if mistake == nil {
			return events
		}
		r.unread.addf("%v", mistake)
	}
	r.kind = "sqs"
	return []lane.Event{r.event("message", "", id, nil)}
}

// meantAsEvents asks for more than a name, which many a message has that is no event.
func meantAsEvents(body gjson.Result) bool {
	if body.IsArray() {
		body = body.Get("0")
	}
	has := func(field string) bool { return body.Get(field).Exists() }
	return has("detail-type") || has("specversion") || has("name") && (has("data") || has("eventId"))
}
