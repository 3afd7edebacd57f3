package backend

import (
	"context"
	"time"
)

// Job is work to do now or at a time. It runs at least once, and is leased to
// one handler at a time: until that returns, dies or runs out of time.
type Job struct {
	// ID is unique within the scope, and is not used again for other work.
	ID   string
	Kind string
	// Group names jobs that wait on the same outside party. A group whose jobs
	// hang does not delay the others.
	Group string
	// At is the earliest time to run; zero means now. A back end may be early
	// by as much as its clocks differ.
	At   time.Time
	Body []byte
	// Role lets a back end promise less, and so spend less. It may be ignored, and need not be stored.
	Role Role `json:",omitzero"`
	// Roams is a hint that the job needs nothing which a process keeps for its scope, such as a stream.
	// A back end with replicas may run it on any of them. An archive need not keep it.
	Roams bool `json:",omitzero"`
}

// Role says what a job can do without.
type Role uint8

// The roles of a job.
const (
	// Ordinary jobs get all that Job promises.
	Ordinary Role = iota
	// Backstop is for a job that is nearly always finished before its time. It may run two minutes late.
	Backstop
	// BestEffort is for a job that has a backstop. It may be lost, run in
	// two handlers at once, or run although a commit has finished it.
	BestEffort
)

// Place is where a message stands in its lane.
type Place struct {
	Lane string
	// Queue identifies the queue that numbered the message. It changes when data
	// moves to another store, and sequences of different queues do not compare.
	Queue string
	// Sequence ascends, by bytes, in the order of the lane. A message keeps it
	// when it is delivered again.
	Sequence string
}

// Message is an entry of a lane.
type Message struct {
	Place Place
	// AcceptedAt is the back end's time when it took the message. It is the same
	// at each delivery, but may step backwards from one message to the next.
	AcceptedAt time.Time
	// Deliveries counts this delivery and earlier ones. It may be too low.
	Deliveries int
	// Crashes counts the times that the handler died, as from a lack of memory or time, while it had
	// only this message. Deliveries does not include them. A back end that cannot tell leaves it zero.
	Crashes int
	Body    []byte
	// Outages are the latest that the back end knows of, in the order of their ends.
	// Messages share the slice, so it must not be changed.
	Outages []Outage
}

// Outage is a span in which a back end could take no messages. One that is going on is reported again with a later end.
type Outage struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Handler does the work that a back end hands out.
type Handler interface {
	// HandleMessages takes the oldest messages of one lane, in order, and
	// returns how many it has finished. The rest are delivered again after a
	// pause, ahead of any later message, while other lanes go on. A finished
	// message may be delivered again too.
	HandleMessages(ctx context.Context, scope string, messages []Message) (finished int, err error)
	// HandleJob runs a job. If it returns nil the job is removed, unless a
	// commit has already finished it. Otherwise it runs again after a pause.
	HandleJob(ctx context.Context, scope string, job Job) error
}

// Prefetcher is a Handler that can say which records HandleMessages will read before anything else.
// It is an optional saving, for a back end that has a read of its own to make first.
type Prefetcher interface {
	// FirstReads is given the messages' places and bodies. It makes no call, and changes nothing.
	FirstReads(scope string, messages []Message) []Key
}

// Dispatcher is a back end that hands out work from within this process.
type Dispatcher interface {
	// Dispatch calls h until ctx ends, waits for those calls, and returns nil.
	Dispatch(ctx context.Context, h Handler) error
}
