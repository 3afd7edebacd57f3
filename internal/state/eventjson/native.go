package eventjson

import (
	"strings"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
)

// mostFields bounds the fields of an event, since each stray costs a search of the others.
const mostFields = 256

var (
	fieldNames = []string{"name", "eventId", "timestamp", "data", "traceId", "receivedAt", "serverId"}
	// otherNames are what other formats call those fields. They can mean something else too, so they are not taken for them.
	otherNames = map[string]string{
		"event": "name", "eventname": "name", "event_name": "name", "type": "name", "id": "eventId", "payload": "data", "body": "data",
	}
)

// nativeEvent reads Rouse's own form.
func (p *parser) nativeEvent(e *Event) {
	name, data, undated := member{name: "name"}, member{}, false
	var strays []member
	for _, m := range p.members {
		switch m.name {
		case "name":
			name = m
		case "data":
			data = m
		case "eventId":
			e.ID = p.id(m)
		case "traceId":
			e.TraceID = p.id(m)
		case "timestamp":
			e.Time = p.instant(m)
		case "receivedAt":
			p.arrival(e, m)
		case "serverId":
			// Any sender can name a CloudEvent's source, so a copy of such an event may too.
			if p.origin == fromFile || strings.HasPrefix(m.raw, `"`+plan.CloudEventsPrefix) {
				e.Source = p.id(m)
			} else {
				p.keep(m)
			}
		case "attributes":
			p.keepMembers(m)
		case "traceparent", "tracestate", "cursor", "_meta": // MCP Events adds the last two.
			p.keep(m)
		case "undated":
			undated = m.raw == "true"
		case "lineage": // The log's note on a derived event does not hold for a copy.
		default:
			if m.given() {
				strays = append(strays, m)
			}
		}
	}
	if strays != nil {
		p.takeStrays(e, strays)
	}
	if undated && p.origin == fromFile && e.ReceivedAt.Given { // The log has stamped it with its arrival.
		e.Time = Instant{}
	}
	e.Name, e.Data = p.name(name), p.data(data)
}

// takeStrays finds the time among unknown fields, and keeps the others as attributes. It
// refuses one that seems to stand in for a missing field, or to be meant as data.
func (p *parser) takeStrays(e *Event, strays []member) {
	if len(p.members) > mostFields {
		p.fail(strays[0].name, `the event has more than %d fields; put its own inside "data"`, mostFields)
		return
	}
	if !e.Time.Given {
		e.Time, strays = p.strayTime(strays)
	}
	for _, m := range strays {
		switch meant := p.standsFor(m.name); {
		case meant != "":
			p.fail(m.name, "an event has no field %s; did you mean %q?%s", wording.Quote(m.name), meant, p.layout.flagFor(meant, m.name))
		case !p.field("data").given() && p.field("name").given():
			p.fail(m.name, `an event has no field %s; put it inside "data"%s`, wording.Quote(m.name), p.layout.hint("--name-column name to do that to all such fields"))
		default:
			p.keep(m)
		}
	}
}

// standsFor returns the missing field that name is another spelling of, if any.
func (p *parser) standsFor(name string) string {
	meant, known := p.meanings[name]
	if !known {
		meant = meaningOf(name)
		if p.meanings == nil || len(p.meanings) > 1000 {
			p.meanings = map[string]string{}
		}
		p.meanings[strings.Clone(name)] = meant
	}
	if meant == "" || p.field(meant).given() {
		return ""
	}
	return meant
}

func meaningOf(name string) string {
	if meant := otherNames[strings.ToLower(name)]; meant != "" || IsTimeField(name) {
		return meant
	}
	// Short words are all near one another, so the first letter must agree too.
	if nearest, likely := wording.Nearest(name, fieldNames); likely && strings.EqualFold(name[:1], nearest[:1]) {
		return nearest
	}
	return ""
}
