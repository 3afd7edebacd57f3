package local

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/rouse/rouse/backend"
)

// maxGroup bounds how long the first write of a group waits for the last.
const maxGroup = 256

// A change is one atomic write. It may be applied more than once, and takes effect at most once.
// If it returns backend.ErrConflict it must have written nothing that depends on its checks, since the others of its transaction go on.
// now is read while no other process can write.
type change func(c *conn, now int64) error

type request struct {
	apply change
	err   error
	done  chan struct{}
}

// writer makes this process's writes. Those that arrive while it waits for the
// disk share the next transaction, and so one sync.
type writer struct {
	conn     *conn
	clock    backend.Clock
	gate     turnstile
	requests chan *request
	loners   chan *request // those that share no transaction
	stop     chan struct{}
	stopped  chan struct{}
}

func startWriter(db driver.Connector, dir string, clock backend.Clock, maxBytes int64) (*writer, error) {
	c, err := connect(db)
	if err != nil {
		return nil, err
	}
	settings := `PRAGMA cache_size = -32768; PRAGMA secure_delete = FAST;
		PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 100663296;`
	if maxBytes > 0 {
		settings += fmt.Sprintf(`PRAGMA max_page_count = %d;`, max(maxBytes/pageBytes, 1))
	}
	if err := c.exec(settings); err != nil {
		return nil, errors.Join(err, c.close())
	}
	w := &writer{
		clock: clock, gate: newTurnstile(dir), conn: c,
		requests: make(chan *request), loners: make(chan *request),
		stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.run()
	return w, nil
}

func (w *writer) close() error {
	close(w.stop)
	<-w.stopped
	return w.conn.close()
}

// write returns once apply is durable or has failed. A write that has begun is
// waited for even if ctx ends, since it uses the caller's memory.
func (w *writer) write(ctx context.Context, apply change) error {
	return w.submit(ctx, w.requests, apply)
}

// writeAlone is write for a change that cannot be applied twice.
func (w *writer) writeAlone(ctx context.Context, apply change) error {
	return w.submit(ctx, w.loners, apply)
}

func (w *writer) submit(ctx context.Context, to chan<- *request, apply change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &request{apply: apply, done: make(chan struct{})}
	select {
	case to <- r:
		<-r.done
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	case <-w.stop:
		return ErrClosed
	}
}

// exec writes with a single statement.
func (w *writer) exec(ctx context.Context, query string, args ...any) error {
	return w.write(ctx, func(c *conn, _ int64) error { return c.exec(query, args...) })
}

func (w *writer) run() {
	defer close(w.stopped)
	for {
		select {
		case first := <-w.requests:
			w.commit(w.gather(first))
		case r := <-w.loners:
			w.commit([]*request{r})
		case <-w.stop:
			return
		}
	}
}

// gather adds the requests that are waiting. It first lets other goroutines run, which costs nothing on an idle
// machine. On a busy one it keeps the writer from spending a whole processor on transactions of one or two writes.
func (w *writer) gather(first *request) []*request {
	group := []*request{first}
	runtime.Gosched()
	for len(group) < maxGroup {
		select {
		case r := <-w.requests:
			group = append(group, r)
		default:
			return group
		}
	}
	return group
}

func (w *writer) commit(group []*request) {
	err := w.transact(group)
	isAnothersFault := isFull(err) || slices.ContainsFunc(group, (*request).hasFailed)
	if isAnothersFault && len(group) > 1 {
		// Nothing was written. Alone, the small writes may fit, and the deletions make room.
		for i := range group {
			w.commit(group[i : i+1])
		}
		return
	}
	if isFull(err) {
		err = fmt.Errorf("no room in the data folder; free some disk space: %w", err)
	}
	for _, r := range group {
		r.err = cmp.Or(err, r.err)
		close(r.done)
	}
}

func (r *request) hasFailed() bool { return r.err != nil && !errors.Is(r.err, backend.ErrConflict) }

// transact sets the error of each request that is refused, and returns one that fails them all.
func (w *writer) transact(group []*request) (err error) {
	if err := w.begin(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = w.conn.exec(`ROLLBACK`) // This fails if SQLite has rolled back by itself.
		}
	}()
	now := nanos(w.clock.Now())
	for _, r := range group {
		r.err = r.apply(w.conn, now)
		if r.hasFailed() {
			return r.err
		}
	}
	return w.conn.exec(`COMMIT`)
}

func (w *writer) begin() error {
	if err := w.gate.enter(); err != nil {
		return err
	}
	defer w.gate.leave()
	return w.conn.exec(`BEGIN IMMEDIATE`)
}

func isFull(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code() == sqlite3.SQLITE_FULL
}

// turnstile makes processes take turns at writing. SQLite only retries its
// lock now and then, and would seldom find it free beside a busy process. One
// that waits for that lock holds the turnstile, so the busy one cannot go again.
type turnstile struct{ lock *flock.Flock }

func newTurnstile(dir string) turnstile {
	return turnstile{flock.New(filepath.Join(dir, writeLockFile))}
}

func (t turnstile) enter() error {
	if entered, err := t.lock.TryLock(); entered || err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	_, err := t.lock.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process has held %s for %s", writeLockFile, lockTimeout)
	}
	return err
}

// leave cannot fail on a lock that is held.
func (t turnstile) leave() { _ = t.lock.Unlock() }
