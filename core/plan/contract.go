package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
)

// DerivedServer is the serverId of the events that triggers emit.
const DerivedServer = "rouse:derived"

// Contract is the shape of a derived event. Its first producer fixes it.
type Contract struct {
	Name    string `json:"name"`
	Version string `json:"contractVersion"`
	// Schema has the JSON types that each key may have, in alphabetical order.
	// Besides, a measure may be null and a projection may be left out.
	Schema map[string][]string `json:"schema"`
	// Fingerprint is the SHA-256 of Schema as canonical JSON.
	Fingerprint string `json:"schemaFingerprint"`
}

// String returns name@version. It is safe to print.
func (c Contract) String() string { return wording.Quote(c.Name + "@" + c.Version) }

// PayloadSchema returns the JSON Schema of the data of the contract's events.
func (c Contract) PayloadSchema() json.RawMessage {
	properties := map[string]any{"_derived": json.RawMessage(`{"type":"object","properties":{` +
		`"triggerId":{"type":"string"},"triggerVersion":{"type":"string"},"matchId":{"type":"string"},` +
		`"partitionKey":{"type":["string","null"]},"contractVersion":{"type":"string"},"schemaFingerprint":{"type":"string"}}}`)}
	for key, types := range c.Schema {
		properties[key] = map[string]any{"type": append(slices.Clip(types), "null")}
	}
	text, _ := json.Marshal(map[string]any{"type": "object", "properties": properties}) // It holds only text.
	return text
}

// Consumes reports whether a derived event of that name and version could satisfy the clause.
func (c Clause) Consumes(name, version string) bool {
	return c.Event == name && (c.ServerID == "" || c.ServerID == DerivedServer) && (c.ContractVersion == "" || c.ContractVersion == version)
}

func (p *parser) contracts(name string) []Contract {
	if p.env.Contracts == nil {
		return nil
	}
	return p.env.Contracts(name)
}

// isDerived reports whether a clause asks for a derived event, in so many words or by a name that only a contract has.
func (p *parser) isDerived(c *Clause) bool {
	offered := slices.ContainsFunc(p.env.Sources, func(s Source) bool { return s.offers(c.Event) != nil })
	return p.env.Contracts != nil &&
		(c.ServerID == DerivedServer || c.ServerID == "" && !offered && (c.ContractVersion != "" || len(p.contracts(c.Event)) > 0))
}

// connectDerived pins a clause to one contract.
func (p *parser) connectDerived(e *element, c *Clause) *EventType {
	contracts := p.contracts(c.Event)
	versions := wording.Excerpts(describeEach(contracts, func(c Contract) string { return c.Version }), "or")
	i := slices.IndexFunc(contracts, func(known Contract) bool { return c.ContractVersion == "" || known.Version == c.ContractVersion })
	switch {
	case len(contracts) == 0:
		p.problems.add(e.member("event"), CodeContractNotFound, "no trigger has derived %s; create its producer first, or leave out "+
			"contractVersion and serverId if the event is sent from outside", wording.Quote(c.Event))
	case i < 0:
		p.problems.add(e.member("contractVersion"), CodeContractNotFound, "%s has no version %s; use %s",
			wording.Quote(c.Event), wording.Quote(c.ContractVersion), versions)
	case c.ContractVersion == "" && len(contracts) > 1:
		p.problems.add(e.member("contractVersion"), CodeContractAmbiguous, "%s has several versions; set contractVersion to %s", wording.Quote(c.Event), versions)
	default:
		c.ServerID, c.ContractVersion = DerivedServer, contracts[i].Version
		return &EventType{PayloadSchema: contracts[i].PayloadSchema()}
	}
	return nil
}

// contract returns what a plan with no other mistake promises to emit, and holds it to any earlier producer.
func (p *parser) contract(e *element, d *Definition) *Contract {
	derived := d.DerivedEvent
	if i := slices.IndexFunc(d.Clauses, func(c Clause) bool { return c.Consumes(derived.Name, derived.ContractVersion) }); i >= 0 {
		p.problems.add(e.member("name"), CodeCycle, "the trigger would feed itself, since its clause %s watches %s; give the derived event another name",
			wording.Quote(d.Clauses[i].ID), wording.Quote(derived.Name))
	}
	c := &Contract{Name: derived.Name, Version: derived.ContractVersion, Schema: map[string][]string{}}
	for key, constant := range derived.Constants {
		c.Schema[key] = scalarNames(kindOf(constant))
	}
	for _, projection := range derived.Projections {
		c.Schema[projection.Key] = scalarNames(p.kindsOfField(projection.Ref, projection.Path))
	}
	for _, measure := range derived.Measures {
		c.Schema[measure.Key] = scalarNames(p.kindsOfExpression(measure.Expression))
	}
	text, _ := json.Marshal(c.Schema) // It holds only text.
	sum := sha256.Sum256(value.AppendCanonical(nil, string(text)))
	c.Fingerprint = hex.EncodeToString(sum[:])

	for _, fixed := range p.contracts(c.Name) {
		if fixed.Version == c.Version && fixed.Fingerprint != c.Fingerprint {
			p.problems.add(e, CodeContractConflict, "%s was fixed by an earlier trigger: %s; give it the same keys and types, or use a new contractVersion",
				c, firstDifference(fixed.Schema, c.Schema))
		}
	}
	return c
}

func (p *parser) kindsOfField(ref, path string) kinds {
	if data := p.payloadOf(ref); data != nil && data.schema != nil && path != "" {
		return data.kindsAt(strings.Split(path, "."))
	}
	return anything
}

func (p *parser) kindsOfExpression(x *Expression) kinds {
	switch {
	case x.Kind == "literal":
		return kindOf(x.Value)
	case x.Kind == "field" || slices.Contains([]string{"first", "last", "nth"}, x.Function):
		return p.kindsOfField(x.Ref, x.Path)
	default:
		return numbers
	}
}

func scalarNames(possible kinds) []string {
	return slices.DeleteFunc([]string{"boolean", "number", "string"}, func(name string) bool { return kindsByName[name]&possible == 0 })
}

func firstDifference(fixed, offered map[string][]string) string {
	describe := func(schema map[string][]string, key string) string {
		if types, ok := schema[key]; ok {
			return "of type " + wording.List(types, "or")
		}
		return "absent"
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(fixed)), slices.Sorted(maps.Keys(offered))) {
		if was, is := describe(fixed, key), describe(offered, key); was != is {
			return "its key " + wording.Quote(key) + " is " + was + ", but here it is " + is
		}
	}
	return "its schema differs"
}
