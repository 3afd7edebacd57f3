package kv

import "github.com/rouse/rouse/backend"

const (
	maxBulkBytes = backend.MaxBulkBytes - 2*backend.MaxValueBytes
	// MaxPartBytes keeps a commit within the 1,000 write units that one partition of DynamoDB takes in a second, without which
	// it could be throttled for ever. A transaction costs two for each kilobyte and, rounded up, two more for each item.
	MaxPartBytes = 300 << 10
)

// SplitCommit cuts changes into one or more commits, each of which has room for one
// more record of any size. Order is kept, and jobs come last, so that none runs
// before the records that it reads are there.
//
// Changes that fit a commit of capacity items stay whole. Parts, which may be
// stored and then moved to another back end, keep to the limits of all.
func SplitCommit(changes backend.Commit, capacity int) []backend.Commit {
	wholeBytes := MaxPartBytes
	if capacity > backend.MaxCommitItems {
		wholeBytes = maxBulkBytes
	}
	if changes.Items() < capacity && changes.Bytes() <= wholeBytes {
		return []backend.Commit{changes}
	}
	const maxItems = backend.MaxCommitItems - 1
	parts := []backend.Commit{{}}
	size := 0
	add := func(item backend.Commit) {
		if parts[len(parts)-1].Items() == maxItems || size > 0 && size+item.Bytes() > MaxPartBytes {
			parts, size = append(parts, backend.Commit{}), 0
		}
		part := &parts[len(parts)-1]
		part.Writes = append(part.Writes, item.Writes...)
		part.Finish = append(part.Finish, item.Finish...)
		part.Jobs = append(part.Jobs, item.Jobs...)
		size += item.Bytes()
	}
	for i := range changes.Writes {
		add(backend.Commit{Writes: changes.Writes[i : i+1]})
	}
	for i := range changes.Finish {
		add(backend.Commit{Finish: changes.Finish[i : i+1]})
	}
	for i := range changes.Jobs {
		add(backend.Commit{Jobs: changes.Jobs[i : i+1]})
	}
	return parts
}
