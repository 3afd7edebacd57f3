package lane

import (
	"context"
	"fmt"
	"strconv"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/subscription"
)

// CheckpointFormat covers the checkpoint and every other record that the evaluator writes.
const CheckpointFormat = 3

// Checkpoint is how far the evaluator has come in a lane. Only the evaluator writes it.
// Instants are in milliseconds, and zero means none.
type Checkpoint struct {
	Format int `json:"format"`
	// Clock is the latest time at which any message so far was accepted.
	Clock   int64    `json:"clock"`
	Message Progress `json:"message"`
	// Offering, if set, is where the offering of logged events to triggers goes on.
	Offering *Offering `json:"offering,omitzero"`
	// Unoffered, unless zero, is the position of the first derived event that awaits its offering.
	Unoffered uint64 `json:"unoffered,omitzero"`
	// Journal, if set, holds writes that this checkpoint takes as made. They come before any other work.
	Journal *Journal `json:"journal,omitzero"`

	// NextPosition is the first free position in the log, and BelatedEnd the first after all belated events.
	NextPosition uint64 `json:"nextPlace"`
	BelatedEnd   uint64 `json:"belatedEnd,omitzero"`
	// OldestPage and LastPage are the times of the log's ends. What came before TrimmedBefore may be gone.
	LastPage      int64         `json:"lastPage,omitzero"`
	OldestPage    int64         `json:"oldestPage,omitzero"`
	TrimmedBefore int64         `json:"trimmedBefore,omitzero"`
	Evidence      EvidenceSweep `json:"evidence,omitzero"`
	// DigestsAt is the last instant at which an earlier format logged an event, and kept its ID as a digest.
	DigestsAt int64 `json:"digestsAt,omitzero"`
	// TrimmedFew says that the last trim of the log had little to do.
	TrimmedFew bool `json:"trimmedFew,omitzero"`

	// NextTimer is no later than any timer, and TickBy no later than any that may fire wants a tick.
	NextTimer *core.Timer `json:"nextTimer,omitzero"`
	TickBy    int64       `json:"tickBy,omitzero"`
	// Forgetting counts, roughly, the timers that only forget a partition.
	Forgetting int `json:"forgetting,omitzero"`
	// TickJob and TrimTickJob are the jobs that are to send the awaited ticks.
	TickJob     string `json:"tickJob,omitzero"`
	TrimTickJob string `json:"trimTickJob,omitzero"`
	AwaitedTicks
	// Withheld has the newest timers and routes, which are in no record of their own.
	Withheld []kv.Withheld  `json:"withheld,omitzero"`
	Sealing  audit.Schedule `json:"sealing,omitzero"`
	// TrimmingBefore is up to when the history has a job that will trim it.
	TrimmingBefore int64 `json:"trimmingBefore,omitzero"`
	Census
	HasTasks bool      `json:"hasChores,omitzero"`
	LastTask string    `json:"lastChore,omitzero"`
	Firings  uint64    `json:"firings,omitzero"`
	Gaps     []OpenGap `json:"gaps,omitzero"`
	// Adoptions has the source of each upstream subscription, by its key, for which clauses that name no source wait.
	Adoptions map[string]string `json:"adoptions,omitzero"`
	// Laggards counts the producers that are suspended, and LaggardResumed says that their consumers are to look again.
	Laggards       int  `json:"laggards,omitzero"`
	LaggardResumed bool `json:"laggardResumed,omitzero"`

	Outages       OutageState        `json:"outages,omitzero"`
	Subscriptions subscription.State `json:"audience,omitzero"`
}

// Progress is how far the latest message has come.
type Progress struct {
	Queue    string `json:"queue"`
	Sequence string `json:"sequence"`
	// Digest recognises the message in another queue, should the data be moved before it is dropped.
	Digest string `json:"digest,omitzero"`
	Begun  bool   `json:"begun,omitzero"`
	// Logged counts the message's events that have been put to the log.
	Logged int  `json:"logged,omitzero"`
	Done   bool `json:"done,omitzero"`
}

