package local_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/local"
)

// folder is a data folder that several processes share, with times given in seconds from its start.
type folder struct {
	*testing.T
	dir   string
	start time.Time
	clock *backend.ManualClock
}

func newFolder(t *testing.T, start time.Time) folder {
	return folder{t, t.TempDir(), start, backend.NewManualClock(start)}
}

func (f folder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) at(seconds int) { f.clock.Set(f.start.Add(time.Duration(seconds) * time.Second)) }

func (f folder) open() *local.Backend {
	b, err := local.Open(f.dir, local.Options{Clock: f.clock})
	f.check(err)
	f.Cleanup(func() { f.check(b.Close()) })
	return b
}

// join opens the folder and sets to work on it.
func (f folder) join() *local.Backend {
	b := f.open()
	f.check(b.Scope("s").Send(f.Context(), "lane", []byte("hello")))
	return b
}

type outageReader struct {
	backend.Handler
	outages []backend.Outage
}

func (r *outageReader) HandleMessages(_ context.Context, _ string, messages []backend.Message) (int, error) {
	r.outages = messages[len(messages)-1].Outages
	return len(messages), nil
}

// want sends a message through b, and checks the outages that come with it.
func (f folder) want(b *local.Backend, want ...[2]int) {
	f.Helper()
	f.check(b.Scope("s").Send(f.Context(), "lane", []byte("hello")))
	ctx, cancel := context.WithCancel(f.Context())
	reader, ended := &outageReader{}, make(chan error)
	go func() { ended <- b.Dispatch(ctx, reader) }()
	f.check(b.Settle(ctx))
	cancel()
	f.check(<-ended)
	var got [][2]int
	for _, o := range reader.outages {
		got = append(got, [2]int{int(o.From.Sub(f.start).Seconds()), int(o.To.Sub(f.start).Seconds())})
	}
	if !slices.Equal(got, want) {
		f.Errorf("the outages are %v, want %v", got, want)
	}
}

var longAgo = time.Date(2020, time.January, 6, 10, 0, 0, 0, time.UTC)

func TestAFolderHasAnOutageOnlyWhileNoProcessIsAtWork(t *testing.T) {
	f := newFolder(t, longAgo)
	first := f.join()
	f.at(100)
	second := f.join()
	f.check(first.Close())
	f.at(200)
	f.want(second)
	f.check(second.Close())

	f.at(204)
	f.check(f.open().Backup(t.Context(), t.TempDir()))
	f.at(208)
	f.want(f.open(), [2]int{200, 208})
}

func TestAMissingListenerIsAnOutageForAWhile(t *testing.T) {
	f := newFolder(t, longAgo)
	other, listener := f.join(), f.open()
	f.check(listener.Listen(t.Context()))
	f.at(10)
	f.want(other)
	f.check(listener.Close())
	f.at(14)
	f.want(other, [2]int{10, 14})
	f.at(1000)
	f.want(other, [2]int{10, 14})

	listener = f.open()
	f.check(listener.Listen(t.Context()))
	f.at(1010)
	f.want(other, [2]int{10, 1000})
}

func TestASleepIsAnOutage(t *testing.T) {
	f := newFolder(t, time.Now().Add(-time.Hour).Truncate(time.Second))
	b := f.join()
	f.at(3600) // It wakes at the true time.
	f.want(b, [2]int{0, 3600})
}

func TestADatabaseWithNoHeartbeatHasBeenDownSinceItsLastWork(t *testing.T) {
	f := newFolder(t, longAgo)
	old := f.open()
	f.at(10)
	f.check(old.Scope("s").Commit(t.Context(), backend.Commit{Jobs: []backend.Job{{ID: "deadline", At: longAgo.Add(time.Hour)}}}))
	f.check(old.Close())
	execSQL(t, f.dir, `DROP TABLE outages; PRAGMA user_version = 1`)
	f.at(100)
	f.want(f.open(), [2]int{10, 100})
}
