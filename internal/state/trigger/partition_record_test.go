package trigger_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/trigger"
)

func decodePartition(value []byte) (trigger.Partition, error) {
	return trigger.DecodePartition(backend.Record{Value: value, Version: 1})
}

func TestAPartitionsRecordReadsBack(t *testing.T) {
	timer, state := core.Timer{At: -5, Phase: core.PhaseForget, Rank: "0a"}, bytes.Repeat([]byte{0, 0xff, '{'}, 100)
	for name, p := range map[string]trigger.Partition{
		"in its record": {Timer: timer, Parts: []trigger.Part{{Inline: []byte("key")}, {Inline: state}}},
		"with no key":   {Parts: []trigger.Part{{Inline: []byte{}}, {Inline: state}}},
		"in a blob":     {Timer: timer, Parts: []trigger.Part{{Inline: []byte("key")}, {Blob: "state/a", Size: 9000}}, Tail: state},
	} {
		// Earlier formats stored them all as JSON.
		for _, value := range [][]byte{p.Encode(), kv.Marshal(p)} {
			got, err := decodePartition(value)
			if err != nil || !bytes.Equal(kv.Marshal(got), kv.Marshal(p)) {
				t.Errorf("%s: got %s, %v", name, kv.Marshal(got), err)
			}
			if _, err := decodePartition(value[:len(value)-1]); !errors.Is(err, kv.ErrDamaged) {
				t.Errorf("%s, cut short: got %v, want damage", name, err)
			}
		}
	}
}
