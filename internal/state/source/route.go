package source

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
)

// API Gateway throttles by route, and a route can tell hooks apart only by a whole segment of the path. So a deployment
// has a route for each character that a hook's ID can start with, and gives out URLs that have it as a segment.
const hookRoutes = 32

func hookRoute(id string) string { return id[:1] }

// hookPath is where a sender is told to post. Both forms work everywhere.
func hookPath(scope, id string, withRoute bool) string {
	if withRoute {
		return "/hooks/" + scope + "/" + hookRoute(id) + "/" + id
	}
	return "/hooks/" + scope + "/" + id
}

// HookIDs returns the hook IDs of a scope's sources.
func HookIDs(ctx context.Context, store backend.Store) (map[string]bool, error) {
	ids := map[string]bool{}
	for source, err := range kv.Values[stored](ctx, store, backend.Range{Collection: collection, Limit: 100}) {
		if err != nil {
			return nil, fmt.Errorf("list sources: %w", err)
		}
		if source.HookID != "" {
			ids[source.HookID] = true
		}
	}
	return ids, nil
}

// newHookID returns a random ID, on a route of its own within the scope while there is one left.
func newHookID(ctx context.Context, store backend.Store) (string, error) {
	ids, err := HookIDs(ctx, store)
	if err != nil {
		return "", err
	}
	taken := map[string]bool{}
	for id := range ids {
		taken[hookRoute(id)] = true
	}
	for {
		if id := rand.Text(); !taken[hookRoute(id)] || len(taken) >= hookRoutes {
			return id, nil
		}
	}
}
