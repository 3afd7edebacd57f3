// Package backend says what Rouse needs from the place where it runs: records,
// jobs, lanes and blobs. A back end knows nothing of triggers or wakes.
//
// Package backendtest holds the contract suite that every back end must pass.
package backend

import (
	"context"
	"errors"
	"time"
)

// Backend gives access to each scope's data. It is safe for concurrent use.
type Backend interface {
	// Scope returns the store of one scope, which need not exist yet.
	Scope(name string) Store
}

// Store is one scope's data. Nothing in it can name another scope.
//
// Reads are consistent: they see every commit that has returned. An error other
// than this package's sentinels means that the store is unavailable, and that a
// write may or may not have happened.
type Store interface {
	// Get returns one record for each key, in order. An absent or expired
	// record has Version Absent. The reads need not share a snapshot.
	Get(ctx context.Context, keys ...Key) ([]Record, error)
	// Range returns records of one collection, ordered by the bytes of their
	// IDs. It returns fewer than the limit only at the end of the range.
	Range(ctx context.Context, r Range) ([]Record, error)
	// Commit applies all of c durably, or none of it. Until it returns, a reader may see a part.
	Commit(ctx context.Context, c Commit) error

	// Send appends a message to a lane, and returns once it is durable. A send
	// that starts after another has returned is delivered after it.
	Send(ctx context.Context, lane string, body []byte) error

	// PutBlob stores a large value, before the record that names it is
	// committed. A name always stands for the same content. The blob may be
	// removed at any time after expires, unless that is zero.
	PutBlob(ctx context.Context, name string, content []byte, expires time.Time) error
	// GetBlob returns a blob's content.
	GetBlob(ctx context.Context, name string) ([]byte, error)
	// DeleteBlob removes a blob, if it is there.
	DeleteBlob(ctx context.Context, name string) error
}

// BulkStore is a Store whose commits can be larger than every back end allows. It is
// an optional saving: whatever uses it must also work on a plain Store. Neither a
// reader nor a backup of it ever has only part of a commit.
type BulkStore interface {
	Store
	// CommitBulk is Commit with MaxBulkItems and MaxBulkBytes in place of MaxCommitItems and MaxCommitBytes.
	CommitBulk(ctx context.Context, c Commit) error
}

// SendingStore is a Store whose lanes share transactions with its records. It is an optional saving too.
type SendingStore interface {
	Store
	// CommitAndSend is Commit and Send in one step: the message is sent if and only if c is applied.
	CommitAndSend(ctx context.Context, c Commit, lane string, body []byte) error
}

var (
	// ErrConflict is returned by Commit when a version check fails. Nothing was written.
	ErrConflict = errors.New("a record has changed since it was read")
	// ErrNoBlob is returned by GetBlob for a name that is not stored.
	ErrNoBlob = errors.New("no such blob")
	// ErrInvalid is wrapped by any call that breaks a limit or rule of this
	// package. Nothing was written, and trying again cannot help.
	ErrInvalid = errors.New("invalid request to the back end")
)

// Key names a record. Both parts are non-empty UTF-8.
type Key struct {
	Collection string
	ID         string
}

// Version identifies one write of a record. Versions are opaque, and a key
// never has the same one twice, even after it is deleted and written again.
type Version int64

const (
	// Absent is the version of a record that does not exist.
	Absent Version = 0
	// Any skips the version check, in Write.If.
	Any Version = -1
)

// Record is a stored value.
type Record struct {
	Key     Key
	Value   []byte
	Version Version
}

// Range selects the records of a collection with From <= ID < To.
type Range struct {
	Collection string
	From, To   string // An empty bound is open.
	Reverse    bool
	Limit      int // At least 1.
}

// Op is what a Write does to its record.
type Op uint8

// The operations of a Write.
const (
	Put    Op = iota // replaces the whole record
	Delete           // removes it, if it is there
	Check            // only checks its version
)

// Write is one version-checked change.
type Write struct {
	Op  Op
	Key Key
	// If is the version that the record must have: Absent, Any, or one that was read.
	If Version
	// Version is the version that a Put gives the record. A caller that means
	// to write again without reading sets it from NewVersion; left zero, the
	// back end chooses one.
	Version Version
	Value   []byte
	// Expires, unless zero, is when the record starts to read as absent.
	Expires time.Time
	// Secret asks the back end to protect the value at rest as well as it can.
	Secret bool
}

// Commit is an atomic change to a scope. It names each record and job at most once.
type Commit struct {
	Writes []Write
	// Jobs are scheduled if and only if the writes happen.
	Jobs []Job
	// Finish removes jobs by ID: ones whose effect this is, or that are no
	// longer wanted. An ID that is not there is ignored.
	Finish []string
	// Handled, if set, says that this commit completes a lane's messages up to
	// and including this one. A back end may drop them in the same step.
	Handled *Place
	// Loose lets a back end save money by making the items one at a time, in any order, and some of
	// them twice or even after Commit has failed. It is for writes that can do no harm late, such as
	// those of a key that is never used again. A back end may ignore it.
	Loose bool `json:",omitzero"`
}

// Items returns the number of items that count towards MaxCommitItems.
func (c Commit) Items() int { return len(c.Writes) + len(c.Jobs) + len(c.Finish) }
