package archive

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/rouse/rouse/backend"
)

// ErrSecrets ends the dump of a WithoutSecrets store that has one.
var ErrSecrets = errors.New("the data holds secrets")

// WithoutSecrets is a store whose dump fails in place of yielding a secret.
type WithoutSecrets struct{ backend.Archiver }

// Dump implements backend.Archiver.
func (s WithoutSecrets) Dump(ctx context.Context) iter.Seq2[backend.Item, error] {
	return func(yield func(backend.Item, error) bool) {
		for item, err := range s.Archiver.Dump(ctx) {
			if item.Record != nil && item.Record.Secret {
				yield(backend.Item{}, ErrSecrets)
				return
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

// LastUp returns the last time at which the wrapped store took events.
func (s WithoutSecrets) LastUp(ctx context.Context) (time.Time, error) {
	return lastUp(ctx, s.Archiver)
}

// tokenScope is no tenant's, since it starts with an underscore.
const tokenScope = "_backup"

// WithToken is a store together with the operator's token, which a data folder keeps outside its store.
// The token is dumped as one more record, and taken out of what is loaded.
type WithToken struct {
	backend.Archiver
	// Token may be empty.
	Token string
}

// Dump implements backend.Archiver.
func (s *WithToken) Dump(ctx context.Context) iter.Seq2[backend.Item, error] {
	return func(yield func(backend.Item, error) bool) {
		record := backend.Record{Key: backend.Key{Collection: "token", ID: "operator"}, Version: backend.NewVersion(), Value: []byte(s.Token)}
		if s.Token == "" || yield(backend.Item{Scope: tokenScope, Record: &backend.StoredRecord{Record: record, Secret: true}}, nil) {
			s.Archiver.Dump(ctx)(yield)
		}
	}
}

// LastUp returns the last time at which the wrapped store took events.
func (s *WithToken) LastUp(ctx context.Context) (time.Time, error) { return lastUp(ctx, s.Archiver) }

// Load implements backend.Archiver.
func (s *WithToken) Load(ctx context.Context, items iter.Seq2[backend.Item, error]) error {
	return s.Archiver.Load(ctx, func(yield func(backend.Item, error) bool) {
		for item, err := range items {
			if item.Scope == tokenScope && item.Record != nil {
				s.Token = string(item.Record.Value)
			} else if !yield(item, err) {
				return
			}
		}
	})
}
