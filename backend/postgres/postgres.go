package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/column"
	"github.com/rouse/rouse/backend/internal/listeners"
	"github.com/rouse/rouse/backend/internal/scheduler"
)

// DefaultSchema holds Rouse's tables, unless Options.Schema names another.
const DefaultSchema = "rouse"

// callTimeout frees the callers of a connection that has gone silent.
const callTimeout = 30 * time.Second

// Options are the settings of Open and New. Only SecretKeys is required.
type Options struct {
	// SecretKeys protect the secrets in the store, which cannot be opened without the key that it was last given.
	// To change that, list the new key first and the old one after it. The store then takes the first.
	SecretKeys []string
	// Schema is the namespace of the tables. The default is DefaultSchema.
	Schema string
	// Standby is for a process that senders cannot reach unless it calls Listen. It does no work, and
	// does not keep an outage from being one, until the other replicas have been gone for a minute.
	Standby bool
	// MustExist is for a process that only reads. It makes Open and New return ErrNoStore where they would create a store.
	MustExist bool
	// Logger is told of failed handlers and background work. The default is slog.Default().
	Logger *slog.Logger

	// Clock is for tests. It takes the place of the database's clock in all but the replicas' leases.
	Clock backend.Clock
	// Blocked, if set, counts the handlers that a test is holding up on purpose. Settle does not wait for those.
	Blocked func() int
}

var (
	// ErrNoStore is wrapped by Open and New if Options.MustExist is set and the schema holds no store.
	ErrNoStore = errors.New("no Rouse data is there; check the database's name and the schema")
	// ErrWrongKey is wrapped by Open and New if none of Options.SecretKeys is the store's.
	ErrWrongKey = errors.New("its secrets are encrypted under another key")
	// ErrClosed is wrapped by any call after Close.
	ErrClosed = errors.New("the store is closed")

	errSilent = errors.New("the database has not answered in time")
)

// Backend is one process's hold on the database. It is safe for concurrent use.
type Backend struct {
	opts     Options
	pool     *pgxpool.Pool
	ownsPool bool
	// pooled says that a pooler stands in between, so that a connection keeps nothing from one transaction to the next.
	pooled bool
	// mode keeps prepared statements only where the server will still have them.
	mode    pgx.QueryExecMode
	queue   string // Place.Queue of every message
	secrets secrets
	dbClock databaseClock
	calls   atomic.Pointer[generation]

	reads     *batcher[*read]
	writes    [writers]*batcher[*request]
	hints     hints
	churn     churn
	listeners listeners.Set

	replica *replica
	// listening says that Listen has been called.
	listening atomic.Bool

	scheduler scheduler.Current
	// dispatching is full during the one call of Dispatch that is at work.
	dispatching chan struct{}

	// closing ends the calls of Dispatch, and closed all else, once those have stored their outcomes.
	closing, closed      context.Context
	beginClose, endCalls context.CancelFunc
	closeOnce            func()
}

var (
	_ backend.Backend      = (*Backend)(nil)
	_ backend.Dispatcher   = (*Backend)(nil)
	_ backend.Monitor      = (*Backend)(nil)
	_ backend.Archiver     = (*Backend)(nil)
	_ backend.Replicated   = (*Backend)(nil)
	_ backend.BulkStore    = store{}
	_ backend.SendingStore = store{}
	_ backend.Notifier     = store{}
)

// Open connects to the database at a postgres:// URL, and is otherwise like New.
// The URL may name the schema, as in "?schema=staging". No error holds its password.
func Open(ctx context.Context, url string, opts Options) (*Backend, error) {
	config, schema, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	opts.Schema = cmp.Or(opts.Schema, schema)
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	b, err := New(ctx, pool, opts)
	if err != nil {
		pool.Close()
		return nil, err
	}
	b.ownsPool = true
	return b, nil
}

