// Package core runs triggers. It does no I/O, reads no clock and starts no
// goroutine: events and the passing of time go in, firings and notices come out.
//
// Compile turns a definition into a Program. A Simulation runs one in memory.
// A host that keeps state in a store uses Trigger and Partition directly.
//
// Every instant is in milliseconds since the Unix epoch.
//
// # Runs
//
// A partition holds a stream of events and the runs that they have made. A run is a partial
// match. It waits in a slot of some node, or is a slice of a node's queue; a complete one
// waits as a candidate until it is ready. An event in order passes once through the tree of
// nodes and moves the runs on. A straggler is put in its position and, unless the pattern judges each
// event alone, the runs are rebuilt from a snapshot about as far back as recent stragglers have reached.
//
// # Volume
//
// Three mechanisms keep a busy partition small, and none of them loses or adds a firing:
//
//   - Merging (merge.go). Of runs that nothing in the pattern can tell apart, only two are kept:
//     the one that ranks first, and the one that will last longest.
//   - Folding (fold.go). Only recent events are kept for a rebuild. Older ones are replaced by
//     the runs that they had made, which is where a rebuild then starts.
//   - Blocks (block.go). In those older runs, a long stretch of a counter's, repeat's or
//     window's events becomes one entry that holds their number and their aggregates.
//
// After folding, a partition looks like this:
//
//	 folded events         recent events
//	· · · · · · · · · · | e e e e e e e e e |
//	                past.runs             runs = past.runs + the recent events
//
// An event that belongs among the folded ones still counts if the pattern does not care
// about its order among them (late.go). Otherwise it is lost, with a notice.
package core
