package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rouse/rouse/core/schema"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
)

// payload is what a source says of one event's data.
//
// A schema that lists properties is taken to list them all, unless it allows
// others in so many words. JSON Schema's own default would let every misspelt
// path through. Where a schema says nothing, any path and type is accepted.
type payload struct {
	event string
	// schema is nil if there is none that can be used.
	schema *jsonschema.Schema
	// unchecked has the plan's uses of the data that wait for a schema.
	unchecked []fieldUse
}

// fieldUse is a place where a plan reads a path of an event's data.
type fieldUse struct {
	at       *element
	segments []string
	wanted   kinds
	// column is where in an expression it is, if it is in one.
	column int
}

// CheckFields returns what would have been wrong with the fields of the Unchecked clauses, had these had
// the schemas that schemaOf gives. It is asked only for those whose data the plan reads, and may return nil.
func (r *Result) CheckFields(schemaOf func(Clause) json.RawMessage) []Problem {
	var p parser
	for i, data := range r.payloads {
		if len(data.unchecked) == 0 {
			continue
		}
		text := schemaOf(r.Definition.Clauses[i])
		if !hasSchema(text) {
			continue
		}
		compiled, err := schema.Compile(text)
		if err != nil {
			continue
		}
		for _, use := range data.unchecked {
			p.checkUse(&payload{event: data.event, schema: compiled}, use)
		}
	}
	return p.problems.list()
}

func (p *parser) checkField(e *element, data *payload, path string, wanted kinds) {
	p.checkUse(data, fieldUse{at: e, segments: strings.Split(path, "."), wanted: wanted})
}

// checkUse takes a nil payload for a clause that has problems of its own.
func (p *parser) checkUse(data *payload, use fieldUse) {
	switch {
	case data == nil || p.problems.full():
	case data.schema == nil:
		data.unchecked = append(data.unchecked, use)
	case use.column == 0:
		p.checkKeys(use.at, data, use.segments, use.wanted)
	default:
		p.inColumn(use.column, func() { p.checkKeys(use.at, data, use.segments, use.wanted) })
	}
}

func (p *parser) checkKeys(e *element, data *payload, segments []string, wanted kinds) {
	path := strings.Join(segments, ".")
	possible := data.kindsAt(segments)
	if possible == 0 {
		p.problems.add(e, CodeFieldUnavailable, "%s has no field %s; %s", wording.Quote(data.event), wording.Quote(path), data.advice(segments))
		return
	}
	if possible&wanted != 0 {
		return
	}
	code := CodeFieldUnavailable
	switch wanted &^ (arrays | nulls) {
	case numbers:
		code = CodeNumericFieldRequired
	case texts:
		code = CodeStringFieldRequired
	}
	p.problems.add(e, code, "in %s, %s is %s, but %s is needed here; nothing is coerced, so change the value, the op or the path",
		wording.Quote(data.event), wording.Quote(path), possible, wanted)
}

// kindsAt returns the types that the value at a path may have: none if there is no such value.
func (d *payload) kindsAt(segments []string) kinds {
	at := shape{d.schema}
	for _, segment := range segments {
		var open bool
		at, open = at.step(segment)
		if open {
			return anything
		}
	}
	return at.kinds()
}

// advice names the valid path that is nearest to one that is not.
func (d *payload) advice(segments []string) string {
	if len(segments) > 1 && segments[0] == "data" && d.kindsAt(segments[1:]) != 0 {
		return "paths start inside data, so write " + wording.Quote(strings.Join(segments[1:], "."))
	}
	var repaired []string
	at := shape{d.schema}
	for i, segment := range segments {
		next, open := at.step(segment)
		if open {
			repaired = append(repaired, segments[i:]...)
			break
		}
		if next.kinds() == 0 {
			segment, _ = wording.Nearest(segment, at.keys())
			if segment == "" {
				break
			}
			next, _ = at.step(segment)
		}
		repaired, at = append(repaired, segment), next
	}
	if len(repaired) == 0 {
		return "its data has no fields"
	}
	return "the nearest path is " + wording.Quote(strings.Join(repaired, "."))
}

// shape is the schemas that may describe one value.
type shape []*jsonschema.Schema

// facets adds the schemas that these refer to or combine, each once.
func (s shape) facets() shape {
	var all shape
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue := slices.Clone(s); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next], all = true, append(all, next)
			queue = append(queue, slices.Concat(conjuncts(next), next.AnyOf, next.OneOf, shape{next.Then, next.Else})...)
			queue = slices.AppendSeq(queue, maps.Values(next.DependentSchemas))
		}
	}
	return all
}

