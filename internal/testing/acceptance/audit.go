package acceptance

import (
	"bytes"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
)

func (p Platform) auditLog(t *testing.T) {
	s := p.start(t)
	// Only the clock orders the entries of different processes, so each step has its own instant.
	id := s.CreateTrigger(OnPing)
	s.Advance(time.Second)
	s.Emit(Job("ping", 1))
	s.Advance(time.Second)
	s.PauseWork()
	s.Agent("agent")
	s.Skip(time.Second)
	s.ResumeWork()
	s.Advance(time.Second)
	s.Delete("/v1/triggers/" + id).Want(http.StatusOK)
	if !p.skips(t, "the daily sealing", longWaits) {
		s.Advance(24 * time.Hour)
		if blocks, waiting := s.count(t, "audit"), s.count(t, "audit-unsealed"); blocks != 1 || waiting != 0 {
			t.Errorf("with no reader, there are %d blocks, and %d entries wait", blocks, waiting)
		}
	}
	var got []string
	for _, e := range s.Items("/v1/audit?order=oldest") {
		got = append(got, e.Get("actor.kind").Str+" "+e.Get("action").Str)
	}
	want := []string{"operator trigger.created", "rouse trigger.fired", "operator runtime.put", "rouse wake.delivered", "operator trigger.deleted"}
	if !slices.Equal(got, want) {
		t.Errorf("the log has %q", got)
	}

	verify := "/v1/audit/verify?head=" + s.Get("/v1/audit/head").Get("head").Str
	if v := s.Get(verify); !v.Get("intact").Bool() || v.Get("entries").Int() != 5 {
		t.Fatalf("verifying gave %s", v.Body)
	}
	block, err := s.Store("default").Get(t.Context(), backend.Key{Collection: "audit", ID: kv.Ordered(5)})
	must(t, err)
	rest := slices.Delete(bytes.Split(block[0].Value, []byte("\n")), 2, 3)
	write := backend.Write{Key: block[0].Key, If: backend.Any, Value: bytes.Join(rest, []byte("\n"))}
	must(t, s.Store("default").Commit(t.Context(), backend.Commit{Writes: []backend.Write{write}}))
	if v := s.Get(verify); v.Get("intact").Bool() || v.Get("break.kind").Str != "removed" || v.Get("break.seq").Int() != 3 {
		t.Errorf("with an entry gone, verifying gave %s", v.Body)
	}
}
