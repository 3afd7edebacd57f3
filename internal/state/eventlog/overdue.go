package eventlog

import (
	"time"

	"github.com/rouse/rouse/core"
)

// MaxHold is how long a deadline waits for a source that is behind, or for a gap to be filled. Replays use it too.
// Users are promised one bound for this wait and for the one after an outage.
const MaxHold = core.MaxOutageWaitMs * time.Millisecond

// Overdue says where a derived event would be in the log if its producer had kept up with the lane.
type Overdue struct {
	// Before is the position that it would just precede.
	Before uint64 `json:"before"`
	// Joined is the position at which the producer began. Before is earlier if it has replayed the log.
	Joined uint64 `json:"joined,omitzero"`
}

// Arrival returns the position before which the event arrives, and the instant, for a trigger that began at
// the position joined. A trigger that was there first cannot have it before its producer was created.
func (o Overdue) Arrival(joined uint64) (before uint64, at int64) {
	before = o.Before
	if joined <= o.Joined {
		before = max(before, o.Joined)
	}
	return before, int64(before >> counterBits)
}
