// Package archive moves a whole store between back ends as JSON Lines: a header,
// one line for each item, and a trailer. docs/storage.md gives the format.
package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"time"
	"unicode/utf8"

	"github.com/rouse/rouse/backend"
)

const (
	formatName    = "rouse-export"
	formatVersion = 2
	// maxLineBytes fits the largest blob in base64.
	maxLineBytes = backend.MaxBlobBytes * 3 / 2
	maxTextBytes = 1 << 20
	checkDigits  = 8
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// UpTo is the last time at which the store is known to have taken events.
	UpTo time.Time `json:"upTo,omitzero"`
}

// line is any line after the header: an item, or the trailer.
type line struct {
	Scope   string   `json:"scope,omitzero"`
	Record  *record  `json:"record,omitzero"`
	Job     *job     `json:"job,omitzero"`
	Message *message `json:"message,omitzero"`
	Blob    *blob    `json:"blob,omitzero"`
	// An item's content is in one of these. Text keeps an export searchable.
	Text   string `json:"text,omitzero"`
	Base64 []byte `json:"base64,omitempty"`
	// Check starts the checksum of the items so far, so that damage is found at its line.
	Check string `json:"check,omitzero"`

	End *trailer `json:"end,omitzero"`
}

type record struct {
	Collection string          `json:"collection"`
	ID         string          `json:"id"`
	Version    backend.Version `json:"version"`
	Expires    time.Time       `json:"expires,omitzero"`
	Secret     bool            `json:"secret,omitzero"`
}

type job struct {
	ID    string    `json:"id"`
	Kind  string    `json:"kind,omitzero"`
	Group string    `json:"group,omitzero"`
	At    time.Time `json:"at,omitzero"`
}

type message struct {
	Lane       string    `json:"lane"`
	AcceptedAt time.Time `json:"acceptedAt"`
}

type blob struct {
	Name    string    `json:"name"`
	Expires time.Time `json:"expires,omitzero"`
}

type trailer struct {
	Items  int    `json:"items"`
	SHA256 string `json:"sha256"`
}

// lineOf takes a valid item.
func lineOf(item backend.Item) line {
	l := line{Scope: item.Scope}
	var content []byte
	switch r, j, m, b := item.Record, item.Job, item.Message, item.Blob; {
	case r != nil:
		l.Record, content = &record{r.Key.Collection, r.Key.ID, r.Version, r.Expires.UTC(), r.Secret}, r.Value
	case j != nil:
		l.Job, content = &job{j.ID, j.Kind, j.Group, j.At.UTC()}, j.Body
	case m != nil:
		l.Message, content = &message{m.Lane, m.AcceptedAt.UTC()}, m.Body
	default:
		l.Blob, content = &blob{b.Name, b.Expires.UTC()}, b.Content
	}
	if isText(content) {
		l.Text = string(content)
	} else {
		l.Base64 = content
	}
	return l
}

// isText refuses what is slow or bulky to escape: large content, and control characters.
func isText(content []byte) bool {
	return len(content) <= maxTextBytes && utf8.Valid(content) && !bytes.ContainsFunc(content, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r'
	})
}

func (l line) item() (backend.Item, error) {
	item, content := backend.Item{Scope: l.Scope}, l.Base64
	if l.Text != "" {
		if len(content) > 0 {
			return item, errors.New(`it has both "text" and "base64"`)
		}
		content = []byte(l.Text)
	}
	if r := l.Record; r != nil {
		stored := backend.Record{Key: backend.Key{Collection: r.Collection, ID: r.ID}, Value: content, Version: r.Version}
		item.Record = &backend.StoredRecord{Record: stored, Expires: r.Expires, Secret: r.Secret}
	}
	if j := l.Job; j != nil {
		item.Job = &backend.Job{ID: j.ID, Kind: j.Kind, Group: j.Group, At: j.At, Body: content}
	}
	if m := l.Message; m != nil {
		item.Message = &backend.QueuedMessage{Lane: m.Lane, AcceptedAt: m.AcceptedAt, Body: content}
	}
	if b := l.Blob; b != nil {
		item.Blob = &backend.Blob{Name: b.Name, Content: content, Expires: b.Expires}
	}
	return item, backend.ValidateItem(item)
}

// Counts says how many items of each kind an export holds.
type Counts struct {
	Records  int `json:"records"`
	Jobs     int `json:"jobs"`
	Messages int `json:"messages"`
	Blobs    int `json:"blobs"`
}

// Total returns the number of items of all kinds.
func (c Counts) Total() int { return c.Records + c.Jobs + c.Messages + c.Blobs }

// tally counts and hashes items. It hashes their values and not their lines, so
// an export survives any tool that respells JSON without changing its meaning.
type tally struct {
	Counts
	hash hash.Hash
}

func newTally() *tally { return &tally{hash: sha256.New()} }

// add takes a valid item, and returns the check of its line.
func (t *tally) add(item backend.Item) string {
	switch r, j, m, b := item.Record, item.Job, item.Message, item.Blob; {
	case r != nil:
		t.Records++
		t.write(r.Value, "record", item.Scope, r.Key.Collection, r.Key.ID, fmt.Sprint(r.Version), stamp(r.Expires), fmt.Sprint(r.Secret))
	case j != nil:
		t.Jobs++
		t.write(j.Body, "job", item.Scope, j.ID, j.Kind, j.Group, stamp(j.At))
	case m != nil:
		t.Messages++
		t.write(m.Body, "message", item.Scope, m.Lane, stamp(m.AcceptedAt))
	default:
		t.Blobs++
		t.write(b.Content, "blob", item.Scope, b.Name, stamp(b.Expires))
	}
	return t.trailer().SHA256[:checkDigits]
}

// write hashes the fields and then the content, each as a netstring.
func (t *tally) write(content []byte, fields ...string) {
	for _, field := range fields {
		fmt.Fprintf(t.hash, "%d:%s,", len(field), field)
	}
	fmt.Fprintf(t.hash, "%d:%s,", len(content), content)
}

func (t *tally) trailer() trailer {
	return trailer{Items: t.Total(), SHA256: hex.EncodeToString(t.hash.Sum(nil))}
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