// New returns the store in a pool's database, whose tables it creates or migrates. No job or message is handled
// until some process calls Dispatch. A replica takes one connection out of the pool for good, and borrows the others.
func New(ctx context.Context, pool *pgxpool.Pool, opts Options) (*Backend, error) {
	opts.Schema, opts.Logger = cmp.Or(opts.Schema, DefaultSchema), cmp.Or(opts.Logger, slog.Default())
	b := &Backend{opts: opts, pool: pool, dispatching: make(chan struct{}, 1)}
	if err := b.prepare(ctx); err != nil {
		return nil, fmt.Errorf("open database %s: %w", nameOf(pool.Config(), opts.Schema), err)
	}
	b.closed, b.endCalls = context.WithCancel(context.Background())
	b.closing, b.beginClose = context.WithCancel(b.closed)
	b.abandonCalls()
	b.closeOnce = sync.OnceFunc(b.close)
	b.replica = newReplica(b)
	b.reads = newBatcher(b.closed, readers, takeFirst[*read](maxGroup), watched(b.replica, b.readGroup))
	for i := range b.writes {
		b.writes[i] = newBatcher(b.closed, 1, takeRequests, watched(b.replica, b.writeGroup))
	}
	b.hints.outgoing = newBatcher(b.closed, 1, takeFirst[[]hint](maxGroup), b.notify)
	return b, nil
}

// Close ends any call of Dispatch, waits for it, and hands this replica's work to the others.
// It leaves a pool that was given to New open, and may be called more than once.
func (b *Backend) Close() error {
	b.closeOnce()
	return nil
}

func (b *Backend) close() {
	b.beginClose()
	b.dispatching <- struct{}{}
	b.replica.leave()
	b.endCalls()
	b.hints.outgoing.drain()
	b.reads.drain()
	for _, w := range b.writes {
		w.drain()
	}
	b.churn.vacuums.Wait()
	if b.ownsPool {
		b.pool.Close()
	}
}

// Scope returns the store of one scope.
func (b *Backend) Scope(name string) backend.Store { return store{b, name} }

type store struct {
	b     *Backend
	scope string
}

// Notify is backend.Notifier's. It tells of this process's own commits.
func (s store) Notify(keys ...backend.Key) (<-chan struct{}, func()) {
	return s.b.listeners.Notify(s.scope, keys...)
}

// Clock returns the database's clock, as near as this process can follow it, or else Options.Clock.
func (b *Backend) Clock() backend.Clock {
	if b.opts.Clock != nil {
		return b.opts.Clock
	}
	return backend.NewClock(b.dbClock.now)
}

// controlled is the argument of the SQL function clock.
func (b *Backend) controlled() *int64 {
	if b.opts.Clock == nil {
		return nil
	}
	return new(column.Nanos(b.opts.Clock.Now()))
}

// sql puts the schema's name in place of each "@." in a statement.
func (b *Backend) sql(statement string) string {
	return strings.ReplaceAll(statement, "@.", `"`+b.opts.Schema+`".`)
}

// querier is a pool, a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// each scans every row of a statement's result into the same variables, and calls row, which may be nil.
func (b *Backend) each(ctx context.Context, on querier, statement string, args, into []any, row func() error) (changed int64, err error) {
	rows, err := on.Query(ctx, b.sql(statement), append([]any{b.mode}, args...)...)
	if err != nil {
		return 0, err
	}
	if row == nil {
		row = func() error { return nil }
	}
	tag, err := pgx.ForEachRow(rows, into, row)
	return tag.RowsAffected(), err
}

// call is each on a connection of the pool, within callTimeout.
func (b *Backend) call(ctx context.Context, statement string, args, into []any, row func() error) (changed int64, err error) {
	if b.closed.Err() != nil {
		return 0, ErrClosed
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	calls := b.calls.Load()
	defer context.AfterFunc(calls.ctx, cancel)()
	changed, err = b.each(ctx, b.pool, statement, args, into, row)
	if err != nil && calls.ctx.Err() != nil {
		return 0, errSilent
	}
	return changed, err
}

// generation is the calls that began between two times when the database went silent.
type generation struct {
	ctx    context.Context
	cancel context.CancelFunc
}

// abandonCalls ends the calls that are under way, so that dead connections hold up no more work.
func (b *Backend) abandonCalls() {
	next := &generation{}
	next.ctx, next.cancel = context.WithCancel(context.Background())
	if old := b.calls.Swap(next); old != nil {
		old.cancel()
	}
}