// conjuncts returns the schemas that hold whenever s does. Some may be nil.
func conjuncts(s *jsonschema.Schema) shape {
	all := append(shape{s.Ref, s.RecursiveRef}, s.AllOf...)
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	return all
}

func (s shape) keys() []string {
	var keys []string
	for _, facet := range s.facets() {
		keys = slices.AppendSeq(keys, maps.Keys(facet.Properties))
	}
	if len(keys) == 0 && s.kinds()&arrays != 0 {
		return []string{"0"}
	}
	slices.Sort(keys)
	return keys
}

// step returns the shape of a member or element; open means that it may be anything.
func (s shape) step(segment string) (next shape, open bool) {
	possible, facets := s.kinds(), s.facets()
	if possible&objects != 0 {
		next, open = facets.member(segment)
		if open {
			return nil, true
		}
	}
	index, err := strconv.ParseUint(segment, 10, 31)
	if err != nil || possible&arrays == 0 {
		return next, false
	}
	elements := facets.element(int(index))
	return append(next, elements...), len(elements) == 0 && len(next) == 0
}

func (s shape) member(key string) (found shape, open bool) {
	var listed, allowsOthers bool
	for _, facet := range s {
		before := len(found)
		if property, ok := facet.Properties[key]; ok {
			found = append(found, property)
		}
		for pattern, property := range facet.PatternProperties {
			if pattern.MatchString(key) {
				found = append(found, property)
			}
		}
		switch others := facet.AdditionalProperties.(type) {
		case bool:
			listed, allowsOthers = true, allowsOthers || others
		case *jsonschema.Schema:
			if len(found) == before {
				found = append(found, others)
			}
		}
		listed = listed || len(facet.Properties)+len(facet.PatternProperties) > 0
		allowsOthers = allowsOthers || slices.Contains(facet.Required, key) ||
			slices.ContainsFunc(slices.Concat(facet.AnyOf, facet.OneOf), isAnyObject)
	}
	return found, len(found) == 0 && (allowsOthers || !listed)
}

// isAnyObject reports whether s asks for an object and says nothing of its members.
func isAnyObject(s *jsonschema.Schema) bool {
	return s.Types != nil && ownKinds(s)&objects != 0 && !slices.ContainsFunc(shape{s}.facets(), func(facet *jsonschema.Schema) bool {
		return len(facet.Properties)+len(facet.PatternProperties)+len(facet.Required) > 0 || facet.AdditionalProperties != nil
	})
}

func (s shape) element(index int) (found shape) {
	for _, facet := range s {
		prefix, rest := facet.PrefixItems, facet.Items2020
		switch items := facet.Items.(type) { // Drafts before 2020-12.
		case *jsonschema.Schema:
			rest = items
		case []*jsonschema.Schema:
			prefix = items
			rest, _ = facet.AdditionalItems.(*jsonschema.Schema)
		}
		if index < len(prefix) {
			found = append(found, prefix[index])
		} else if rest != nil {
			found = append(found, rest)
		}
	}
	return found
}

func (s shape) kinds() kinds { return kindsMemo{}.ofAny(s) }

// kindsMemo keeps schemas that refer to each other from being walked without end.
type kindsMemo map[*jsonschema.Schema]kinds

func (m kindsMemo) ofAny(choices shape) (possible kinds) {
	for _, choice := range choices {
		possible |= m.of(choice)
	}
	return possible
}

func (m kindsMemo) of(s *jsonschema.Schema) kinds {
	if s == nil {
		return anything
	}
	if known, ok := m[s]; ok {
		return known
	}
	m[s] = anything
	possible := ownKinds(s)
	for _, part := range conjuncts(s) {
		possible &= m.of(part)
	}
	for _, choices := range []shape{s.AnyOf, s.OneOf} {
		if len(choices) > 0 {
			possible &= m.ofAny(choices)
		}
	}
	m[s] = possible
	return possible
}

func ownKinds(s *jsonschema.Schema) (possible kinds) {
	var samples []any
	switch {
	case s.Bool != nil && !*s.Bool:
	case s.Types != nil:
		for _, name := range s.Types.ToStrings() {
			possible |= kindsByName[name]
		}
	case s.Const != nil:
		samples = []any{*s.Const}
	case s.Enum != nil:
		samples = s.Enum.Values
	default:
		return anything
	}
	for _, sample := range samples {
		text, _ := json.Marshal(sample) // It was read from JSON.
		possible |= kindOf(value.Parse(string(text)))
	}
	return possible
}