// Offering names an event, and the last trigger that has had it.
type Offering struct {
	Position uint64 `json:"place"`
	After    string `json:"after,omitzero"`
}

// ReadCheckpoint returns the checkpoint of a scope's lane, which is empty if the lane has had no message.
func ReadCheckpoint(ctx context.Context, store backend.Store) (Checkpoint, backend.Version, error) {
	records, err := store.Get(ctx, CheckpointKey())
	if err != nil {
		return Checkpoint{}, backend.Absent, fmt.Errorf("read checkpoint: %w", err)
	}
	h, err := DecodeCheckpoint(records[0])
	return h, records[0].Version, err
}

// DecodeCheckpoint reads a stored checkpoint, or refuses one that a later version of Rouse wrote.
func DecodeCheckpoint(stored backend.Record) (Checkpoint, error) {
	h, err := kv.Decode[Checkpoint](stored)
	if err == nil && h.Format > CheckpointFormat {
		err = fmt.Errorf("the lane has format %d, and this version of Rouse reads %d; upgrade Rouse", h.Format, CheckpointFormat)
	}
	if h.Format < 3 {
		h.DigestsAt = h.Clock
	}
	h.Format = CheckpointFormat
	return h, err
}

// Begin makes m the latest message, and reports whether any of it is left to do.
func (h *Checkpoint) Begin(m backend.Message) bool {
	next := Progress{
		Queue: m.Place.Queue, Sequence: m.Place.Sequence,
		Digest: kv.Digest(strconv.FormatInt(m.AcceptedAt.UnixMilli(), 10), string(m.Body)),
	}
	latest := &h.Message
	sameQueue := latest.Queue == next.Queue
	switch {
	case sameQueue && next.Sequence < latest.Sequence:
		return false
	case sameQueue && next.Sequence == latest.Sequence, !sameQueue && next.Digest == latest.Digest:
		latest.Queue, latest.Sequence = next.Queue, next.Sequence
	default:
		*latest = next
	}
	return !latest.Done
}

// Journal makes a step atomic that is too large for one commit. The first part
// is committed with a checkpoint that names the others, which are stored as blobs.
type Journal struct {
	Name string `json:"name"`
	// Next is the number of the first part that has not been committed.
	Next  int `json:"next"`
	Parts int `json:"parts"`
}

// Blob names the blob that holds one part.
func (j Journal) Blob(part int) string { return "journal/" + j.Name + "/" + strconv.Itoa(part) }

// OpenGap is a span in which events may have gone unseen.
type OpenGap struct {
	Gap
	// Parked names the message that would fill it.
	Parked    string `json:"parked,omitzero"`
	HoldUntil int64  `json:"holdUntil"`
}

// EvidenceSweep is the part of the checkpoint that says which evidence has been copied.
type EvidenceSweep struct {
	// Done is the last sweep that was finished. The log may be trimmed up to its Before.
	Done Sweep `json:"done,omitzero"`
	// Current, unless zero, is under way. It has come to Position in the partition whose record has the ID Partition.
	Current   Sweep  `json:"current,omitzero"`
	Partition string `json:"partition,omitzero"`
	Position  uint64 `json:"place,omitzero"`
}

// Sweep copies the evidence that arrived before an instant.
type Sweep struct {
	Before int64 `json:"before"`
	// Oldest is no later than Before, or than the time of any evidence that the sweep has seen.
	Oldest int64 `json:"oldest"`
}

// OutageState lets a lane read its outages only when one can matter.
type OutageState struct {
	// LoggedTo is the instant up to which the back end's outages have been logged.
	LoggedTo int64 `json:"loggedTo,omitzero"`
	// HoldUntil is when the last wait for retrying senders ends.
	HoldUntil int64 `json:"holdUntil,omitzero"`
	// DownSince is the start of an outage that the lane's next later message ends. An import leaves one.
	DownSince int64 `json:"downSince,omitzero"`
}
