package core_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/testing/testkit/generate"
)

var (
	// The letters include some whose cases differ in length, such as the Kelvin sign.
	someText   = rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(someLetter, 0, 3).Draw(t, "letters"), "") })
	someLetter = rapid.SampledFrom([]string{"a", "A", "k", "\u212a", "é", "É", "ſ", "S", "-"})
	someNumber = rapid.SampledFrom([]json.Number{"-1", "0", "0.5", "1", "2", "9007199254740992", "9007199254740993"})
	someScalar = rapid.OneOf(someNumber.AsAny(), someText.AsAny(), rapid.Bool().AsAny())
	somePath   = rapid.SampledFrom([]string{"x", "y"})
)

func drawTest(t *rapid.T) map[string]any {
	text := func() string { return someText.Draw(t, "text") }
	op := rapid.SampledFrom([]string{"gt", "gte", "lt", "lte", "between", "startsWith", "endsWith", "contains", "notContains", "regex", "neq", "eq", "in"}).Draw(t, "op")
	test := map[string]any{"path": somePath.Draw(t, "path"), "op": op}
	switch op {
	case "gt", "gte", "lt", "lte":
		test["value"] = someNumber.Draw(t, "bound")
	case "between":
		test["value"] = []any{someNumber.Draw(t, "low"), someNumber.Draw(t, "high")}
		if rapid.Bool().Draw(t, "ofText") {
			test["value"] = slices.Sorted(slices.Values([]string{text(), text()}))
		}
	case "regex":
		form := rapid.SampledFrom([]string{"^%s.%s", "(%s|%s)$", "(%s)?%s", "(%s)+(%s){0,2}", "(?i:%s)%s", "%s|[ak]%s"}).Draw(t, "form")
		test["value"], test["flags"] = fmt.Sprintf(form, text(), text()), rapid.SampledFrom([]string{"i", "s"}).Draw(t, "flags")
	case "eq", "contains":
		test["value"] = someScalar.Draw(t, "scalar")
	case "in":
		test["value"] = rapid.SliceOfN(someScalar, 1, 3).Draw(t, "scalars")
	default:
		test["value"] = text()
	}
	return test
}

// drawExpression returns one over a field, which may go into lists, and some of whose parts cannot be indexed.
func drawExpression(t *rapid.T, field string, depth int) string {
	scalar, _ := json.Marshal(someScalar.Draw(t, "scalar"))
	switch form := rapid.IntRange(0, 3+4*min(depth, 1)).Draw(t, "form"); form {
	case 0:
		return fmt.Sprintf("%s %s %s", field, rapid.SampledFrom([]string{"==", "!=", ">", "<="}).Draw(t, "op"), scalar)
	case 1:
		return fmt.Sprintf("%s in %s", scalar, field)
	case 2:
		return fmt.Sprintf("%s.k in [%s, 'a']", field, scalar)
	case 3:
		return fmt.Sprintf("%s.%s(%q)", field, rapid.SampledFrom([]string{"startsWith", "contains", "matches"}).Draw(t, "op"), someText.Draw(t, "text"))
	case 4, 5:
		name := rapid.SampledFrom([]string{"item", "data"}).Draw(t, "name")
		loop := rapid.SampledFrom([]string{"exists", "exists", "exists", "all"}).Draw(t, "loop")
		return fmt.Sprintf("%s.%s(%s, %s)", field, loop, name, drawExpression(t, name, depth-1))
	default:
		other := "data." + somePath.Draw(t, "path")
		return fmt.Sprintf("(%s %s %s)", drawExpression(t, field, depth-1), []string{"||", "&&"}[form%2], drawExpression(t, other, depth-1))
	}
}

func drawValue(t *rapid.T) any {
	someObject := rapid.MapOfN(rapid.SampledFrom([]string{"k", "a"}), someScalar, 0, 2).AsAny()
	return rapid.OneOf(someScalar, someObject, rapid.SliceOfN(rapid.OneOf(someScalar, someObject, rapid.SliceOfN(someScalar, 0, 2).AsAny()), 0, 3).AsAny(),
		rapid.Custom(func(t *rapid.T) any { return someText.Draw(t, "start") + someText.Draw(t, "end") })).Draw(t, "value")
}

