package evaluator

import (
	"context"
	"slices"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/state/trigger"
)

// Estimates: the record of a new partition, and the memory of any partition, of a byte that lies in a blob, and of a run.
const newRecordBytes, overheadBytes, blobByteBytes, runBytes = 256, 512, 6, 256

// partition is a partition as a run holds it. It is saved once for each commit, however many steps it takes.
type partition struct {
	key backend.Key
	// live is nil for a partition that a timer named, but that is gone.
	live   *core.Partition
	stored trigger.Partition
	// size is that of its record when it was last read or staged, and weight estimates its memory.
	size, weight int
	// timer is the one that is set for it, if armed.
	timer   trigger.Timer
	armed   bool
	changed bool
	// copies has, in order, the positions of the events that have been copied for it from the log.
	copies []uint64
}

// opener lets a trigger's engine open partitions, and remembers which.
type opener struct {
	open   func(key string) (*partition, error)
	opened []*partition
}

// Open is core.Partitions'.
func (o *opener) Open(key []byte) (*core.Partition, error) {
	p, err := o.open(string(key))
	if err != nil {
		return nil, err
	}
	o.opened = append(o.opened, p)
	return p.live, nil
}

func (r *run) partitionByKey(ctx context.Context, t *liveTrigger, key string) (p *partition, err error) {
	if t.program.IsStateless() {
		p = &partition{}
	} else if p, err = r.partition(ctx, t, trigger.PartitionID(key)); err != nil {
		return nil, err
	}
	if p.live == nil {
		p.live = t.program.NewPartition(key)
	}
	return p, nil
}

func (r *run) partition(ctx context.Context, t *liveTrigger, id string) (*partition, error) {
	key := trigger.PartitionKey(t.key, t.Generation, id)
	if p := r.partitions[key]; p != nil {
		return p, nil
	}
	read, err := r.readPartition(ctx, key)
	if err != nil {
		return nil, err
	}
	stored, err := trigger.DecodePartition(read)
	if err != nil {
		return nil, err
	}
	p := &partition{key: key, stored: stored, timer: t.timer(stored.Timer), armed: read.Version != backend.Absent}
	p.timer.Partition = id
	if p.armed {
		if p.live, err = stored.Load(ctx, t.program, r.stateBlob); err != nil {
			return nil, err
		}
		p.copies = p.evidenceBefore(r.copiedBefore(key))
	}
	r.partitions[key] = p
	r.weigh(p, read.Value)
	return p, nil
}

func (r *run) weigh(p *partition, value []byte) {
	r.loadedBytes -= p.weight
	p.size, p.weight = len(value), overheadBytes+len(value)+blobByteBytes*p.stored.BlobBytes()
	r.loadedBytes += p.weight
	r.weighRuns(p)
}

// weighRuns covers what a record's size does not show: a few events can make thousands of runs before the next commit.
func (r *run) weighRuns(p *partition) {
	if p.live == nil {
		return
	}
	if more := p.live.Runs()*runBytes - p.weight; more > 0 {
		p.weight += more
		r.loadedBytes += more
	}
}

// stateBlob can cache across scopes, since the name of a part is random and is never used again.
func (r *run) stateBlob(ctx context.Context, name string) ([]byte, error) {
	if content, ok := r.blobs.Get(name); ok {
		return content, nil
	}
	content, err := r.store.GetBlob(ctx, name)
	if err == nil && len(content) <= maxCachedBlobBytes {
		r.blobs.Add(name, content)
	}
	return content, err
}

// touch notes that a step may have changed p, and keeps a timer set for it.
func (r *run) touch(t *liveTrigger, p *partition) {
	r.weighRuns(p)
	if p.live.IsEmpty() {
		r.disarm(t, p)
	} else if next := r.timerOf(t, p); !p.armed || next.Compare(p.timer.Timer) < 0 || isUrgent(next) && !isUrgent(p.timer.Timer) {
		// Otherwise the old timer stays. It is early, which costs less than moving it at each event.
		r.disarm(t, p)
		p.timer.Timer, p.armed = next, true
		r.setTimer(t, p.timer)
	}
	if !p.changed && (p.armed || p.stored.Parts != nil) {
		p.changed, r.changed = true, append(r.changed, p)
		r.changedBytes += max(p.size, newRecordBytes)
	}
}

func (r *run) disarm(t *liveTrigger, p *partition) {
	if p.armed {
		r.queueFor(t, p.timer).Remove(p.timer)
		p.armed = false
	}
}

func (r *run) savePartitions(ctx context.Context) error {
	for _, p := range r.changed {
		if err := r.updateCopies(ctx, p); err != nil {
			return err
		}
		p.changed = false
		if !p.armed {
			r.dropStored(p.key, &p.stored)
			continue
		}
		replaced, err := p.stored.Update(ctx, r.store, p.live)
		if err != nil {
			return err
		}
		for _, blob := range replaced {
			r.area.Discard(blob)
		}
		p.stored.Timer = p.timer.Timer
		write := backend.Write{Key: p.key, Value: p.stored.Encode()}
		r.area.Write(write)
		r.weigh(p, write.Value)
	}
	r.changed, r.changedBytes = r.changed[:0], 0
	return nil
}

func (r *run) dropStored(key backend.Key, stored *trigger.Partition) {
	if stored.Parts == nil {
		return
	}
	r.area.Delete(key)
	for _, part := range stored.Parts {
		r.area.Discard(part.Blob)
	}
	stored.Parts, stored.Tail = nil, nil
}

// unloadPartitions saves t's partitions, and has the next step read them again.
func (r *run) unloadPartitions(ctx context.Context, t *liveTrigger) error {
	if err := r.savePartitions(ctx); err != nil {
		return err
	}
	for key, p := range r.partitions {
		if p.timer.Trigger == t.key {
			delete(r.partitions, key)
			r.loadedBytes -= p.weight
		}
	}
	return nil
}

// dropChanged removes those of t's partitions whose records are out of date. A purge finds the others.
func (r *run) dropChanged(t *liveTrigger) {
	r.changed = slices.DeleteFunc(r.changed, func(p *partition) bool {
		if p.timer.Trigger != t.key {
			return false
		}
		r.disarm(t, p)
		r.dropStored(p.key, &p.stored)
		return true
	})
}
