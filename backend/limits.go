package backend

import "math/rand/v2"

// The limits of every back end. They are those of DynamoDB and SQS, less room
// for a back end's own fields, so that what works locally works when deployed.
const (
	MaxScopeBytes      = 64
	MaxCollectionBytes = 1024
	MaxIDBytes         = 1024
	MaxValueBytes      = 350 << 10
	MaxCommitItems     = 100
	MaxCommitBytes     = 3 << 20 // keys, values and job bodies together
	MaxJobIDBytes      = 128
	MaxJobBodyBytes    = 8 << 10
	MaxLaneBytes       = 32
	MaxMessageBytes    = 700 << 10 // fits 1 MiB in base64
	MaxBlobNameBytes   = 512
)

// The limits of BulkStore.CommitBulk.
const (
	MaxBulkItems = 10_000
	MaxBulkBytes = 16 << 20
)

// NewVersion returns a version for Write.Version. Versions are random, so a
// back end that loses the response to a commit can read whether it happened.
// They fit a float64, which is all that some stores compare.
func NewVersion() Version { return Version(1 + rand.Int64N(1<<53-1)) }
