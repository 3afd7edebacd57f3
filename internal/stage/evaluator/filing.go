package evaluator

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/internal/platform/kv"
)

// The bounds on what one clause files. What is left out is still tested by the trigger.
const maxPaths, maxPathBytes, maxAlternatives = 8, 1024, 32

// maxIndexBytes bounds what all the routes of a trigger hold only to be indexed, such as the values of a long in.
const maxIndexBytes = 192 << 10

// filing is where one clause is found. Stored routes depend on how shape and prefixes are worked out.
type filing struct {
	name     string
	shape    string
	paths    []string
	prefixes []string
	// rest is what the clause asks besides.
	rest core.Condition
}

func filingsOf(def *plan.Definition) (filings []filing) {
	for _, clause := range def.Clauses {
		filings = append(filings, filingOf(clause, maxIndexBytes/len(def.Clauses)))
	}
	return filings
}

// routesOf yields each prefix in order, with the conditions of the clauses that are filed there.
func routesOf(filings []filing) iter.Seq2[string, []core.Condition] {
	conditions := map[string][]core.Condition{}
	for _, f := range filings {
		for _, prefix := range f.prefixes {
			conditions[prefix] = append(conditions[prefix], f.rest)
		}
	}
	return func(yield func(string, []core.Condition) bool) {
		for _, prefix := range slices.Sorted(maps.Keys(conditions)) {
			if !yield(prefix, conditions[prefix]) {
				return
			}
		}
	}
}

func filingOf(clause plan.Clause, indexBytes int) filing {
	all, complete := clause.Tests()
	tests := equalities(all)
	f := filing{name: clause.Event, paths: []string{}}
	combinations := [][]value.Value{nil}
	for _, test := range tests {
		f.paths = append(f.paths, test.Path)
		var longer [][]value.Value
		for _, combination := range combinations {
			for _, v := range alternatives(test) {
				longer = append(longer, append(slices.Clip(combination), v))
			}
		}
		combinations = longer
	}
	f.shape = kv.Digest(clause.Event) + "/" + kv.Digest(f.paths...)
	for _, values := range combinations {
		f.prefixes = append(f.prefixes, routePrefix(f.shape, values))
	}
	slices.Sort(f.prefixes)
	f.prefixes = slices.Compact(f.prefixes) // A list may repeat a value, and a route has room for each clause only once.
	expression := clause.If
	if complete {
		expression = ""
	}
	others := slices.DeleteFunc(slices.Clone(all), func(test plan.Predicate) bool { return slices.Contains(tests, test) })
	f.rest = core.ConditionOf(others, expression, indexBytes/len(f.prefixes))
	return f
}

// equalities picks the eq and in predicates to file, narrowest first, and sorts them by path.
func equalities(where []plan.Predicate) (picked []plan.Predicate) {
	narrowestFirst := slices.SortedStableFunc(slices.Values(where), func(a, b plan.Predicate) int {
		return cmp.Compare(len(alternatives(a)), len(alternatives(b)))
	})
	combinations := 1
	for _, test := range narrowestFirst {
		n := combinations * len(alternatives(test))
		if n > 0 && n <= maxAlternatives && len(picked) < maxPaths && len(test.Path) <= maxPathBytes {
			picked, combinations = append(picked, test), n
		}
	}
	slices.SortStableFunc(picked, func(a, b plan.Predicate) int { return strings.Compare(a.Path, b.Path) })
	return picked
}

func alternatives(test plan.Predicate) []value.Value {
	switch test.Op {
	case "eq":
		return []value.Value{test.Value}
	case "in":
		return test.Value.Elements()
	default:
		return nil
	}
}

// routePrefix relies on equal scalars having one spelling.
func routePrefix(shape string, values []value.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = string(v.AppendJSON(nil))
	}
	return shape + "/" + kv.Digest(texts...)
}
