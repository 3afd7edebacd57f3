package local

import (
	"context"
	"database/sql/driver"
	"errors"
	"runtime"
	"sync"
)

// readPool lends connections for short reads, and opens them as they are needed. Each commit empties
// the page cache of every reader, so the one that was used last is lent first, and the others stay out of it.
type readPool struct {
	db driver.Connector
	// loans has an element for each read in progress.
	loans chan struct{}

	mu     sync.Mutex
	idle   []*conn
	closed bool
}

func newReadPool(db driver.Connector) *readPool {
	return &readPool{db: db, loans: make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 4), 16))}
}

func (p *readPool) read(ctx context.Context, fn func(*conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case p.loans <- struct{}{}:
	}
	defer func() { <-p.loans }()
	c, err := p.borrow()
	if err != nil {
		return err
	}
	defer p.giveBack(c)
	return fn(c)
}

func (p *readPool) borrow() (*conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, ErrClosed
	}
	last := len(p.idle) - 1
	if last < 0 {
		return connect(p.db)
	}
	c := p.idle[last]
	p.idle = p.idle[:last]
	return c, nil
}

func (p *readPool) giveBack(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// scan reads a query's first row, or returns sql.ErrNoRows.
func (p *readPool) scan(ctx context.Context, query string, args []any, into ...any) error {
	return p.read(ctx, func(c *conn) error { return c.scan(query, args, into...) })
}

// each is conn.each on a borrowed connection.
func (p *readPool) each(ctx context.Context, query string, args, into []any, next func() bool) error {
	return p.read(ctx, func(c *conn) error { return c.each(query, args, into, next) })
}

// exclusively calls fn while no read is in progress.
func (p *readPool) exclusively(fn func() error) error {
	for range cap(p.loans) {
		p.loans <- struct{}{}
		defer func() { <-p.loans }()
	}
	return fn()
}

// close waits for the reads in progress.
func (p *readPool) close() error {
	return p.exclusively(func() (err error) {
		for _, c := range p.idle {
			err = errors.Join(err, c.close())
		}
		p.idle, p.closed = nil, true
		return err
	})
}
