package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
)

// The limits of one plan.
const (
	// MaxBytes bounds a plan, and also its definition as compact JSON.
	MaxBytes   = 1 << 20
	MaxClauses = 64
	// MaxNodes and MaxDepth count pattern nodes and values together.
	MaxNodes = 4096
	MaxDepth = 128
	// MaxCount bounds the atLeast of a counter and the min of a repeat.
	MaxCount = 1_000_000
	// MaxDurationMs is the longest duration that there is.
	MaxDurationMs = maxDurationMs
	// MaxTargetIDBytes bounds what a target's idFrom may give.
	MaxTargetIDBytes = 1000
	// DefaultMaxCandidates is that of a plan which sets none.
	DefaultMaxCandidates = 512

	maxIDLength          = 200
	maxDescriptionLength = 500
	maxInstructionLength = 4000
	maxContextBytes      = 4096
	maxRegexBytes        = 1000
	maxRegexInstructions = 4000
	maxArgumentsDepth    = 64
	maxDerivedFields     = 32
	maxDurationMs        = int64(400 * 24 * time.Hour / time.Millisecond)

	// clockSkew is how far ahead of ours an author's clock may run.
	clockSkew = time.Minute
)

// Environment is what a plan is checked against. The zero Environment has no
// clock, no sources and no semantic evaluator.
type Environment struct {
	// Now, if set, is when the trigger is created. It resolves relative times, refuses a since in the
	// future and warns of an expiry in the past.
	Now time.Time
	// LogStart, if set, warns of a since that the event log does not reach.
	LogStart          time.Time
	SemanticEvaluator bool
	// Sources are all that a serverId may name. Nil, unlike an empty slice,
	// means that they are not known, and any serverId is accepted.
	Sources []Source
	// Contracts returns the versions of a derived event. If it is nil they are
	// not known, and any contractVersion is accepted.
	Contracts func(name string) []Contract
}

// Result is an accepted plan.
type Result struct {
	Definition *Definition `json:"definition"`
	// ConnectionIDs are the serverIds of the clauses, except Rouse's own, sorted, each once.
	ConnectionIDs []string  `json:"connectionIds"`
	Warnings      []Problem `json:"warnings"`
	// Contract is that of the derived event, if there is one.
	Contract *Contract `json:"contract,omitzero"`
	// Relative has the times that count from the creation. If the Environment has no Now,
	// the Definition lacks them until the caller resolves them.
	Relative Relative `json:"-"`
	// Unchecked has, by position, the JSON Pointer to the event name of each clause that has no schema.
	Unchecked map[int]string `json:"-"`

	payloads []*payload
}

// Parse checks a plan or a definition, in JSON or YAML, and writes out its defaults and short forms.
// A refusal is an *Error.
func Parse(text []byte, env Environment) (*Result, error) {
	doc, err := Read(text)
	if err != nil {
		return nil, err
	}
	return doc.Parse(env)
}

// Parse is the function Parse, for a text that has been read.
func (doc Document) Parse(env Environment) (*Result, error) {
	root := doc.root
	p := &parser{env: env}
	d := p.definition(root)
	if len(p.problems) == 0 {
		p.refuseIfNeverFires(root, d)
	}
	var contract *Contract
	if len(p.problems) == 0 && d.DerivedEvent != nil {
		contract = p.contract(root.member("derivedEvent"), d)
	}
	if len(p.problems) > 0 {
		return nil, &Error{Problems: p.problems.list()}
	}
	if err := seal(d, p.relative); err != nil {
		return nil, err
	}
	if !env.Now.IsZero() {
		d = p.relative.Resolve(d, env.Now)
	}
	result := &Result{
		Definition: d, ConnectionIDs: connectionIDs(d.Clauses), Warnings: p.warnings.list(), Contract: contract,
		Relative: p.relative, Unchecked: map[int]string{}, payloads: p.payloads,
	}
	for i, clause := range clauseList(root).items {
		if p.payloads[i].schema == nil {
			result.Unchecked[i] = clause.member("event").pointer()
		}
	}
	return result, nil
}

