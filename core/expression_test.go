package core_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rouse/rouse/core"
)

func TestTheBranchThatMatchedIsTheOutcome(t *testing.T) {
	s := newScript(t, planOver(`{"kind":"anyOf","children":[$A,{"kind":"absence","id":"silence","ref":"a","afterRef":"b","forMs":5,"child":$B},
		{"kind":"threshold","ref":"c","atLeast":1,"child":$C}]}`, hour))
	s.sendEach("acb")
	s.reload(smallState)
	s.finish()
	var got []string
	for _, f := range s.out.Firings {
		got = append(got, f.Outcome)
	}
	if want := []string{"a", "matched", "silence"}; !slices.Equal(got, want) {
		t.Errorf("the outcomes are %q, want %q", got, want)
	}
}

func TestSubstringsAndRegexesInAnExpressionPassOnlyText(t *testing.T) {
	for _, condition := range []string{"data.v.contains('ab')", "data.v.matches('a+b')"} {
		s := newScript(t, `{"conditionOnly":true,"events":[{"id":"a","event":"a","if":"`+condition+`"}]}`)
		for i, data := range []string{`{"v":["ab"]}`, `{"v":"cabs"}`, `{"v":"AB"}`, `{"v":{"ab":1}}`, `{}`} {
			s.send("a", int64(i), data)
		}
		s.wantFirings("a2")
	}
}

func TestTheTargetComesFromTheMatch(t *testing.T) {
	s := newScript(t, strings.Replace(planOver("$A", hour), `"conditionOnly":true`, `"target":{"runtime":"r","kind":"thread","idFrom":"a.data.ticket"}`, 1))
	for i, data := range []string{`{"ticket":"T-1"}`, `{"ticket":7}`, `{}`} {
		s.send("a", int64(i), data)
	}
	if f := s.out.Firings; len(f) != 3 || f[0].TargetID != "T-1" || f[1].TargetID != "7" || f[2].TargetID != "" {
		t.Errorf("fired %+v", f)
	}
	s.wantNotices(core.NoticeTargetIDMissing)
}

func TestAPartitionKeepsOnlyTheFieldsThatAreRead(t *testing.T) {
	s := newScript(t, planOver(`{"kind":"check","if":"a.data.user.id == b.data.id && has(a.data.text)","child":`+sequence+`}`, hour))
	s.send("a", 1, `{"user":{"id":7,"bio":"`+many("x", 5000)+`"},"text":{"body":"`+many("x", 5000)+`"}}`)
	s.reload(200)
	s.send("b", 2, `{"id":7.0}`)
	s.wantFirings("a1 b2")
}

func TestAnEventThatIsTooCostlyIsALossAndCausesNoFiring(t *testing.T) {
	const costly = `"if":"data.list.all(x, data.list.all(y, x == y))"`
	plan := planOver(`{"kind":"absence","ref":"b","afterRef":"a","forMs":5,"child":$A}`, hour)
	s := newScript(t, strings.NewReplacer(`"event":"a"`, `"event":"a",`+costly, `"event":"b"`, `"event":"b",`+costly).Replace(plan))
	large := `{"list":[` + many("1,", 999) + `1]}`
	s.send("a", 0, large)
	s.send("a", 10, `{"list":[1]}`)
	s.send("b", 11, large)
	s.send("a", 20, `{"list":[1]}`)
	s.wantFirings("a4")
	s.wantNotices(core.NoticeExpressionLimit)
}

func checkedSession(condition string) string {
	return planOver(`{"kind":"window","window":{"type":"session","gapMs":5},
		"child":{"kind":"check","if":"`+condition+`","child":{"kind":"repeat","min":1,"child":$A}}}`, hour)
}

func TestACheckReadsEveryEventOfALargeWindow(t *testing.T) {
	s := newScript(t, checkedSession("all.a.filter(e, !e.data.ok).size() / all.a.size() > 0.2"))
	for i := range 3000 {
		s.send("a", int64(i), `{"ok":`+strconv.FormatBool(i%4 != 0)+`}`)
	}
	s.finish()
	if len(s.out.Firings) != 1 {
		t.Errorf("%d fired", len(s.out.Firings))
	}
	s.wantNotices()
}

func TestACheckThatIsTooCostlyWhenItsWindowClosesIsALoss(t *testing.T) {
	s := newScript(t, checkedSession("all.a.all(x, all.a.all(y, x.name == y.name))"))
	s.sendEach(many("a", 1000))
	s.finish()
	if len(s.out.Firings) != 0 {
		t.Errorf("%d fired", len(s.out.Firings))
	}
	s.wantNotices(core.NoticeExpressionLimit)
}

func TestManyDeadlinesFromFieldsAllFire(t *testing.T) {
	const count = 3000
	s := newScript(t, planOver(`{"kind":"absence","afterRef":"a","until":"timestamp('1970-01-02T00:00:00Z')","child":$A}`, longestWait))
	s.sendEach(many("a", count))
	s.reload(100 * count)
	s.finish()
	if len(s.out.Firings) != count {
		t.Errorf("%d fired", len(s.out.Firings))
	}
	s.wantNotices()
}

func TestALargeBatchIsCountedFromItsField(t *testing.T) {
	s := newScript(t, planOver(`{"kind":"threshold","ref":"a","atLeast":"b.data.total","child":$B}`, longestWait))
	s.sendEach(many("a", 20_000))
	s.send("b", 20_000, `{"total":25000}`)
	s.reload(smallState)
	s.sendEach(many("a", 6000))
	s.wantCounted("a25001 (25001)")
	s.wantNotices()
}

func TestOneEventCanMakeTwoThingsHold(t *testing.T) {
	s := newScript(t, planOver(`{"kind":"allOf","children":[
		{"kind":"holds","ref":"a","if":"data.x == 1"},{"kind":"holds","ref":"a","if":"data.y == 1"}]}`, longestWait))
	s.send("a", 0, `{"x":0,"y":0}`)
	s.send("a", 1, `{"x":1,"y":1}`)
	s.send("a", 2, `{"x":1,"y":1}`)
	s.wantFirings("a2")
}
