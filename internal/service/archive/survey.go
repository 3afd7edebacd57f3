package archive

import (
	"context"
	"iter"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/auth"
	stored "github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/source"
)

// Tie is something that leads into a store or out of it, and that a move may therefore cut.
type Tie struct {
	Scope string `json:"scope"`
	Name  string `json:"name"`
	// URL is where a source's sender posts, or where a runtime's wakes are posted. Credentials are masked.
	URL   string `json:"url,omitzero"`
	Grant string `json:"grant,omitzero"`
}

// Ties are those of every scope.
type Ties struct {
	Sources  []Tie `json:"sources,omitempty"`
	Runtimes []Tie `json:"runtimes,omitempty"`
}

// Survey returns a store's ties. The origin is the address of the service that runs on it, and spreadHooks is that service's setting.
func Survey(ctx context.Context, b backend.Backend, origin string, spreadHooks bool) (ties Ties, err error) {
	clock := backend.SystemClock
	access, err := auth.New(b, clock, "", nil)
	if err != nil {
		return ties, err
	}
	for scope, err := range all(func(page stored.PageRequest) (stored.Page[auth.Scope], error) {
		return access.Scopes(ctx, auth.Caller{Operator: true}, page)
	}) {
		if err != nil {
			return ties, err
		}
		operator := auth.Caller{Scope: scope.Name, Operator: true, Store: b.Scope(scope.Name)}
		for s, err := range all(func(page stored.PageRequest) (stored.Page[source.Source], error) {
			return source.Service{Clock: clock, SpreadHooks: spreadHooks}.List(ctx, operator, origin, page)
		}) {
			if err != nil {
				return ties, err
			}
			if s.TakesWebhooks() {
				ties.Sources = append(ties.Sources, Tie{Scope: scope.Name, Name: s.Name, URL: s.URL})
			}
		}
		for r, err := range all(func(page stored.PageRequest) (stored.Page[endpoint.Runtime], error) {
			return endpoint.Service{Clock: clock}.List(ctx, operator, page)
		}) {
			if err != nil {
				return ties, err
			}
			ties.Runtimes = append(ties.Runtimes, Tie{Scope: scope.Name, Name: r.Name, URL: r.URL, Grant: r.Grant})
		}
	}
	return ties, nil
}

// all yields the items of every page of a list. An error is the last thing yielded.
func all[T any](list func(stored.PageRequest) (stored.Page[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for request := (stored.PageRequest{}); ; {
			page, err := list(request)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextCursor == nil {
				return
			}
			request.Cursor = *page.NextCursor
		}
	}
}
