package source

import (
	"context"
	"slices"
	"strings"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/kv"
)

// InletKind is the kind that an inlet is listed with. It is not registered, since no such source can be put.
const InletKind = "aws"

// inletHealthKey is the key of the Health that the latest InletCheck found.
func inletHealthKey(source string) backend.Key {
	return backend.Key{Collection: "inlet-health", ID: source}
}

// withInlets is a scope's store in which each inlet reads as the record of a source, so that lists page through both alike.
type withInlets struct {
	backend.Store
	inlets []backend.Record
}

func (s Service) sourcesOf(caller auth.Caller) withInlets {
	w := withInlets{Store: caller.Store}
	for _, in := range s.Inlets {
		if in.Scope == caller.Scope {
			// An inlet has no hook, but its activity is stored under HookID.
			source := stored{Source: Source{Name: in.Source(), Kind: InletKind, Queue: in.Queue}, HookID: in.Source()}
			w.inlets = append(w.inlets, backend.Record{Key: key(source.Name), Value: kv.Marshal(source), Version: backend.MaxVersion})
		}
	}
	return w
}

func (w withInlets) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	records, err := w.Store.Get(ctx, keys...)
	for _, inlet := range w.inlets {
		if i := slices.Index(keys, inlet.Key); i >= 0 && err == nil {
			records[i] = inlet
		}
	}
	return records, err
}

// Range takes only an ascending range of sources that has a limit and no end.
func (w withInlets) Range(ctx context.Context, r backend.Range) ([]backend.Record, error) {
	records, err := w.Store.Range(ctx, r)
	for _, inlet := range w.inlets {
		if inlet.Key.ID >= r.From {
			records = append(records, inlet)
		}
	}
	slices.SortFunc(records, func(a, b backend.Record) int { return strings.Compare(a.Key.ID, b.Key.ID) })
	return records[:min(len(records), r.Limit)], err
}

func (s stored) viewInlet(ctx context.Context, store backend.Store) (_ Source, err error) {
	if s.Health, _, err = kv.Get[*Health](ctx, store, inletHealthKey(s.Name)); err != nil {
		return Source{}, err
	}
	s.Activity, err = s.activity(ctx, store)
	return s.Source, err
}
