// Package aws is the back end on Amazon Web Services. Records and jobs are items
// of one DynamoDB table, lanes are the message groups of an SQS FIFO queue
// (backlog.go and overflow.go have the exceptions), blobs are S3 objects, and secrets are encrypted through KMS.
//
// It runs no goroutine between calls. The platform hands out the work, by
// calling HandleLanes and HandleJobs with what SQS delivers, and Sweep each minute.
package aws

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/rouse/rouse/backend"
)

// Options are a Backend's optional settings.
type Options struct {
	// Clock times expiry, leases and waits. The default is backend.SystemClock.
	Clock backend.Clock
	// Logger is told of failures that will be retried. The default is slog.Default().
	Logger *slog.Logger
	// QueueOf picks the queue, and so the function, for a kind of job. All that
	// write to one deployment must agree on it. The default is DeadlineQueue for all.
	QueueOf func(kind string) Queue
	// Lanes names the lanes that a scope may have. Dump waits for what they hold, even if a function has it in hand.
	Lanes []string
	// Finished returns a test for the messages of a lane that have been handled, which Dump leaves out. By default there are none.
	Finished func(ctx context.Context, s backend.Store, lane string) (func(backend.Place) bool, error)
}

// Backend is one deployment's storage. It is safe for concurrent use.
type Backend struct {
	settings  Settings
	clock     backend.Clock
	log       *slog.Logger
	queueOf   func(kind string) Queue
	lanes     []string
	finished  func(context.Context, backend.Store, string) (func(backend.Place) bool, error)
	pause     pauseState
	traffic   traffic
	shortcuts shortcuts
	// redeployments is nil until they have been read.
	redeployments atomic.Pointer[[]backend.Outage]

	db        *dynamodb.Client
	sqs       *sqs.Client
	s3        *s3.Client
	scheduler *scheduler.Client
	keys      *keyring
}

var (
	_ backend.Backend  = (*Backend)(nil)
	_ backend.Archiver = (*Backend)(nil)
	_ backend.Monitor  = (*Backend)(nil)
)

// New returns the back end on the resources that s names. It makes no call, and
// uses its own retry policy in place of that of cfg.
func New(cfg sdk.Config, s Settings, o Options) *Backend {
	cfg = withCallPolicy(cfg)
	b := &Backend{
		settings:  s,
		clock:     cmp.Or(o.Clock, backend.SystemClock),
		log:       cmp.Or(o.Logger, slog.Default()),
		queueOf:   o.QueueOf,
		lanes:     o.Lanes,
		finished:  o.Finished,
		traffic:   traffic{lanes: map[address]*laneLoad{}},
		shortcuts: shortcuts{lanes: map[address]shortcut{}},
		sqs:       sqs.NewFromConfig(cfg),
		s3:        s3.NewFromConfig(cfg, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true }),
		scheduler: scheduler.NewFromConfig(cfg),
	}
	b.db = dynamodb.NewFromConfig(cfg, dynamodb.WithAPIOptions(b.pauseWrites))
	if b.finished == nil {
		b.finished = func(context.Context, backend.Store, string) (func(backend.Place) bool, error) {
			return func(backend.Place) bool { return false }, nil
		}
	}
	if b.queueOf == nil {
		b.queueOf = func(string) Queue { return DeadlineQueue }
	}
	b.keys = newKeyring(kms.NewFromConfig(cfg), s.Key, b.clock)
	return b
}

// Scope returns the store of one scope, which need not exist yet.
func (b *Backend) Scope(name string) backend.Store { return store{b, name} }

type store struct {
	b     *Backend
	scope string
}

// now is in milliseconds, like every time that is stored.
func (b *Backend) now() int64 { return b.clock.Now().UnixMilli() }