// seal gives d its default ID, and makes sure that Parse would take d again.
// Relative times count as they were written, so that the ID does not depend on when the plan is sent.
func seal(d *Definition, relative Relative) error {
	text, err := json.Marshal(d)
	if err != nil {
		return fmt.Errorf("encode definition: %w", err)
	}
	size := len(text)
	if relative != (Relative{}) {
		text = fmt.Appendf(text, "%d,%d", relative.SinceMs, relative.TimeoutMs)
		size += len(`,"since":"2026-01-05T10:00:00.001Z","expiresAt":"2026-01-05T10:00:00.001Z"`)
	}
	if d.TriggerID == "" {
		sum := sha256.Sum256(text)
		d.TriggerID = "planned_" + hex.EncodeToString(sum[:12])
		size += len(d.TriggerID)
	}
	if size > MaxBytes {
		return refusal("", "with its defaults written out, the plan is larger than %d bytes; shorten it or split it into several triggers", MaxBytes)
	}
	return nil
}

func connectionIDs(clauses []Clause) []string {
	ids := []string{}
	for _, clause := range clauses {
		if clause.ServerID != "" && clause.ServerID != ClockServer && clause.ServerID != DerivedServer {
			ids = append(ids, clause.ServerID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// parser reads one plan. Where a mistake leaves something unknown, it skips the
// checks that depend on it, so that one mistake is reported once.
type parser struct {
	env                Environment
	problems, warnings findings
	probe              *probe

	// refs are the clause IDs by position, or nil if some could not be read.
	refs []string
	// payloads has one for each clause, nil where that could not be read.
	payloads []*payload
	withinMs int64
	relative Relative
	// start is the instant of since, if that is known.
	start time.Time
	// clockInstants are the at arguments of the clauses for ClockEvent.
	clockInstants []*element

	nodes, depth int
	// regexSize is the compiled size of the plan's regexes so far.
	regexSize int
	// expressions and spells count the CEL expressions and the holds nodes.
	expressions, spells int
	inForbidden         bool
}

func (p *parser) definition(e *element) *Definition {
	o := p.object(e, "a JSON object")
	if o == nil {
		return nil
	}
	d := &Definition{}
	d.Clauses = p.clauses(o)
	p.withinMs = optional(p.durationField(o, "within"), maxDurationMs, p.duration)
	d.WithinMs = p.withinMs

	var bound refSet
	d.Pattern, bound = p.pattern(o.field("pattern"))
	eventTime := p.settings(o.field("eventTime"))
	d.EventTime.AllowedLatenessMs = p.delay(p.durationField(eventTime, "allowedLateness"))
	p.rejectUnknown(eventTime, "eventTime")

	p.effects(o, d, bound)
	d.Lifecycle = p.lifecycle(o.field("lifecycle"), d.Target != nil)
	d.Since = optional(o.field("since"), time.Time{}, p.since)
	p.warnOfPastInstants(cmp.Or(p.start, p.env.Now))
	p.labels(o, d)
	p.rejectUnknown(o, "a plan")
	return d
}

func (p *parser) triggerID(e *element) string { return p.trimmed(e, p.id(e)) }

// CheckTriggerID checks an ID that is given beside a plan, by the rule for one in it. A refusal is an *Error.
func CheckTriggerID(id string) error {
	if !utf8.ValidString(id) {
		return refusal("/triggerId", "triggerId is not valid UTF-8; choose another")
	}
	var p parser
	p.triggerID(&element{parent: &element{}, name: "triggerId", raw: value.String(id).String()})
	if len(p.problems) > 0 {
		return &Error{Problems: p.problems.list()}
	}
	return nil
}

func (p *parser) labels(o *object, d *Definition) {
	d.TriggerID = optional(o.field("triggerId"), "", p.triggerID)
	d.Version = optional(o.field("version"), "1", p.id)
	if e := o.field("description"); e.given() {
		d.Description = p.text(e, 0, maxDescriptionLength)
	}
	if d.Description == "" && d.Continuation != nil {
		d.Description = wording.Truncate(d.Continuation.Instruction, maxDescriptionLength)
	}
	// Other engines write the last two into their definitions, and editors read the first.
	for _, name := range []string{"$schema", "protocolVersion", "schemaVersion"} {
		if e := o.member(name); e.given() {
			p.literal(o.field(name), texts)
		}
	}
}

func formatInstant(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999Z") }
