package eventlog

import (
	"strings"
	"testing"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/state/lane"
)

func TestEachIdentityHasAValidKeyOfItsOwn(t *testing.T) {
	long := strings.Repeat("x", 2*backend.MaxIDBytes)
	seen := map[backend.Key]lane.Event{}
	for _, e := range []lane.Event{
		{ID: "ab"}, {Source: "a", ID: "b"}, {ID: "1:ab"}, {Source: "1", ID: ":ab"}, {Source: "a", ID: "b", Name: "n", Arguments: "1"},
		{Source: "a", ID: "b", Name: "n", Arguments: "2"}, {ID: long}, {ID: long + "y"}, {ID: "\xff"}, {ID: "\xfe"}, {ID: "a\x00"},
		{ID: digestKey(lane.Event{ID: long}).ID},
	} {
		key := identityKey(e)
		if err := backend.ValidateGet("scope", []backend.Key{key}); err != nil {
			t.Errorf("%.40q: %v", e.ID, err)
		}
		if other, taken := seen[key]; taken {
			t.Errorf("%.40q of %q has the key of %.40q of %q", e.ID, e.Source, other.ID, other.Source)
		}
		seen[key] = e
	}
}
