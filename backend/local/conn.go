package local

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"sync"
)

// conn is one connection with its prepared statements, for one goroutine at a
// time. Its calls take no context: they are short, and the driver would start a
// goroutine to watch each one.
type conn struct {
	sql        *sql.Conn
	statements map[string]*sql.Stmt
}

func connect(db *sql.DB) (*conn, error) {
	c, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &conn{sql: c, statements: map[string]*sql.Stmt{}}, nil
}

func (c *conn) close() error {
	var err error
	for _, stmt := range c.statements {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.sql.Close())
}

func (c *conn) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}
	stmt, err := c.sql.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = stmt
	}
	return stmt, err
}

// change runs a statement and returns the number of rows that it changed.
func (c *conn) change(query string, args ...any) (int64, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (c *conn) exec(query string, args ...any) error {
	_, err := c.change(query, args...)
	return err
}

// scan reads a query's first row, or returns sql.ErrNoRows.
func (c *conn) scan(query string, args []any, into ...any) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	return stmt.QueryRow(args...).Scan(into...)
}

// each scans the rows of a query in turn, and calls next after each until it returns false.
func (c *conn) each(query string, args, into []any, next func() bool) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if !next() {
			break
		}
	}
	return rows.Err()
}

// snapshot runs the reads of fn in one transaction.
func (c *conn) snapshot(fn func() error) (err error) {
	if err := c.exec(`BEGIN`); err != nil {
		return err
	}
	defer func() {
		if ended := c.exec(`ROLLBACK`); err == nil {
			err = ended
		}
	}()
	return fn()
}

// readPool lends connections for short reads, and opens them as they are needed. Each commit empties
// the page cache of every reader, so the one that was used last is lent first, and the others stay out of it.
type readPool struct {
	db *sql.DB
	// loans has an element for each read in progress.
	loans chan struct{}

	mu     sync.Mutex
	idle   []*conn
	closed bool
}

func newReadPool(db *sql.DB) *readPool {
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
