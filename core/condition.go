package core

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

// maxTestedBytes bounds the JSON of the tests and the expression that a Condition has in full.
const maxTestedBytes = 1500

// Condition is some of what a clause asks of an event's data. An event that fails it does not satisfy the clause.
// Hosts store it.
type Condition struct {
	Where []plan.Predicate `json:"where,omitzero"`
	If    string           `json:"if,omitzero"`
	// Needs follow from the clause, and serve only to index it.
	Needs []need `json:"needs,omitzero"`
}

// need is probes of which an event must pass one.
type need []probe

// probe is a test that a Sieve may be able to look up. Lists is as in expr.Test.
type probe struct {
	Lists []string `json:"lists,omitzero"`
	plan.Predicate
	// Hashes has the hashOf each value of an eq or in, four bytes each, in the place of Value.
	Hashes []byte `json:"hashes,omitzero"`
}

// ConditionOf returns the condition of some of a clause's tests and its expression, which may be empty.
// Its Needs take at most room bytes of JSON.
func ConditionOf(tests []plan.Predicate, expression string, room int) (c Condition) {
	var needs []need
	left := maxTestedBytes
	for _, test := range tests {
		if size := jsonSize(test); size <= left {
			c.Where, left = append(c.Where, test), left-size
		} else {
			needs = append(needs, need{probeOf(nil, test)})
		}
	}
	if jsonSize(expression) <= left {
		c.If = expression
	}
	if expression != "" {
		if program, err := expr.ForEvent(expression, expr.Boolean); err == nil {
			needs = append(needs, needsOf(program)...)
		}
	}
	for _, n := range needs {
		if size := jsonSize(n); size <= room && len(n.choices()) > 0 {
			c.Needs, room = append(c.Needs, n), room-size
		}
	}
	return c
}

func jsonSize(v any) int {
	text, _ := json.Marshal(v) // It was read from JSON.
	return len(text)
}

func needsOf(program *expr.Program) (needs []need) {
	for _, tests := range program.Needs() {
		var n need
		for _, test := range tests {
			n = append(n, probeOf(test.Lists, plan.Predicate{Path: test.Path, Op: test.Op, Value: test.Value}))
		}
		needs = append(needs, n)
	}
	return needs
}

func probeOf(lists []string, test plan.Predicate) probe {
	p := probe{Lists: lists, Predicate: test}
	var wanted []value.Value
	switch _, isText := test.Value.Text(); {
	case test.Op == "in":
		wanted = test.Value.Elements()
	case test.Op == "eq":
		wanted = []value.Value{test.Value}
	case test.Op == "contains" && !isText: // Only an array can pass.
		p.Lists, p.Path, wanted = append(slices.Clip(lists), test.Path), "", []value.Value{test.Value}
	default:
		return p
	}
	p.Op, p.Value = "in", value.Null()
	for _, v := range wanted {
		p.Hashes = binary.BigEndian.AppendUint32(p.Hashes, hashOf(v))
	}
	return p
}

// hashOf is the same for values that a where or CEL takes for equal. Stored conditions depend on it.
func hashOf(v value.Value) uint32 {
	if text, isText := v.Text(); isText {
		return uint32(xxhash.Sum64String(text))
	}
	if number, isNumber := v.Number(); isNumber {
		return uint32(mix(math.Float64bits(number)))
	}
	if v.IsTrue() {
		return math.MaxUint32
	}
	return uint32(v.Kind())
}

// rulesOut reports whether a Sieve could tell, without running an expression, that it is not true of e.
func rulesOut(program *expr.Program, e *Event) bool {
	return slices.ContainsFunc(needsOf(program), func(n need) bool {
		var s Sieve
		s.Add("", []Condition{{Needs: []need{n}}})
		return s.AppendPassed(nil, e) == nil
	})
}
