package evaluator

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
)

// A run can wait for longer than the log keeps its events. So before the log is
// trimmed, a sweep goes through the scope's partitions and copies the old events
// that each may still list in a firing. It copies all that is older than half the
// retention, and so is needed only that often. A shorter wait costs no write.
//
// Invariant: a stored partition has a copy of each event of its evidence that lies
// before run.copiedBefore, and no other copy. Saving a partition keeps that true.

// copiesAtOnce bounds the copies that one step of a sweep makes.
const copiesAtOnce = 50

// copiedBefore returns the position in the log up to which a partition has copies.
func (r *run) copiedBefore(partition backend.Key) uint64 {
	s := &r.checkpoint.Evidence
	switch done := eventlog.PositionAt(s.Done.Before); {
	case partition.ID < s.Partition:
		return eventlog.PositionAt(s.Current.Before)
	case partition.ID == s.Partition:
		return max(done, s.Position)
	default:
		return done
	}
}

// evidenceBefore returns, in order, the positions of p's evidence that lie before a position.
func (p *partition) evidenceBefore(end uint64) (positions []uint64) {
	if p.live == nil || !p.live.MayHaveEvidenceBefore(end) {
		return nil
	}
	for _, e := range p.live.Evidence() {
		if e.Seq < end { // A clock's events lie after every position.
			positions = append(positions, e.Seq)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

func (p *partition) evidenceKey(position uint64) backend.Key {
	return trigger.EvidenceKey(p.timer.Trigger, p.timer.Generation, position, p.timer.Partition)
}

// updateCopies makes the copies that p lacks, and removes those whose runs have ended.
func (r *run) updateCopies(ctx context.Context, p *partition) error {
	wanted := p.evidenceBefore(r.copiedBefore(p.key))
	for _, position := range without(wanted, p.copies) {
		err := r.copyEvent(ctx, p, position)
		if lane.IsDamage(err) {
			r.config.Logger.ErrorContext(ctx, "evidence cannot be read", "scope", r.scope, "error", err)
		} else if err != nil {
			return err
		}
	}
	var unwanted []backend.Key
	for _, position := range without(p.copies, wanted) {
		unwanted = append(unwanted, p.evidenceKey(position))
	}
	records, err := r.area.Get(ctx, unwanted...)
	for _, stored := range records {
		r.dropCopy(stored)
	}
	p.copies = wanted
	return err
}

// without returns the positions that are not among others, which are in order.
func without(positions, others []uint64) []uint64 {
	return slices.DeleteFunc(slices.Clone(positions), func(position uint64) bool {
		_, found := slices.BinarySearch(others, position)
		return found
	})
}

func (r *run) copyEvent(ctx context.Context, p *partition, position uint64) error {
	item, ok, err := r.log.Find(ctx, position)
	if !ok {
		return err
	}
	page, err := r.log.Copy(ctx, item)
	if err == nil {
		r.area.Put(p.evidenceKey(position), page)
	}
	return err
}

func (r *run) dropCopy(stored backend.Record) {
	r.area.Delete(stored.Key)
	page, _ := kv.Decode[eventlog.Page](stored) // A damaged one names no blobs.
	for _, blob := range page.Blobs() {
		r.area.Discard(blob)
	}
}

// findEvidence returns the event at a position: from the log, or else from the copies of t's partitions.
func (r *run) findEvidence(ctx context.Context, t *liveTrigger, position uint64) (eventlog.Item, bool, error) {
	item, ok, err := r.log.Find(ctx, position)
	if ok || err != nil {
		return item, ok, err
	}
	page, ok, err := kv.First[*eventlog.Page](ctx, r.area, trigger.EvidenceAt(t.key, t.Generation, position))
	if !ok {
		return item, false, err
	}
	return eventlog.Item{Entry: &page.Events[0], Page: page, Position: position}, true, nil
}

// sweepEvidence works on the copies that are needed before the log is trimmed up to an instant, and reports whether they are made.
func (r *run) sweepEvidence(ctx context.Context, trimBefore int64) (done bool, err error) {
	// A trigger that is catching up may just have bound an old event.
	if err := r.savePartitions(ctx); err != nil {
		return false, err
	}
	s := &r.checkpoint.Evidence
	if s.Done.Before >= trimBefore {
		return true, nil
	}
	if s.Current.Before == 0 {
		before := trimBefore + r.retention()/2
		s.Current = lane.Sweep{Before: before, Oldest: before}
	}
	budget := taskBudget
	for stored, err := range kv.Scan(ctx, r.area, trigger.PartitionsFrom(s.Partition, triggersAtOnce)) {
		if err != nil {
			return false, err
		}
		for swept := false; !swept; budget-- {
			if budget <= 0 {
				return false, nil
			}
			if swept, err = r.sweepPartition(ctx, stored); err != nil {
				return false, err
			}
			if !swept {
				budget -= copiesAtOnce
			}
			if err := r.commitIfFull(ctx); err != nil {
				return false, err
			}
		}
	}
	*s = lane.EvidenceSweep{Done: s.Current}
	return s.Done.Before >= trimBefore, nil
}

// sweepPartition makes a partition's next few copies, and reports whether it now has them all.
func (r *run) sweepPartition(ctx context.Context, stored backend.Record) (done bool, err error) {
	p, err := r.livePartition(ctx, stored)
	if err != nil && !lane.IsDamage(err) {
		return false, err
	}
	s := &r.checkpoint.Evidence
	s.Partition, s.Position = stored.Key.ID, eventlog.PositionAt(s.Current.Before)
	if p == nil {
		return true, nil
	}
	for _, e := range p.live.Evidence() {
		s.Current.Oldest = min(s.Current.Oldest, e.Time)
	}
	missing := without(p.evidenceBefore(s.Position), p.copies)
	if len(missing) > copiesAtOnce {
		s.Position = missing[copiesAtOnce]
	}
	return len(missing) <= copiesAtOnce, r.updateCopies(ctx, p)
}

// livePartition loads the partition of a record. It returns nil for one that awaits its purge.
func (r *run) livePartition(ctx context.Context, stored backend.Record) (*partition, error) {
	key, _, _ := strings.Cut(stored.Key.ID, "/")
	id := path.Base(stored.Key.ID)
	t, err := r.trigger(ctx, key)
	if err != nil || trigger.PartitionKey(key, t.Generation, id) != stored.Key {
		return nil, err
	}
	if err := r.prepare(ctx, t); err != nil {
		return nil, err
	}
	if r.partitions[stored.Key] == nil {
		r.prefetched[stored.Key] = stored
	}
	return r.partition(ctx, t, id)
}
