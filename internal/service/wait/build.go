package wait

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/kv"
)

// InnerEvent is what the trigger InnerID derives.
const InnerEvent = "wait.plan_matched"

const maxDescription = 500

type object = map[string]any

// draft is a plan that is being put together. It is kept as it was written, and not parsed,
// since only the service knows the sources, and its refusals point into the author's own text.
type draft struct {
	id     string
	fields object
}

// Build returns the wait with this ID. With a nil target, the plan has none.
func (o Options) Build(id string, target *plan.Target) (built Built, err error) {
	if err := o.Check(); err != nil {
		return built, err
	}
	d, err := o.start(id)
	if err != nil {
		return built, err
	}
	built.ID = id
	if built.Watches, err = o.watches(); err != nil {
		return built, err
	}
	var beside []Watch
	for i := range built.Watches {
		built.Watches[i].InPlan = d.names(built.Watches[i].Kind.Event())
		if !built.Watches[i].InPlan {
			beside = append(beside, built.Watches[i])
		}
	}
	d.confine(built.Watches)
	d.fireOnce(o)
	built.Summary = o.summary(beside)
	if len(beside) > 0 || o.PR != nil {
		if d.needsOwnStream() {
			built.Inner = d.moveToInner()
		}
		d.join(o, beside)
	}

	d.fields["triggerId"] = id
	if d.fields["description"] == nil && d.fields["continuation"] == nil {
		d.fields["description"] = wording.Truncate("The wait for "+built.Summary, maxDescription)
	}
	if target != nil {
		d.fields["target"] = target
	}
	built.Plan = kv.Marshal(d.fields)
	return built, nil
}

func (o Options) start(id string) (*draft, error) {
	d := &draft{id: id, fields: object{}}
	if o.Event != "" {
		clause := object{"event": o.Event}
		if o.If != "" {
			clause["if"] = o.If
		}
		d.addClause("event", clause)
	}
	if o.Plan == nil {
		return d, nil
	}
	text, err := plan.ToJSON(o.Plan)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&d.fields) != nil || len(d.clauses()) == 0 {
		return nil, invalid(`the plan must be an object with a list of "events"`)
	}
	// The same plan may be in use as a trigger, whose effects a wait must not repeat.
	for _, name := range []string{"target", "derivedEvent", "conditionOnly"} {
		delete(d.fields, name)
	}
	return d, nil
}

func (o Options) summary(beside []Watch) string {
	var parts []string
	switch {
	case o.If != "":
		parts = append(parts, o.Event+" with "+o.If)
	case o.Event != "":
		parts = append(parts, o.Event)
	case o.Plan != nil:
		parts = append(parts, "the plan's condition")
	}
	if o.PR != nil {
		parts = append(parts, o.PR.String())
	}
	for _, w := range beside {
		parts = append(parts, w.String())
	}
	if o.Any {
		return wording.List(parts, "or")
	}
	return wording.List(parts, "and")
}

// clausesField returns the name under which the plan lists its clauses.
func (d *draft) clausesField() string {
	if d.fields["clauses"] != nil {
		return "clauses"
	}
	return "events"
}

func (d *draft) clauses() []any {
	list, _ := d.fields[d.clausesField()].([]any)
	return list
}

func field(of any, name string) any {
	o, _ := of.(object)
	return o[name]
}

// refs returns the ID of each clause.
func (d *draft) refs() (refs []string) {
	for i, clause := range d.clauses() {
		ref, ok := field(clause, "id").(string)
		if !ok {
			ref = "event_" + strconv.Itoa(i+1)
		}
		refs = append(refs, ref)
	}
	return refs
}

// addClause returns the clause's ID, which is id unless the plan has taken that.
func (d *draft) addClause(id string, clause object) string {
	for slices.Contains(d.refs(), id) {
		id += "_"
	}
	clause["id"] = id
	d.fields[d.clausesField()] = append(d.clauses(), clause)
	return id
}

func (d *draft) names(event string) bool {
	return slices.ContainsFunc(d.clauses(), func(clause any) bool { return field(clause, "event") == event })
}

// hasNode reports whether any object in the pattern passes the test.
func (d *draft) hasNode(test func(object) bool) bool { return contains(d.fields["pattern"], test) }

func contains(v any, test func(object) bool) bool {
	children, _ := v.([]any)
	if o, ok := v.(object); ok {
		if test(o) {
			return true
		}
		children = slices.Collect(maps.Values(o))
	}
	return slices.ContainsFunc(children, func(child any) bool { return contains(child, test) })
}

func equals(path string, value any) any { return object{"path": path, "op": "eq", "value": value} }

