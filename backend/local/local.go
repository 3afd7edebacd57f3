// Package local is the back end for one machine: a SQLite database in a data
// folder, which several processes may share.
package local

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/listeners"
	"github.com/rouse/rouse/backend/internal/scheduler"
)

// Options are the settings of Open. The zero value is ready to use.
type Options struct {
	// Clock stamps messages, and times jobs, retries and expiry. The default is
	// backend.SystemClock.
	Clock backend.Clock
	// Logger is told of failed handlers and background work. The default is slog.Default().
	Logger *slog.Logger
	// MustExist makes Open return ErrNoStore where it would create a store.
	MustExist bool
	// MaxBytes, unless zero, is how far this process may grow the database. Past
	// it, writes fail as on a full disk. The write-ahead log is not counted.
	MaxBytes int64
	// Blocked, if set, counts the handlers that a test is holding up on purpose. Settle does not wait for those.
	Blocked func() int
}

var (
	// ErrNoStore is wrapped by Open if Options.MustExist is set and the folder holds no store.
	ErrNoStore = errors.New("no Rouse data is there; check the path")
	// ErrClosed is wrapped by any call after Close.
	ErrClosed = errors.New("the store is closed")
)

// Backend is an open data folder. It is safe for concurrent use.
type Backend struct {
	dir     string
	queue   string // Place.Queue of every message
	clock   backend.Clock
	log     *slog.Logger
	blocked func() int

	db      driver.Connector
	readers *readPool
	writer  *writer
	uptime  *uptime

	listeners listeners.Set

	closing    context.Context
	beginClose context.CancelFunc
	closeOnce  func() error
	// background counts the calls of Dispatch, and the heartbeat.
	background sync.WaitGroup
	// mu keeps a call of Dispatch from joining background once Close waits for it.
	mu sync.Mutex

	scheduler scheduler.Current // runs only while this Backend holds the dispatch lock
}

var (
	_ backend.Backend    = (*Backend)(nil)
	_ backend.Dispatcher = (*Backend)(nil)
	_ backend.Monitor    = (*Backend)(nil)
	_ backend.Archiver   = (*Backend)(nil)

	_ backend.BulkStore    = store{}
	_ backend.SendingStore = store{}
)

// Open opens the store in dir, and creates both if they are not there. No job
// or message is handled until some process calls Dispatch.
func Open(dir string, opts Options) (*Backend, error) {
	b := &Backend{clock: opts.Clock, log: opts.Logger, blocked: opts.Blocked}
	if b.clock == nil {
		b.clock = backend.SystemClock
	}
	if b.log == nil {
		b.log = slog.Default()
	}
	if err := b.open(dir, opts); err != nil {
		return nil, fmt.Errorf("open data folder %q: %w", dir, err)
	}
	b.closing, b.beginClose = context.WithCancel(context.Background())
	b.closeOnce = sync.OnceValue(b.close)
	b.uptime = newUptime(b.dir, b.clock)
	b.background.Go(b.keepHeartbeat)
	return b, nil
}

func (b *Backend) open(dir string, opts Options) (err error) {
	if b.dir, err = absolute(dir); err != nil {
		return err
	}
	if b.db, b.queue, err = openDatabase(b.dir, opts.MustExist); err != nil {
		return err
	}
	if b.writer, err = startWriter(b.db, b.dir, b.clock, opts.MaxBytes); err != nil {
		return err
	}
	b.readers = newReadPool(b.db)
	return nil
}

// absolute does not take an empty path, such as an unset variable gives, for the working folder.
func absolute(dir string) (string, error) {
	if dir == "" {
		return "", errors.New("the path is empty")
	}
	return filepath.Abs(dir)
}

// Close ends any call of Dispatch, waits for it and for writes in progress,
// and releases the folder. It may be called more than once.
func (b *Backend) Close() error { return b.closeOnce() }

func (b *Backend) close() error {
	b.mu.Lock()
	b.beginClose()
	b.mu.Unlock()
	b.background.Wait()
	return errors.Join(b.readers.close(), b.writer.close(), b.uptime.close())
}

// Scope returns the store of one scope.
func (b *Backend) Scope(name string) backend.Store { return store{b, name} }

type store struct {
	b     *Backend
	scope string
}

// Notify implements backend.Notifier, for this process's own commits.
func (s store) Notify(keys ...backend.Key) (<-chan struct{}, func()) {
	return s.b.listeners.Notify(s.scope, keys...)
}

func (b *Backend) now() int64 { return nanos(b.clock.Now()) }
