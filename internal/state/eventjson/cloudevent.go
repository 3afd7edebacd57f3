package eventjson

import (
	"encoding/base64"
	"mime"
	"strings"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
)

// cloudEvent reads the JSON format of CloudEvents 1.0. An ID is unique only
// within its source, so the source becomes part of the event's identity.
func (p *parser) cloudEvent(e *Event) {
	if version := p.text(p.field("specversion")); version != "1.0" {
		p.fail("specversion", `CloudEvents %s is not supported; send version "1.0"`, wording.Quote(version))
	}
	for _, name := range []string{"id", "source"} {
		if !p.field(name).given() {
			p.fail(name, "%s is missing; a CloudEvent needs id, source and type", name)
		}
	}
	e.ID, e.Source = p.id(p.field("id")), plan.CloudEventsPrefix+p.id(p.field("source"))
	e.Name, e.Time = p.name(p.field("type")), p.instant(p.field("time"))
	p.keepOthers(e, "specversion", "id", "source", "type", "time", "data", "data_base64")
	switch data, encoded := p.field("data"), p.field("data_base64"); {
	case data.given() && encoded.given():
		p.fail(encoded.name, "a CloudEvent has data or data_base64; keep one")
	case data.given():
		e.Data = data.raw
	case encoded.given() && encoded.raw != `""`:
		e.Data = p.binaryData(encoded)
	default:
		e.Data = noData
	}
}

// binaryData returns encoded JSON as itself, and anything else as {"base64": "…"}.
func (p *parser) binaryData(encoded member) string {
	data, err := base64.StdEncoding.DecodeString(p.text(encoded))
	if err != nil {
		p.fail(encoded.name, "data_base64 is not base64; use the standard alphabet, with padding")
	}
	if !isJSON(p.text(p.field("datacontenttype"))) {
		return `{"base64":` + encoded.raw + `}`
	}
	if err := CheckData(data); err != nil {
		p.fail(encoded.name, "in the JSON that data_base64 holds, %v", err)
	}
	return string(data)
}

func isJSON(contentType string) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}
