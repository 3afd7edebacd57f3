package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/rouse/rouse/core/schema"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
)

// CloudEventsPrefix and a posted CloudEvent's source make up its serverId. Such a source needs no registration.
const CloudEventsPrefix = "cloudevents:"

// Source is a server that events come from.
type Source struct {
	ServerID string
	// Open marks a source that may send any name, as a webhook does.
	Open bool
	// Events is its catalogue. A clause that names no source uses the one that lists its event.
	Events []EventType
	// Prefix, if set, lists every name that starts with it, with no schemas.
	Prefix string
}

// EventType is one entry of a source's catalogue. Each JSON Schema is optional.
type EventType struct {
	Name          string
	InputSchema   json.RawMessage
	PayloadSchema json.RawMessage
}

// Lists reports whether a clause for an event could use the source without naming it.
func (s Source) Lists(name string) bool { return s.offers(name) != nil }

func (s Source) offers(name string) *EventType {
	if i := slices.IndexFunc(s.Events, func(t EventType) bool { return t.Name == name }); i >= 0 {
		return &s.Events[i]
	}
	if s.Prefix != "" && strings.HasPrefix(name, s.Prefix) {
		return &EventType{Name: name}
	}
	return nil
}

// connect finds the source of a clause, and returns what that says of its events' data.
func (p *parser) connect(e *element, c *Clause) *payload {
	var offer *EventType
	switch {
	case c.Event == ClockEvent:
		offer = p.connectClock(e, c)
	case p.isDerived(c):
		offer = p.connectDerived(e, c)
	case c.ServerID == "":
		offer = p.onlySource(e.member("serverId"), c)
	default:
		offer = p.namedSource(e.member("serverId"), c)
	}
	if offer != nil && hasSchema(offer.InputSchema) {
		p.checkArguments(e.member("arguments"), c, offer.InputSchema)
	}
	if offer == nil || !hasSchema(offer.PayloadSchema) {
		return &payload{event: c.Event}
	}
	compiled, err := schema.Compile(offer.PayloadSchema)
	if err != nil {
		p.warnUnusable(e.member("event"), c, "payloadSchema", err)
		return &payload{event: c.Event}
	}
	return &payload{event: c.Event, schema: compiled}
}

func (p *parser) namedSource(e *element, c *Clause) *EventType {
	if p.env.Sources == nil || strings.HasPrefix(c.ServerID, CloudEventsPrefix) {
		return nil
	}
	i := slices.IndexFunc(p.env.Sources, func(s Source) bool { return s.ServerID == c.ServerID })
	if i < 0 {
		p.problems.add(e, CodeSourceNotFound, "there is no source %s; %s", wording.Quote(c.ServerID),
			suggestFrom(c.ServerID, p.env.Sources, func(s Source) string { return s.ServerID }))
		return nil
	}
	source := p.env.Sources[i]
	offer := source.offers(c.Event)
	if offer == nil && !source.Open {
		p.problems.add(e, CodeSourceNotFound, "the source %s does not offer %s; %s", wording.Quote(c.ServerID), wording.Quote(c.Event),
			suggestFrom(c.Event, source.Events, func(t EventType) string { return t.Name }))
	}
	return offer
}

func suggestFrom[T any](name string, items []T, nameOf func(T) string) string {
	if len(items) == 0 {
		return "leave serverId out to accept the event from anywhere"
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	return wording.Suggest(name, names)
}

func (p *parser) onlySource(e *element, c *Clause) *EventType {
	var servers []string
	var found *EventType
	for _, source := range p.env.Sources {
		if offer := source.offers(c.Event); offer != nil {
			servers, found = append(servers, source.ServerID), offer
		}
	}
	if len(servers) > 1 {
		p.problems.add(e, CodeSourceAmbiguous, "several sources offer %s; set serverId to %s", wording.Quote(c.Event), wording.Excerpts(servers, "or"))
		return nil
	}
	if found != nil {
		c.ServerID = servers[0]
	}
	return found
}

func hasSchema(text json.RawMessage) bool { return len(text) > 0 && string(text) != "null" }

func (p *parser) warnUnusable(e *element, c *Clause, schema string, err error) {
	p.warnings.add(e, CodeSchemaUnavailable, "the %s of %s cannot be used, so nothing is checked against it: %s",
		schema, wording.Quote(c.Event), wording.Excerpt(err.Error()))
}

func (p *parser) checkArguments(e *element, c *Clause, inputSchema json.RawMessage) {
	compiled, err := schema.Compile(inputSchema)
	if err != nil {
		p.warnUnusable(e, c, "inputSchema", err)
		return
	}
	if causes := schema.Violations(compiled, c.Arguments); causes != "" {
		p.problems.add(e, CodeArgumentsInvalid, "the source %s rejects these arguments: %s", wording.Quote(c.ServerID), wording.Escape(causes))
	}
}

// ArgumentsID stands for the clause's arguments, whatever the order of their keys.
func (c Clause) ArgumentsID() string {
	sum := sha256.Sum256(value.AppendCanonical(nil, cmp.Or(string(c.Arguments), "{}")))
	return hex.EncodeToString(sum[:12])
}

// PayloadCheck returns the test of an event's data against a payloadSchema. One that is absent or unusable passes all data.
func PayloadCheck(payloadSchema json.RawMessage) func(data string) error {
	compiled, unusable := schema.Compile(payloadSchema)
	return func(data string) error {
		if unusable != nil {
			return nil //nolint:nilerr // Planning has warned of it.
		}
		if causes := schema.Violations(compiled, []byte(data)); causes != "" {
			return errors.New("its data breaks the payloadSchema: " + causes)
		}
		return nil
	}
}
