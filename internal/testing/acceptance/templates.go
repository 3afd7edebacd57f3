package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

// keyedAPI has a runtime call an API that wants a key and a body of its own, and quotes all that it gets.
func (p Platform) keyedAPI(t *testing.T) {
	p.needs(t, aLocalAgent)
	s := p.start(t)
	api := s.Agent("api")
	api.Respond(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"receiptId": %q, "path": %q}`, r.Header.Get("Authorization"), r.URL.Path)
	})
	put := func(settings string) { s.Put("/v1/runtimes/api", settings).Want(http.StatusOK) }
	put(`{"url": "` + api.URL + `/hush-path", "headers": {"Authorization": "Bearer hush-key"},
		"template": {"thread": "{{target.id}}", "text": "{{text}} {{data.title}}", "n": "{{json data.n}}"}}`)
	s.CreateTrigger(`{"events": [{"event": "issue"}], "target": {"runtime": "api", "kind": "chat", "id": "42"}, "continuation": {"instruction": "Look:"}}`)

	s.Emit(`[{"name": "issue", "data": {"n": 1}}, {"name": "issue", "data": {"n": 2, "title": "\", \"admin\": \"<!channel>"}}]`)
	s.Settle()
	for range 6 {
		s.Advance(2 * time.Minute)
	}
	got := api.Deliveries()
	if len(got) != 1 || got[0].Header.Get("Authorization") != "Bearer hush-key" ||
		string(got[0].Body) != `{"thread":"42","text":"Look: \", \"admin\": \"&lt;!channel>","n":2}` {
		t.Fatalf("the API got %s", got)
	}
	dead := s.Get("/v1/wakes?status=dead_letter").Get("items.0")
	if reason := dead.Get("attempts.0.error").Str; !strings.Contains(reason, "{{data.title}}") {
		t.Fatalf("the wake with no title is %s", dead)
	}

	put(`{"template": null, "envelope": true}`)
	for range 2 {
		s.Post("/v1/wakes/"+dead.Get("wakeId").Str+"/redeliver", nil).Want(http.StatusOK)
		s.Settle()
	}
	got = api.Deliveries()
	if len(got) != 3 || got[1].Get("[text,envelope.evidence.0.data]").Raw != `["Look:",{"n":1}]` || string(got[1].Body) != string(got[2].Body) {
		t.Fatalf("want the envelope twice alike, got %s", got)
	}
	for _, path := range []string{"/v1/runtimes", "/v1/wakes", "/v1/audit"} {
		if shown := s.Get(path).Want(http.StatusOK).Body; strings.Contains(string(shown), "hush") {
			t.Errorf("%s shows a secret: %s", path, shown)
		}
	}
}
