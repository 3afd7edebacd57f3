// Package evaluator is the stage that reads a scope's lane, logs it, and runs the scope's triggers over it.
// What fires depends only on the logged inputs: not on how they were batched, nor on where a worker failed.
//
// # Terms
//
//   - The lane is a scope's ordered inbox. Events, ticks, trigger changes, verdicts and sources' watermarks travel on it.
//   - The lane's clock is the latest time at which a message was accepted. Triggers see no other.
//   - A run is one attempt at a batch of messages. It stages its writes in memory, and commits when they fill a commit.
//   - The checkpoint (lane.Checkpoint) says how far the work has come. A run works on its own copy.
//   - A position is an event's offset in the log. It sorts by the lane's clock.
//   - A step gives one trigger one event or one timer.
//   - A generation is a trigger's life between two changes that discard its partial matches. It owns partitions and timers.
//   - A task is long work, done in parts between messages: a catch-up, or the purge of a generation.
//   - A producer is a trigger that derives events, and a consumer one that reads them.
//
// # One message
//
//  1. Any outage before the message is logged, and the clock moves to the message's time.
//  2. The timers that are due before that time run, in order.
//  3. Its events are logged a page at a time. Each page is offered to the triggers that the routing index
//     names, and is followed by the events that they derive.
//  4. Its change, verdict or watermark is applied.
//  5. Tasks run, up to a budget.
//
// The run ends by making sure that a tick will come for the next timer or task.
//
// # The fence
//
// Every commit replaces the checkpoint under a version check. Of two workers on one lane, only one can go on
// from any state, and a message that is delivered again resumes where it stopped. A run commits only between
// steps. A step that is too large for one commit is stored as a journal, which the next run completes first.
//
// # Suspension
//
// A trigger that cannot take a step is suspended just before it, and the lane goes on for the others.
// It later replays the log by the same steps that it would have taken live.
//
//	        since, or an overdue derived event
//	  +------------------------------------------+
//	  |                                          v
//	live <---------- reaches the lane ------ catching up
//	  |                                        |     ^
//	  | a step cannot be taken                 |     | what it waits for comes,
//	  v                                        |     | or its retry time does
//	waiting or failed <------------------------+     |
//	  +----------------------------------------------+
//
// It waits for a verdict (judge.go), a source that is behind (coverage.go) or a suspended producer (lag.go).
// The wait after an outage is no suspension: core puts off only the matches concerned (outage.go).
//
// # Failures
//
//   - The store is unavailable: the batch is delivered again, and nothing is parked.
//   - Another worker commits first: the run starts again from the new checkpoint.
//   - A message cannot be processed: it is tried MaxDeliveries times and then parked, which opens a gap (parked.go).
//   - A message kills its worker: it is parked too, if the back end counts that.
//   - A step panics or reads damaged data: only its trigger is suspended, and is retried at growing pauses.
//   - The store shows or keeps part of a commit: the next run completes it (redo.go).
//   - A tick is lost: the job that sent it has left another, which sends it again.
package evaluator
