package trigger

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
)

// A partition's record is JSON, unless all of its state lies there. Such a record is rewritten for nearly every event,
// so it does without base64: this byte, the timer's phase and instant, and then its rank and each part after their lengths.
const packedMark, packedHeadBytes = 0, 10

// Encode returns the value of p's record.
func (p *Partition) Encode() []byte {
	if p.Tail != nil || slices.ContainsFunc(p.Parts, func(part Part) bool { return part.Blob != "" }) {
		return kv.Marshal(p)
	}
	size := packedHeadBytes + binary.MaxVarintLen16 + len(p.Timer.Rank)
	for _, part := range p.Parts {
		size += binary.MaxVarintLen16 + len(part.Inline)
	}
	value := binary.BigEndian.AppendUint64(append(make([]byte, 0, size), packedMark, byte(p.Timer.Phase)), uint64(p.Timer.At))
	value = append(binary.AppendUvarint(value, uint64(len(p.Timer.Rank))), p.Timer.Rank...)
	for _, part := range p.Parts {
		value = append(binary.AppendUvarint(value, uint64(len(part.Inline))), part.Inline...)
	}
	return value
}

// DecodePartition reads a partition's record. An absent one gives the zero Partition.
func DecodePartition(stored backend.Record) (p Partition, _ error) {
	value := stored.Value
	if len(value) <= packedHeadBytes || value[0] != packedMark {
		return kv.Decode[Partition](stored)
	}
	for rest := value[packedHeadBytes:]; len(rest) > 0; {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return Partition{}, fmt.Errorf("%w %s/%s: it is cut short", kv.ErrDamaged, stored.Key.Collection, stored.Key.ID)
		}
		p.Parts, rest = append(p.Parts, Part{Inline: rest[n:][:size:size]}), rest[n:][size:]
	}
	p.Timer = core.Timer{Phase: core.Phase(value[1]), At: int64(binary.BigEndian.Uint64(value[2:])), Rank: string(p.Parts[0].Inline)}
	p.Parts = p.Parts[1:]
	return p, nil
}
