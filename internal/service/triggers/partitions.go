package triggers

import (
	"context"
	"fmt"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/trigger"
)

// Partition is the progress of a trigger for one key.
type Partition struct {
	PartitionKey string  `json:"partitionKey,omitzero"`
	Matches      []Match `json:"matches" doc:"Up to 5, complete ones first."`
}

func (c current) partitionRange(limit int) backend.Range {
	return trigger.Partitions(trigger.Key(c.TriggerID), c.state.Generation, limit)
}

func (c current) firstPartitions(ctx context.Context, store backend.Store, program *core.Program) (partitions []*core.Partition, err error) {
	if !c.isRunning() || program.IsStateless() {
		return nil, nil
	}
	records, err := store.Range(ctx, c.partitionRange(explain.MaxPartitions+1))
	if err != nil {
		return nil, fmt.Errorf("read partitions: %w", err)
	}
	reader, err := newPartitionReader(ctx, store, program)
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		p, err := reader.read(ctx, r)
		if err != nil {
			return nil, err
		}
		partitions = append(partitions, p)
	}
	return partitions, nil
}

// Partitions lists the partitions in which a match is under way, in no useful order.
func (s Service) Partitions(ctx context.Context, caller auth.Caller, id string, page kv.PageRequest) (kv.Page[Partition], error) {
	c, subject, err := s.findSubject(ctx, caller, id)
	if err != nil || !c.isRunning() || c.status() != core.Active {
		return kv.Page[Partition]{Items: []Partition{}}, err
	}
	reader, err := newPartitionReader(ctx, caller.Store, subject.Program)
	if err != nil {
		return kv.Page[Partition]{}, err
	}
	viewer, now := explain.NewViewer(subject.Program), s.Clock.Now().UnixMilli()
	page.Limit = min(page.Size(), kv.DefaultPageSize)
	return kv.List(ctx, caller.Store, c.partitionRange(0), page, func(r backend.Record) (Partition, bool, error) {
		p, err := reader.read(ctx, r)
		if err != nil {
			return Partition{}, false, err
		}
		matches := viewer.Matches(p, now)
		if len(matches) == 0 {
			return Partition{}, false, nil
		}
		return Partition{matches[0].PartitionKey, matches}, true, nil
	})
}

// partitionReader restores a trigger's stored partitions, to look at them.
type partitionReader struct {
	store   backend.Store
	program *core.Program
	// outages put deadlines off.
	outages   core.Outages
	blobsRead int
}

func newPartitionReader(ctx context.Context, store backend.Store, program *core.Program) (*partitionReader, error) {
	outages, err := eventlog.Outages(ctx, store)
	return &partitionReader{store: store, program: program, outages: outages}, err
}

func (r *partitionReader) read(ctx context.Context, from backend.Record) (p *core.Partition, err error) {
	stored, err := trigger.DecodePartition(from)
	if err == nil {
		p, err = stored.Load(ctx, r.program, r.getBlob)
	}
	// A partition may be replaced while it is read. If it is damaged, the trigger's suspension says so.
	if isDamage(err) {
		return r.program.NewPartition(""), nil
	} else if err != nil {
		return nil, err
	}
	p.SetOutages(r.outages)
	return p, nil
}

func (r *partitionReader) getBlob(ctx context.Context, name string) ([]byte, error) {
	r.blobsRead++
	return r.store.GetBlob(ctx, name)
}
