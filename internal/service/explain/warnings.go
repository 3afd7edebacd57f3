package explain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/kv"
)

// The warnings that a plan disagrees with recent events.
const (
	CodeNameUnseen  = "EVENT_NAME_NOT_SEEN"
	CodeFieldUnseen = "FIELD_NOT_SEEN"
)

// Warnings says where an accepted plan disagrees with recent events, in the clauses that have no schema.
// It infers their schemas from the log, and has the planner check the plan's paths against those.
func Warnings(ctx context.Context, look Look, result *plan.Result) ([]plan.Problem, error) {
	// pointers has those of the clauses' names, for each kind of event that has no schema.
	pointers := map[kind]string{}
	def := result.Definition
	for i, clause := range slices.Backward(def.Clauses) {
		if pointer, ok := result.Unchecked[i]; ok {
			pointers[kind{clause.ServerID, clause.Event}] = pointer
		}
	}
	if len(pointers) == 0 {
		return nil, nil
	}
	kinds := slices.SortedFunc(maps.Keys(pointers), func(a, b kind) int { return cmp.Compare(pointers[a], pointers[b]) })
	recent, err := look.infer(ctx, kinds)
	if errors.Is(err, kv.ErrDamaged) { // Advice is no reason to refuse a trigger.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	unwatched := slices.DeleteFunc(slices.Sorted(maps.Keys(recent.names)), func(name string) bool {
		return slices.ContainsFunc(def.Clauses, func(c plan.Clause) bool { return c.Event == name })
	})
	var warnings []plan.Problem
	for _, k := range kinds {
		switch nearest := similar(k.name, unwatched); {
		case recent.names[k.name]:
		case strings.Contains(k.name, "*"):
			warnings = append(warnings, plan.Problem{Code: CodeNameUnseen, Pointer: pointers[k], Message: fmt.Sprintf(
				"no recent event is named %s, and * is no wildcard; give each name a clause, under an anyOf node", wording.Quote(k.name))})
		case nearest != "":
			warnings = append(warnings, plan.Problem{Code: CodeNameUnseen, Pointer: pointers[k], Message: fmt.Sprintf(
				"no recent event is named %s, though some are named %s; change it if those are meant", wording.Quote(k.name), wording.Quote(nearest))})
		}
	}
	for _, problem := range result.CheckFields(func(c plan.Clause) json.RawMessage { return recent.schemas[kind{c.ServerID, c.Event}] }) {
		warnings = append(warnings, plan.Problem{Code: CodeFieldUnseen, Pointer: problem.Pointer, Line: problem.Line, Message: "going by recent events, " + problem.Message})
	}
	return warnings, nil
}

// inference is what recent events say of some kinds of event. It is never changed.
type inference struct {
	kinds []kind
	// names are those of all recent events.
	names   map[string]bool
	schemas map[kind]json.RawMessage
}

func (look Look) infer(ctx context.Context, kinds []kind) (*inference, error) {
	if latest := look.cache.recall(kinds); latest != nil {
		return latest, nil
	}
	recent, err := look.survey(ctx, func(name string) bool {
		return slices.ContainsFunc(kinds, func(k kind) bool { return k.name == name })
	})
	if err != nil {
		return nil, err
	}
	found := &inference{kinds, recent.names, map[kind]json.RawMessage{}}
	for _, k := range kinds {
		if data, ok := recent.shapeFor(k); ok {
			found.schemas[k] = kv.Marshal(data.schema())
		}
	}
	look.cache.keep(found)
	return found, nil
}

// shapeFor returns the shape of the sampled events that a clause of some kind would be offered, if there are any.
func (s survey) shapeFor(clause kind) (data shape, ok bool) {
	for k, seen := range s.kinds {
		if k.name == clause.name && (k.source == clause.source || k.source == "" || clause.source == "") {
			ok = seen.addTo(&data) > 0 || ok
		}
	}
	return data, ok
}
