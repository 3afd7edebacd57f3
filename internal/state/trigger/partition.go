package trigger

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
)

const (
	partitions = "partitions"
	// A state of up to smallStateBytes lies in its record. Of a larger one only inlineBytes do,
	// so that the record stays cheap to write while its tail grows to maxTailBytes.
	smallStateBytes, inlineBytes, maxTailBytes = 8 << 10, 256, 2 << 10
	// format1BlobBytes stands in for the size of a part that was stored without one.
	format1BlobBytes = 8 << 10
)

// Partition is a stored core.Partition.
type Partition struct {
	// Timer is the one that is set for it: its next, or an earlier one.
	Timer core.Timer `json:"timer"`
	// Parts are its key, then what Save returned, and then any tails that have outgrown the record.
	Parts []Part `json:"parts"`
	// Tail, if any, is what has changed since the last part.
	Tail []byte `json:"tail,omitzero"`
}

// Part lies in its record or in a blob. No blob's name is used twice, so
// removing one that a commit has replaced can harm no later state.
type Part struct {
	Inline []byte `json:"inline,omitzero"`
	Blob   string `json:"blob,omitzero"`
	Digest string `json:"digest,omitzero"`
	Size   int    `json:"size,omitzero"`
	IsTail bool   `json:"isTail,omitzero"`
}

// BlobBytes returns how much of the state lies in blobs.
func (p *Partition) BlobBytes() (size int) {
	for _, part := range p.Parts {
		if part.Blob != "" {
			size += cmp.Or(part.Size, format1BlobBytes)
		}
	}
	return size
}

// PartitionID returns the short name that stands for a partition's key.
func PartitionID(key string) string { return kv.Digest(key) }

// PartitionKey returns the key of a Partition.
func PartitionKey(trigger string, generation uint64, id string) backend.Key {
	return backend.Key{Collection: partitions, ID: generationKey(trigger, generation) + "/" + id}
}

// Partitions returns the range of a generation's partitions.
func Partitions(trigger string, generation uint64, limit int) backend.Range {
	return kv.Under(partitions, generationKey(trigger, generation), limit)
}

// PartitionsFrom returns the range of all triggers' partitions, from the record with this ID on.
func PartitionsFrom(id string, limit int) backend.Range {
	return backend.Range{Collection: partitions, From: id, Limit: limit}
}

func generationKey(trigger string, generation uint64) string {
	return trigger + "/" + kv.Ordered(generation)
}

// Load restores the partition, reading blobs through getBlob.
func (p *Partition) Load(ctx context.Context, program *core.Program,
	getBlob func(context.Context, string) ([]byte, error),
) (_ *core.Partition, err error) {
	if len(p.Parts) == 0 {
		return nil, core.ErrDamagedState
	}
	parts := make([][]byte, len(p.Parts))
	for i, part := range p.Parts {
		parts[i] = part.Inline
		if part.Blob == "" {
			continue
		}
		if parts[i], err = getBlob(ctx, part.Blob); err != nil {
			return nil, fmt.Errorf("read partition state: %w", err)
		}
	}
	saved := p.savedParts()
	live, err := program.LoadPartition(string(parts[0]), parts[1:saved])
	if err != nil {
		return nil, err
	}
	for _, tail := range parts[saved:] {
		if err := live.LoadTail(tail); err != nil {
			return nil, err
		}
	}
	p.startTail(live)
	if p.Tail == nil {
		return live, nil
	}
	return live, live.LoadTail(p.Tail)
}

// savedParts counts the parts before the tails. The key is one.
func (p *Partition) savedParts() int {
	if i := slices.IndexFunc(p.Parts, func(part Part) bool { return part.IsTail }); i > 0 {
		return i
	}
	return len(p.Parts)
}

// startTail does nothing for a state that lies in its record, which is as cheap to save whole.
func (p *Partition) startTail(live *core.Partition) {
	if p.BlobBytes() > 0 {
		live.StartTail()
	}
}

// hasRoomFor reports whether a tail of this size is worth a part. Tails may add half to the
// number and size of the saved parts, so that saving costs each step the same at any size.
func (p *Partition) hasRoomFor(size int) bool {
	saved := Partition{Parts: p.Parts[:p.savedParts()]}
	return 2*(len(p.Parts)+1) <= 3*len(saved.Parts) && 2*(p.BlobBytes()+size) <= 3*saved.BlobBytes()
}

// Update makes p hold the state of live. It stores the large parts that have
// changed, and returns the blobs that they replace.
func (p *Partition) Update(ctx context.Context, store backend.Store, live *core.Partition) (replaced []string, err error) {
	switch tail, ok := live.Tail(); {
	case ok && len(tail) <= maxTailBytes:
		p.Tail = tail
		return nil, nil
	case ok && p.hasRoomFor(len(tail)):
		var blob string
		if blob, err = putBlob(ctx, store, tail); err == nil {
			p.Parts, p.Tail = append(p.Parts, Part{Blob: blob, Size: len(tail), IsTail: true}), nil
		}
	default:
		replaced, err = p.save(ctx, store, live)
	}
	if err != nil {
		return nil, err
	}
	p.startTail(live)
	return replaced, nil
}

func putBlob(ctx context.Context, store backend.Store, content []byte) (name string, _ error) {
	name = "state/" + rand.Text()
	if err := store.PutBlob(ctx, name, content, time.Time{}); err != nil {
		return "", fmt.Errorf("store partition state: %w", err)
	}
	return name, nil
}

func (p *Partition) save(ctx context.Context, store backend.Store, live *core.Partition) (replaced []string, err error) {
	old := map[string]string{}
	for _, part := range p.Parts {
		if part.IsTail {
			replaced = append(replaced, part.Blob)
		} else if part.Blob != "" {
			old[part.Digest] = part.Blob
		}
	}
	contents, size := slices.Insert(live.Save(), 0, []byte(live.Key())), 0
	for _, content := range contents {
		size += len(content)
	}
	parts, room := make([]Part, 0, len(contents)), size
	if size > smallStateBytes {
		room = inlineBytes
	}
	for _, content := range contents {
		if len(content) <= room {
			parts, room = append(parts, Part{Inline: content}), room-len(content)
			continue
		}
		part := Part{Digest: kv.Digest(string(content)), Size: len(content)}
		part.Blob = old[part.Digest]
		if part.Blob == "" {
			if part.Blob, err = putBlob(ctx, store, content); err != nil {
				return nil, err
			}
		}
		delete(old, part.Digest)
		parts = append(parts, part)
	}
	p.Parts, p.Tail = parts, nil
	for _, blob := range old {
		replaced = append(replaced, blob)
	}
	return replaced, nil
}
