package compat_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/backend/local"
	"github.com/rouse/rouse/internal/service/archive"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

var record = flag.String("record", "", "save a new fixture under this name; never replace one that has been released")

func TestMain(m *testing.M) { binary.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waking(id, rest string) string {
	return `{"triggerId": "` + id + `", "target": {"runtime": "agent", "kind": "task", "id": "` + id + `"}, "continuation": {"instruction": "Look."}, ` + rest + `}`
}

// begin leaves work of every kind half done. Fixtures depend on it, so add to it only what finish can do without.
func begin(s *service.Service) {
	for _, plan := range []string{
		waking("queued", `"events": [{"event": "merged"}]`),
		waking("half", `"events": [{"event": "merged"}, {"event": "approved"}]`),
		waking("in the lane", `"events": [{"event": "merged"}, {"event": "unread"}]`),
		waking("deadline", `"events": [{"id": "m", "event": "merged"}, {"id": "e", "event": "error"}], "pattern": {"root":
			{"kind": "absence", "id": "quiet", "ref": "e", "afterRef": "m", "forMs": 600000, "child": {"kind": "event", "ref": "m"}}}`),
		waking("clock", `"events": [{"event": "rouse.clock", "arguments": {"afterMs": 900000}}]`),
		`{"events": [{"event": "merged"}, {"event": "approved"}], "derivedEvent": {"name": "ready", "contractVersion": "1"}}`,
		waking("derived", `"events": [{"event": "ready"}]`),
	} {
		s.CreateTrigger(plan)
	}
	s.Source("github", "github")
	s.Emit(`{"eventId": "m1", "name": "merged", "data": {"body": "` + strings.Repeat("x", 5000) + `"}}`)
	s.Advance(time.Second)
	s.PauseWork()
	s.Emit(`{"name": "unread"}`)
	s.CreateTrigger(waking("pending", `"events": [{"event": "approved"}]`))
	s.Stop()
}

func finish(t *testing.T, s *service.Service) {
	s.Skip(time.Minute)
	s.Restart()
	agent := s.Agent("agent")
	s.Emit(`[{"eventId": "m1", "name": "merged"}, {"name": "approved"}]`)
	s.Advance(time.Hour)
	var woken []string
	for _, d := range agent.Deliveries() {
		woken = append(woken, d.Get("trigger_id").Str)
		if d.Get("trigger_id").Str == "half" && len(s.Get("/v1/wakes/"+d.ID).Get("evidence.0.data.body").Str) != 5000 {
			t.Error("the evidence from before is lost")
		}
	}
	if want := []string{"clock", "deadline", "derived", "half", "in the lane", "pending", "queued"}; !slices.Equal(slices.Sorted(slices.Values(woken)), want) {
		t.Errorf("the wakes are for %q, want %q", woken, want)
	}
	if merges := s.Get("/v1/events?name=merged").Want(http.StatusOK).Get("items.#").Int(); merges != 1 {
		t.Errorf("the log has the event m1 %d times, want once", merges)
	}
	s.Get("/v1/events/m1").Want(http.StatusOK)
	s.Get("/v1/sources/github").Want(http.StatusOK)
	user := binary.NewUser(t).With("ROUSE_URL="+s.URL, "ROUSE_TOKEN="+s.Token)
	user.OK("audit", "verify")
}

func TestWhatWasStoredGoesOn(t *testing.T) {
	if *record != "" {
		save(t, filepath.Join("testdata", *record))
	}
	fixtures, err := filepath.Glob("testdata/*/rouse.db.gz")
	must(t, err)
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	empty := func(t *testing.T) *service.Service {
		s := service.Start(t)
		s.Stop()
		s.Dir = t.TempDir()
		return s
	}
	for _, database := range fixtures {
		fixture := filepath.Dir(database)
		t.Run(fixture+" as a folder", func(t *testing.T) {
			s := empty(t)
			must(t, os.WriteFile(filepath.Join(s.Dir, "rouse.db"), unpack(t, database), 0o600))
			finish(t, s)
		})
		t.Run(fixture+" as an export", func(t *testing.T) {
			s := empty(t)
			export := bytes.NewReader(unpack(t, filepath.Join(fixture, "export.jsonl.gz")))
			withStore(t, s, func(store *local.Backend) (archive.Counts, error) { return archive.Import(t.Context(), store, export) })
			finish(t, s)
		})
	}
}

func save(t *testing.T, fixture string) {
	must(t, os.Mkdir(fixture, 0o750))
	s := service.Start(t)
	begin(s)
	database, err := os.ReadFile(filepath.Join(s.Dir, "rouse.db"))
	must(t, err)
	pack(t, filepath.Join(fixture, "rouse.db.gz"), database)
	var export bytes.Buffer
	withStore(t, s, func(store *local.Backend) (archive.Counts, error) { return archive.Export(t.Context(), store, &export) })
	pack(t, filepath.Join(fixture, "export.jsonl.gz"), export.Bytes())
}

func pack(t *testing.T, name string, content []byte) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(content)
	must(t, err)
	must(t, writer.Close())
	must(t, os.WriteFile(name, packed.Bytes(), 0o600))
}

func unpack(t *testing.T, name string) []byte {
	packed, err := os.ReadFile(name)
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	content, err := io.ReadAll(reader)
	must(t, err)
	return content
}

// withStore opens the folder of a service that is stopped.
func withStore(t *testing.T, s *service.Service, use func(*local.Backend) (archive.Counts, error)) {
	store, err := local.Open(s.Dir, local.Options{Clock: s.Clock})
	must(t, err)
	_, err = use(store)
	must(t, errors.Join(err, store.Close()))
}
