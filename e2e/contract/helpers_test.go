package contract

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rouse/rouse/backend"
)

var errRefused = errors.New("the test refuses this")

func key(id string) backend.Key { return backend.Key{Collection: "things", ID: id} }

func put(id, value string, expect backend.Version) backend.Write {
	return backend.Write{Key: key(id), Value: []byte(value), If: expect}
}

func (d *deployment) write(writes ...backend.Write) error {
	return d.store.Commit(d.ctx, backend.Commit{Writes: writes})
}

func (d *deployment) schedule(jobs ...backend.Job) {
	d.t.Helper()
	d.must(d.store.Commit(d.ctx, backend.Commit{Jobs: jobs}))
}

func (d *deployment) get(id string) backend.Record {
	d.t.Helper()
	records, err := d.store.Get(d.ctx, key(id))
	d.must(err)
	return records[0]
}

func (d *deployment) wantValue(id, want string) {
	d.t.Helper()
	if got := d.get(id).Value; string(got) != want {
		d.t.Errorf("record %q holds %.40q, want %.40q", id, got, want)
	}
}

// wantOutage checks for an error that promises nothing about what was written.
func (d *deployment) wantOutage(err error) {
	d.t.Helper()
	if err == nil || errors.Is(err, backend.ErrConflict) || errors.Is(err, backend.ErrInvalid) || errors.Is(err, backend.ErrNoBlob) {
		d.t.Errorf("got error %v, want one that says that the store is unavailable", err)
	}
}

func (d *deployment) wantCalls(name string, want int) {
	d.t.Helper()
	if got := len(d.passed(name)); got != want {
		d.t.Errorf("%d calls of %s, want %d", got, name, want)
	}
}

func (d *deployment) wantNoScan() {
	d.t.Helper()
	d.wantCalls("Scan", 0)
	for _, call := range d.passed("s3 GET") {
		if strings.Contains(call.URI, "list-type") {
			d.t.Errorf("the bucket was listed: %s", call.URI)
		}
	}
}

type item = map[string]types.AttributeValue

// items returns the table as its owner sees it, but for the sweep's sign of life.
func (d *deployment) items() []item {
	d.t.Helper()
	out, err := dynamodb.NewFromConfig(d.owner).Scan(d.ctx, &dynamodb.ScanInput{TableName: &d.settings.Table})
	d.must(err)
	return slices.DeleteFunc(out.Items, func(it item) bool { return it["pk"].(*types.AttributeValueMemberS).Value == "uptime" })
}

// worker notes the messages and jobs that it is given. It succeeds, unless fail says otherwise.
type worker struct {
	fail func(ctx context.Context, name string) error

	mu    sync.Mutex
	tried []string
}

func (w *worker) try(ctx context.Context, name string) error {
	w.mu.Lock()
	w.tried = append(w.tried, name)
	w.mu.Unlock()
	if w.fail == nil {
		return nil
	}
	return w.fail(ctx, name)
}

func (w *worker) HandleJob(ctx context.Context, _ string, job backend.Job) error {
	return w.try(ctx, job.ID)
}

func (w *worker) HandleMessages(ctx context.Context, _ string, messages []backend.Message) (int, error) {
	for i, m := range messages {
		if err := w.try(ctx, string(m.Body)); err != nil {
			return i, err
		}
	}
	return len(messages), nil
}

// work moves the clock on, and has h do all that is then due.
func (d *deployment) work(after time.Duration, h backend.Handler) {
	d.t.Helper()
	d.clock.Advance(after)
	ctx, cancel := context.WithCancel(d.ctx)
	var dispatcher sync.WaitGroup
	dispatcher.Go(func() { d.check(d.Dispatch(ctx, h)) })
	d.check(d.Settle(ctx))
	cancel()
	dispatcher.Wait()
}

// wantWork moves the clock on, and checks what is then handed out.
func (d *deployment) wantWork(after time.Duration, want ...string) {
	d.t.Helper()
	w := &worker{}
	d.work(after, w)
	if !slices.Equal(w.tried, want) {
		d.t.Fatalf("after %v more, the work is %q, want %q", after, w.tried, want)
	}
}
