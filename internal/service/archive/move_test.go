//go:build unix

package archive_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/backend/local"
	"github.com/rouse/rouse/backend/postgres"
	"github.com/rouse/rouse/internal/service/archive"
	"github.com/rouse/rouse/internal/testing/acceptance"
	"github.com/rouse/rouse/internal/testing/testkit/pgtest"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func opener(t *testing.T, kind string) func(local.Options) (service.Backend, error) {
	if kind == "folder" {
		dir := t.TempDir()
		return func(o local.Options) (service.Backend, error) { return local.Open(dir, o) }
	}
	_, url := pgtest.Shared(t).NewSchema()
	return func(o local.Options) (service.Backend, error) {
		return postgres.Open(t.Context(), url, postgres.Options{
			SecretKeys: []string{"a key of more than thirty-two characters"}, Clock: o.Clock, Logger: o.Logger, Blocked: o.Blocked,
		})
	}
}

// The service stops ten minutes after its last event, is copied ten minutes later, and starts elsewhere after the deadlines.
func TestAMoveOrARestoreIsAnOutage(t *testing.T) {
	for _, c := range []struct{ from, by, into string }{
		{"folder", "export", "folder"},
		{"folder", "old export", "folder"},
		{"folder", "two exports", "folder"},
		{"folder", "backup", "folder"},
		{"folder", "export", "database"},
		{"database", "export", "folder"},
	} {
		t.Run(c.from+" by "+c.by+" into "+c.into, func(t *testing.T) {
			openOld, openNew := opener(t, c.from), opener(t, c.into)
			old := service.Start(t, service.On(openOld))
			agent := old.Agent("agent")
			old.CreateTrigger(acceptance.Unfinished(`"forMs": 1800000`))
			old.Emit(acceptance.Batch(0, 2, func(i int) string { return acceptance.Job("started", i) }))
			old.Advance(10 * time.Minute)
			old.Stop()
			lastUp := old.Now()
			old.Skip(10 * time.Minute)

			open := func(open func(local.Options) (service.Backend, error)) service.Backend {
				b, err := open(local.Options{Clock: old.Clock})
				must(t, err)
				t.Cleanup(func() { must(t, b.Close()) })
				return b
			}
			load := func(file string, into service.Backend) service.Backend {
				_, err := archive.Import(t.Context(), into, strings.NewReader(file))
				must(t, err)
				return into
			}
			switch from := open(openOld); c.by {
			case "export":
				load(export(t, from), open(openNew))
			case "old export":
				lastUp = service.Epoch
				load(regexp.MustCompile(`,"upTo":"[^"]*"`).ReplaceAllString(export(t, from), ""), open(openNew))
			case "two exports":
				load(export(t, load(export(t, from), open(opener(t, "folder")))), open(openNew))
			case "backup": // Only the database is kept, and its file's time is new.
				backup, restored := t.TempDir(), t.TempDir()
				must(t, from.(*local.Backend).Backup(t.Context(), backup))
				content, err := os.ReadFile(filepath.Join(backup, "rouse.db"))
				must(t, err)
				must(t, os.WriteFile(filepath.Join(restored, "rouse.db"), content, 0o600))
				openNew = func(o local.Options) (service.Backend, error) { return local.Open(restored, o) }
			}

			started := old.Now().Add(time.Hour)
			s := service.Start(t, service.On(openNew), service.At(started))
			s.Advance(4 * time.Minute)
			s.Emit(acceptance.Stamped(acceptance.Job("finished", 0), service.Epoch.Add(15*time.Minute)))
			s.Advance(time.Minute)
			acceptance.WantWoken(t, agent)
			s.Advance(time.Second)
			acceptance.WantWoken(t, agent, "started-1")
			gaps := s.Get("/v1/wakes/" + agent.Wakes()[0].ID).Get("match.gaps")
			if gap := gaps.Get("0"); len(gaps.Array()) != 1 || !gap.Get("from").Time().Equal(lastUp) || !gap.Get("to").Time().Equal(started) {
				t.Errorf("the outage was from %s to %s, and the gaps are %s", lastUp, started, gaps.Raw)
			}
		})
	}
}