// conditionOf returns that of a clause as a host stores it.
func conditionOf(t rapid.TB, clause plan.Clause) (c core.Condition) {
	tests, _ := clause.Tests()
	stored, _ := json.Marshal(core.ConditionOf(tests, clause.If, 1<<20))
	if err := json.Unmarshal(stored, &c); err != nil {
		t.Fatalf("%v", err)
	}
	return c
}

func TestASievePassesExactlyWhatTheClausesDo(t *testing.T) {
	passed := 0
	generate.Check(t, 300, func(t *rapid.T) {
		var sieve core.Sieve
		programs := map[string]*core.Program{}
		for range 20 {
			member := strconv.Itoa(rapid.IntRange(0, 15).Draw(t, "member"))
			clause := map[string]any{"event": "e", "where": rapid.SliceOfN(rapid.Custom(drawTest), 0, 2).Draw(t, "where")}
			if rapid.IntRange(0, 3).Draw(t, "hasIf") == 3 {
				clause = map[string]any{"event": "e", "if": drawExpression(t, "data.x", 2)}
			}
			text, _ := json.Marshal(map[string]any{"conditionOnly": true, "events": []any{clause}})
			parsed, err := plan.Parse(text, plan.Environment{})
			if err != nil { // Its tests exclude each other.
				sieve.Remove(member)
				delete(programs, member)
				continue
			}
			sieve.Add(member, []core.Condition{conditionOf(t, parsed.Definition.Clauses[0])})
			if programs[member], err = core.Compile(parsed.Definition); err != nil {
				t.Fatal(err)
			}
		}
		for range 20 {
			data, _ := json.Marshal(map[string]any{"x": drawValue(t), "y": drawValue(t)})
			e := core.Event{ID: "1", Name: "e", Data: string(data)}
			var want []string
			for member, program := range programs {
				if core.NewSimulation(program, 0).Offer(e, &core.Output{}) {
					want = append(want, member)
				}
			}
			got := slices.Compact(slices.Sorted(slices.Values(sieve.AppendPassed(nil, &e))))
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Fatalf("%s passed %q, want %q", data, got, want)
			}
			passed += len(want)
		}
	})
	if passed == 0 {
		t.Error("no event passed any test")
	}
}

func TestASieveTriesOnlyTheConditionsThatAnEventComesCloseTo(t *testing.T) {
	var many []string
	for i := range 1000 { // They are too long to be tested in full.
		many = append(many, fmt.Sprintf(`"%d/#"`, i))
	}
	for _, test := range []string{
		`"where":[{"path":"id","op":"in","value":[` + strings.Join(many, ",") + `]}]`,
		`"where":[{"path":"numbers","op":"contains","value":#}]`,
		`"if":"# in data.numbers"`,
		`"if":"data.items.exists(i, i.count > 1 && i.sku == 'sku #')"`,
		`"if":"data.items.exists(i, i.tags.exists(t, t.startsWith('tag #')))"`,
		`"if":"data.id == 'none' || data.id.endsWith('/#')"`,
	} {
		var sieve core.Sieve
		for i := range 10 {
			text := strings.ReplaceAll(`{"conditionOnly":true,"events":[{"event":"e",`+test+`}]}`, "#", strconv.Itoa(i))
			sieve.Add(strconv.Itoa(i), []core.Condition{conditionOf(t, compilePlan(t, text).Definition().Clauses[0])})
		}
		got := sieve.AppendPassed(nil, &core.Event{Data: `{"id":"999/7","numbers":[11,7.0],"items":[{},{"sku":"sku 7","count":2,"tags":["tag 7a"]}]}`})
		// The first member is filed under whatever suits it, since nothing shows yet what the others will share.
		if !slices.Equal(got, []string{"7"}) || sieve.Tried() > 2 {
			t.Errorf("%.60s: it tried %d conditions, and passed %q", test, sieve.Tried(), got)
		}
	}
}

func TestAnEventThatASieveRulesOutIsNotTooCostlyForItsTrigger(t *testing.T) {
	plan := planOver(`{"kind":"absence","ref":"b","afterRef":"a","forMs":5,"child":$A}`, hour)
	s := newScript(t, strings.Replace(plan, `"event":"b"`, `"event":"b","if":"data.list.exists(x, data.list.all(y, y > 0) && x == 2)"`, 1))
	s.send("a", 0, "{}")
	s.send("b", 1, `{"list":[`+many("1,", 999)+`1]}`)
	s.wantFirings("a1")
	s.wantNotices()
}
