package aws

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rouse/rouse/backend"
)

// A lane takes one batch at a time, so each call in a row lowers its ceiling. The records
// that the handler will read first are therefore fetched together with the lane's own items.

// firstReads returns those records, unless the group is unlikely to be evaluated now.
func (g *group) firstReads(h backend.Handler) (addresses []address) {
	prefetcher, ok := h.(backend.Prefetcher)
	if !ok || g.prompts {
		return nil
	}
	batch, err := g.queued()
	if err != nil || g.mustMove(batch) {
		return nil
	}
	var messages []backend.Message
	for _, m := range batch {
		if e, err := g.open(m); err == nil && e.Barrier == "" {
			messages = append(messages, backend.Message{Place: m.Place, Body: e.Body})
		}
	}
	var keys []backend.Key
	_ = recovering(func() error { // The handler will meet the same panic in its turn.
		keys = prefetcher.FirstReads(g.scope, messages)
		return nil
	})
	for _, key := range keys {
		addresses = append(addresses, recordAddress(g.scope, key))
	}
	return addresses
}

// getTogether reads the required items, and those others that the same call brings. One that is absent is there as nil.
// It does not insist on the others, since a lane whose own records are throttled must still move to its backlog.
func (b *Backend) getTogether(ctx context.Context, required, others []address) (map[address]item, error) {
	items := map[address]item{}
	if len(others) > 0 && len(required)+len(others) <= maxBatchGet {
		items = b.getOnce(ctx, slices.Concat(required, others))
	}
	required = slices.DeleteFunc(required, func(a address) bool {
		_, known := items[a]
		return known
	})
	return items, b.getBatch(ctx, required, items)
}

// getOnce returns the items that one attempt reads.
func (b *Backend) getOnce(ctx context.Context, addresses []address) map[address]item {
	items, table := map[address]item{}, b.settings.Table
	request := types.KeysAndAttributes{ConsistentRead: new(true)}
	for _, a := range addresses {
		if _, named := items[a]; !named {
			items[a], request.Keys = nil, append(request.Keys, a.key())
		}
	}
	out, err := b.db.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{table: request}}, once)
	if err != nil {
		return map[address]item{}
	}
	for _, it := range out.Responses[table] {
		items[item(it).address()] = it
	}
	for _, key := range out.UnprocessedKeys[table].Keys {
		delete(items, item(key).address())
	}
	return items
}

type prefetchedKey struct{}

// withPrefetched offers items to the first Get that is made with the context. Any later one may follow a commit.
func withPrefetched(ctx context.Context, items map[address]item) context.Context {
	var offer atomic.Pointer[map[address]item]
	offer.Store(&items)
	return context.WithValue(ctx, prefetchedKey{}, &offer)
}

func takePrefetched(ctx context.Context) map[address]item {
	if offer, ok := ctx.Value(prefetchedKey{}).(*atomic.Pointer[map[address]item]); ok {
		if items := offer.Swap(nil); items != nil {
			return *items
		}
	}
	return nil
}
