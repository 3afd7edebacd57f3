package acceptance

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

// wantIDs checks one field of each item of a list, over all its pages.
func wantIDs(t *testing.T, s Service, list, field string, want ...string) {
	t.Helper()
	var got []string
	for _, item := range s.Items(list) {
		got = append(got, item.Get(field).Str)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s gives %q, want %q", list, got, want)
	}
}

func (p Platform) findingEvents(t *testing.T) {
	s := p.start(t)
	padding := strings.Repeat("x", 5000)
	s.Source("ci", "standard-webhooks").Standard("a/1", s.Now(), []byte(`{"name": "finished", "data": {"job": 1}}`)).Want(http.StatusAccepted)
	between := s.Now().Add(time.Second)
	s.Advance(time.Minute / 2)
	s.Emit(`[{"eventId": "a/1", "name": "saved", "data": {"path": "C:\\temp\\new", "by": "Ren\u00e9e \"R\""}},
		{"eventId": "long", "name": "saved", "data": {"text": "` + padding + ` needle\\eye"}}, {"name": "unnamed"}]`)
	// More large events than one request reads, which all mention the first one's ID.
	s.Emit(Batch(0, 105, func(int) string { return `{"name": "noise", "data": {"about": "a/1", "text": "` + padding + `"}}` }))
	s.Settle()

	for query, want := range map[string][]string{
		`c:\temp\new`: {"a/1"}, `C:\\temp`: {"a/1"}, `renée "r"`: {"a/1"}, `saved NEEDLE\eye`: {"long"}, "needle temp": {},
	} {
		wantIDs(t, s, "/v1/events?q="+url.QueryEscape(query), "eventId", want...)
	}
	wantIDs(t, s, "/v1/events?order=oldest&q=unnamed", "name", "unnamed")

	generated := s.Items("/v1/events?name=unnamed")[0].Get("eventId").Str
	for address, name := range map[string]string{"-?id=a%2F1": "saved", "-?id=a%2F1&serverId=ci": "finished", generated: "unnamed"} {
		wantFields(t, s.Get("/v1/events/"+address).Want(http.StatusOK).Get("@this"), map[string]string{"name": `"` + name + `"`})
	}
	s.Get("/v1/events/long?serverId=ci").Refused(http.StatusNotFound)
	s.Get("/v1/events/long?receivedBy=" + between.UTC().Format(time.RFC3339)).Refused(http.StatusNotFound)
	s.Tenant("other", "ann").Get("/v1/events/long").Refused(http.StatusNotFound)
}

func (p Platform) findingTriggers(t *testing.T) {
	s := p.start(t)
	// The first definition is too large for a record.
	s.CreateTrigger(fmt.Sprintf(`{"triggerId": "one", "events": [{"event": "invoice.paid"}],
		"target": {"runtime": "billing", "kind": "task", "id": "T-42"}, "continuation": {"instruction": %q}}`, strings.Repeat("é", 3000)))
	s.CreateTrigger(`{"triggerId": "two", "events": [{"event": "invoice.voided"}], "conditionOnly": true}`)
	for query, want := range map[string][]string{"invoice": {"one", "two"}, "two+VOIDED": {"two"}, "billing+t-42": {"one"}, "paid+voided": {}} {
		wantIDs(t, s, "/v1/triggers?q="+query, "triggerId", want...)
	}
}
