package kv

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/rouse/rouse/backend"
)

// InlineBytes is the size above which a payload is cheaper as a blob than in a record.
const InlineBytes = 4 << 10

// Payload is a JSON value that lies in its record or, if large, in a blob.
type Payload struct {
	Inline json.RawMessage `json:"inline,omitzero"`
	Blob   string          `json:"blob,omitzero"`
}

// Spill keeps content inline if it has at most limit bytes, and otherwise stores it as the named blob.
func Spill(ctx context.Context, store backend.Store, name string, content []byte, limit int, expires time.Time) (Payload, error) {
	if len(content) <= limit {
		return Payload{Inline: content}, nil
	}
	if err := store.PutBlob(ctx, name, content, expires); err != nil {
		return Payload{}, fmt.Errorf("store blob: %w", err)
	}
	return Payload{Blob: name}, nil
}

// Load returns the payload's JSON.
func (p Payload) Load(ctx context.Context, store backend.Store) ([]byte, error) {
	if p.Blob == "" {
		return p.Inline, nil
	}
	content, err := store.GetBlob(ctx, p.Blob)
	if err != nil {
		return nil, fmt.Errorf("read blob %s: %w", p.Blob, err)
	}
	return content, nil
}

// Decode reads the payload into v.
func (p Payload) Decode(ctx context.Context, store backend.Store, v any) error {
	content, err := p.Load(ctx, store)
	if err != nil {
		return err
	}
	if err := Unmarshal(content, v); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
