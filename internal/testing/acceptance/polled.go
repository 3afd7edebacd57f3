package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/githubapi"
)

// unfinishedAt is Unfinished, with an end that comes from a polled source and names its job at a path.
func unfinishedAt(event, path string) string {
	return strings.NewReplacer(`"finished"`, `"`+event+`"`, `"end", "path": "job"`, `"end", "path": "`+path+`"`).Replace(Unfinished(`"forMs": 300000`))
}

func (p Platform) absenceOverGitHub(t *testing.T) {
	p.needs(t, aLocalServer)
	s := p.start(t)
	agent, gh, hook := s.Agent("agent"), githubapi.Start(t, s.Now), s.Source("github", "github")
	settings := gh.Settings()
	settings["intervalMs"] = time.Hour.Milliseconds()
	s.Put("/v1/sources/github", settings).Want(http.StatusOK)
	gh.AddHook(hook.URL)
	for number := 1; number <= 4; number++ {
		gh.Open(number, fmt.Sprint("sha", number))
	}
	s.CreateTrigger(unfinishedAt("github.pr.merged", "number"))
	s.Emit(Batch(1, 5, func(i int) string { return Job("started", i) }))
	s.Advance(time.Minute)

	// One merge is delivered, one is only polled, and one is only among the failed deliveries.
	merged := `{"action": "closed", "number": %d, "pull_request": {"merged": true}, "repository": {"full_name": "octo/app"}}`
	gh.Merge(1)
	hook.GitHub("pull_request", "delivered", fmt.Appendf(nil, merged, 1)).Want(http.StatusAccepted)
	s.Settle()
	s.Stop()
	gh.Merge(2)
	gh.FailDelivery("failed", "pull_request.closed", fmt.Sprintf(merged, 3))
	s.Skip(10 * time.Minute)
	s.Restart()
	for range 6 {
		s.Advance(time.Minute)
	}
	WantWoken(t, agent, "started-4")
	if merges := s.Items("/v1/events?name=github.pr.merged"); len(merges) != 3 {
		t.Errorf("the log has the merges %v, want three", merges)
	}
}

func (p Platform) absenceOverHTTP(t *testing.T) {
	p.needs(t, aLocalServer)
	var finished atomic.Int64
	var down atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		// It has enough items for what Rouse remembers of them to be a blob.
		fmt.Fprint(w, Batch(-100, int(finished.Load())+1, func(i int) string { return fmt.Sprintf(`{"job": %d}`, i) }))
	}))
	defer site.Close()
	s := p.start(t)
	agent := s.Agent("agent")
	pass := func(minutes int) {
		for range minutes {
			s.Advance(time.Minute)
		}
	}
	s.Put("/v1/sources/jobs", map[string]any{"kind": "http", "url": site.URL, "eventId": "data.job", "intervalMs": time.Hour.Milliseconds()}).Want(http.StatusOK)
	s.CreateTrigger(unfinishedAt("jobs.item", "job"))
	s.Emit(Batch(1, 3, func(i int) string { return Job("started", i) }))
	pass(4)
	finished.Store(1)
	pass(3)
	WantWoken(t, agent, "started-2")

	down.Store(true)
	s.Emit(Job("started", 3))
	pass(9)
	WantWoken(t, agent, "started-2")
	pass(3)
	WantWoken(t, agent, "started-2", "started-3")
	if gaps := s.Get("/v1/wakes/" + agent.Wakes()[1].ID).Get("match.gaps"); gaps.Get(`#(reason=="source_behind").serverId`).Str != "jobs" {
		t.Errorf("the wake lists %s, want the source", gaps)
	}
}
