// Package gctune has the garbage collector run less often where that saves the most.
//
// By default a heap may double between collections, and each collection costs in proportion to the
// pointers that it follows. So a heap of many small objects, as loaded triggers are, is given more room
// than that. One of a few large buffers is not, and nor is one that is large already.
package gctune

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// The heap may grow by roomPerScannedByte times what a collection scans, up to maxRoomBytes, or else double.
const roomPerScannedByte, maxRoomBytes = 4, 96 << 20

// Start adjusts the collector after each collection from now on, unless GOGC is set. It is for a program's own process, never a library's host.
var Start = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		adjust(struct{}{})
	}
})

// ShortRun puts the first garbage collection off until the process has 256 MiB, and spaces the later
// ones out, unless the user has said otherwise. Call it in place of Start, in a command that soon exits.
func ShortRun() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(256 << 20)
	debug.SetGCPercent(-1)
	// The block is garbage already, so this runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, 300)
}

func adjust(none struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(percent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new(*byte), adjust, none) // The next collection frees it.
}

// percent returns the setting for a heap with so many live bytes, of which so many hold pointers.
func percent(live, scanned uint64) int {
	room := min(roomPerScannedByte*min(scanned, live), maxRoomBytes)
	return max(100, int(100*room/max(live, 1)))
}