// confine lets the plan's clauses for local events see only this wait's own, and only a holds node see a thing stop being ready.
func (d *draft) confine(watches []Watch) {
	for i, ref := range d.refs() {
		clause, _ := d.clauses()[i].(object)
		where, isList := clause["where"].([]any)
		if !isList && clause["where"] != nil || !slices.ContainsFunc(watches, func(w Watch) bool { return clause["event"] == w.Kind.Event() }) {
			continue
		}
		where = append(where, equals("wait", d.id))
		if !d.hasNode(func(n object) bool { return n["kind"] == string(plan.KindHolds) && n["ref"] == ref }) {
			where = append(where, equals("ready", true))
		}
		clause["where"] = where
	}
}

// fireOnce keeps of the plan's lifecycle only its end.
func (d *draft) fireOnce(o Options) {
	lifecycle, isObject := d.fields["lifecycle"].(object)
	if d.fields["since"] == nil && !o.Since.IsZero() {
		d.fields["since"] = o.Since.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
	}
	if !isObject && d.fields["lifecycle"] != nil {
		return // The service refuses it.
	} else if !isObject {
		lifecycle = object{}
	}
	delete(lifecycle, "maxFirings")
	delete(lifecycle, "wakeOnExpiry")
	isEnd := func(name string, _ any) bool {
		return strings.HasPrefix(name, "timeout") || name == "expiresAt" || name == "leaseUntil"
	}
	if o.Timeout > 0 {
		maps.DeleteFunc(lifecycle, isEnd)
		lifecycle["timeoutMs"] = max(o.Timeout.Milliseconds(), 1)
	}
	if lifecycle["expiresAt"] != nil || lifecycle["leaseUntil"] != nil {
		lifecycle["wakeOnExpiry"] = true
	}
	lifecycle["oneShot"] = true
	d.fields["lifecycle"] = lifecycle
}

// needsOwnStream reports whether further clauses would change what the plan means, or be held to its window or partitions.
func (d *draft) needsOwnStream() bool {
	if d.fields["within"] != nil || d.fields["withinMs"] != nil {
		return true
	}
	return d.hasNode(func(n object) bool {
		keys, _ := n["partitionBy"].([]any)
		return len(keys) > 0 || n["contiguity"] == "next" || n["contiguity"] == "consecutive" || n["kind"] == string(plan.KindNotNext) || n["type"] == "count"
	})
}

// moveToInner returns the plan as that of a trigger of its own, and leaves in its place a clause for that trigger's firing.
func (d *draft) moveToInner() []byte {
	inner := d.fields
	d.fields = object{}
	for _, name := range []string{"since", "lifecycle", "description", "continuation"} {
		if inner[name] != nil {
			d.fields[name] = inner[name]
		}
	}
	delete(inner, "continuation")
	inner["triggerId"] = InnerID(d.id)
	inner["derivedEvent"] = object{"name": InnerEvent, "contractVersion": "1", "constants": object{"wait": d.id}}
	d.addClause("plan", object{"event": InnerEvent, "contractVersion": "1", "where": []any{equals("wait", d.id)}})
	return kv.Marshal(inner)
}

func (d *draft) holds(ref, test string) any {
	return object{"kind": plan.KindHolds, "id": ref, "ref": ref, "if": test}
}

// join puts the pull request and the watches beside the plan's own root.
func (d *draft) join(o Options, watches []Watch) {
	pattern, ok := d.fields["pattern"].(object)
	var parts, failures []any
	if ok {
		parts = append(parts, pattern["root"])
	} else {
		pattern = object{}
	}
	if !ok && len(d.clauses()) > 0 {
		var events []any
		for _, ref := range d.refs() {
			events = append(events, ref)
		}
		parts = append(parts, group(plan.KindAllOf, events))
	}
	if o.PR != nil {
		var ready any
		ready, failures = d.addPullRequest(o.PR, !o.Any || len(parts)+len(watches) == 0)
		parts = append(parts, ready)
	}
	for _, w := range watches {
		ref := d.addClause(w.Ref, object{"event": w.Kind.Event(), "where": []any{equals("wait", d.id), equals("watch", w.Ref)}})
		if w.Kind.IsState() {
			parts = append(parts, d.holds(ref, "data.ready"))
		} else {
			parts = append(parts, ref)
		}
	}
	if !o.Any {
		parts = []any{group(plan.KindAllOf, parts)}
		if root, ok := parts[0].(object); ok && len(failures) > 0 {
			root["id"] = plan.OutcomeMatched
		}
	}
	pattern["root"] = group(plan.KindAnyOf, append(parts, failures...))
	d.fields["pattern"] = pattern
}

func group(kind plan.Kind, children []any) any {
	if len(children) == 1 {
		return children[0]
	}
	return object{"kind": kind, "children": children}
}
