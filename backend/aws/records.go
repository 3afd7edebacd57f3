package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rouse/rouse/backend"
)

const (
	maxBatchGet = 100
	// fullBatchBytes may leave no room for another value in the 1 MB that a batch takes from one partition.
	fullBatchBytes = 1_000_000 - backend.MaxValueBytes
)

func (s store) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	if err := backend.ValidateGet(s.scope, keys); err != nil {
		return nil, err
	}
	items := make(map[address]item, len(keys))
	maps.Copy(items, takePrefetched(ctx))
	var unread []address
	for _, key := range keys {
		a := recordAddress(s.scope, key)
		if _, known := items[a]; !known { // A batch may not name a key twice.
			items[a], unread = nil, append(unread, a)
		}
	}
	for batch := range slices.Chunk(unread, maxBatchGet) {
		if err := s.b.getBatch(ctx, batch, items); err != nil {
			return nil, fmt.Errorf("get records: %w", err)
		}
	}
	now := s.b.now()
	records := make([]backend.Record, len(keys))
	for i, key := range keys {
		records[i].Key = key
		if it := items[recordAddress(s.scope, key)]; it.live(now) {
			var err error
			if records[i], err = s.record(ctx, key.Collection, it); err != nil {
				return nil, err
			}
		}
	}
	return records, nil
}

func (b *Backend) getItem(ctx context.Context, a address) (item, error) {
	out, err := b.db.GetItem(ctx, &dynamodb.GetItemInput{TableName: &b.settings.Table, Key: a.key(), ConsistentRead: new(true)})
	if err != nil {
		return nil, err
	}
	return out.Item, nil
}

func (b *Backend) getBatch(ctx context.Context, batch []address, into map[address]item) (err error) {
	if len(batch) == 1 {
		into[batch[0]], err = b.getItem(ctx, batch[0])
		return err
	}
	var left []map[string]types.AttributeValue
	for _, a := range batch {
		left = append(left, a.key())
	}
	table := b.settings.Table
	return drain(ctx, left, func(left []map[string]types.AttributeValue) ([]map[string]types.AttributeValue, bool, error) {
		out, err := b.db.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{table: {Keys: left, ConsistentRead: new(true)}},
		})
		if err != nil {
			return nil, false, err
		}
		size := 0
		for _, it := range out.Responses[table] {
			into[item(it).address()] = it
			size += len(item(it).bytes(attrValue)) + len(item(it).bytes(attrDeflated))
		}
		return out.UnprocessedKeys[table].Keys, size >= fullBatchBytes, nil
	})
}

// record reads a live item of the collection.
func (s store) record(ctx context.Context, collection string, it item) (backend.Record, error) {
	r := backend.Record{Key: backend.Key{Collection: collection, ID: it.text(attrSort)}, Version: it.version()}
	dataKey := it.bytes(attrDataKey)
	var err error
	if dataKey == nil {
		if r.Value, err = it.plainValue(); err != nil {
			return backend.Record{}, fmt.Errorf("inflate record %.80q in %.80q: %w", r.Key.ID, collection, err)
		}
		return r, nil
	}
	if r.Value, err = s.b.keys.open(ctx, s.scope, it.address(), dataKey, it.bytes(attrValue)); err != nil {
		return backend.Record{}, fmt.Errorf("decrypt record %.80q in %.80q: %w", r.Key.ID, collection, err)
	}
	return r, nil
}

// recordItem undoes record.
func (s store) recordItem(ctx context.Context, r backend.Record, expires time.Time, secret bool) (item, error) {
	a := recordAddress(s.scope, r.Key)
	it := a.key()
	if secret {
		dataKey, sealed, err := s.b.keys.seal(ctx, s.scope, a, r.Value)
		if err != nil {
			return nil, fmt.Errorf("encrypt record %.80q in %.80q: %w", r.Key.ID, r.Key.Collection, err)
		}
		it.setBytes(attrDataKey, dataKey)
		it.setBytes(attrValue, sealed)
	} else {
		it.setPlainValue(r.Value)
	}
	it.setNumber(attrVersion, int64(r.Version))
	if at := millis(expires); at != 0 {
		it.setNumber(attrExpires, at)
		it.setNumber(attrTTL, wholeSeconds(max(at, s.b.now()))) // DynamoDB ignores one that is five years past.
	}
	return it, nil
}
