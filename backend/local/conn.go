package local

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
)

// conn is one connection with its prepared statements, for one goroutine at a time. It calls the driver
// directly, since database/sql adds a fifth to statements as short as these. For the same reason its calls
// take no context: the driver would start a goroutine to watch each one.
//
// Arguments are int64, bool, string, []byte or nil.
type conn struct {
	driver     driver.Conn
	statements map[string]statement
	args       []driver.NamedValue // reused by each call
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func connect(db driver.Connector) (*conn, error) {
	c, err := db.Connect(context.Background())
	if err != nil {
		return nil, err
	}
	return &conn{driver: c, statements: map[string]statement{}}, nil
}

func (c *conn) close() error {
	var err error
	for _, stmt := range c.statements {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.driver.Close())
}

func (c *conn) prepare(query string) (statement, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}
	stmt, err := c.driver.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = stmt.(statement)
	return c.statements[query], nil
}

func (c *conn) bind(args []any) []driver.NamedValue {
	c.args = c.args[:0]
	for i, arg := range args {
		c.args = append(c.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	return c.args
}

// change runs one or more statements, and returns the number of rows that the last one changed.
func (c *conn) change(query string, args ...any) (int64, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(context.Background(), c.bind(args))
	clear(c.args) // They may be large.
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
	found := false
	err := c.each(query, args, into, func() bool {
		found = true
		return false
	})
	if err == nil && !found {
		return sql.ErrNoRows
	}
	return err
}

// each scans the rows of a query in turn, and calls next after each until it returns false.
func (c *conn) each(query string, args, into []any, next func() bool) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(context.Background(), c.bind(args))
	if err != nil {
		return err
	}
	defer rows.Close()
	for row := make([]driver.Value, len(into)); ; {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, column := range row {
			if !assign(into[i], column) {
				return fmt.Errorf("column %s holds an unexpected %T", rows.Columns()[i], column)
			}
		}
		if !next() {
			return nil
		}
	}
}

// assign reports whether a column has the type that its destination wants.
func assign(destination any, column driver.Value) (ok bool) {
	n, isNumber := column.(int64)
	switch to := destination.(type) {
	case *string:
		*to, ok = column.(string)
	case *[]byte:
		*to, ok = column.([]byte)
		ok = ok || column == nil
	case *int64:
		*to, ok = n, isNumber
	case *int:
		*to, ok = int(n), isNumber
	case *bool:
		*to, ok = n != 0, isNumber
	}
	return ok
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
