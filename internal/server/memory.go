package server

import (
	"context"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/state/eventjson"
	"github.com/rouse/rouse/internal/state/lane"
)

// A back end hands over the lanes of all scopes at once, and sizes a batch without the blobs
// that its messages name. These limits keep a backlog of large requests from filling the memory.
const (
	// partBytes is the most that the evaluator is given in one call.
	partBytes = eventjson.MaxBodyBytes
	// maxEvaluatedBytes bounds the parts that are evaluated at once.
	maxEvaluatedBytes = 4 * partBytes
	// smallPartBytes is the size up to which a part does not count, so that a quiet scope never waits for busy ones.
	smallPartBytes = 128 << 10
)

// evaluate gives a batch to the evaluator, part by part.
func (w *Worker) evaluate(ctx context.Context, scope string, messages []backend.Message) (finished int, err error) {
	for finished < len(messages) {
		part, size := firstPart(messages[finished:])
		n, err := w.evaluatePart(ctx, scope, part, size)
		finished += n
		if err != nil || n < len(part) {
			return finished, err
		}
	}
	return finished, nil
}

func (w *Worker) evaluatePart(ctx context.Context, scope string, part []backend.Message, size int64) (finished int, err error) {
	if size > smallPartBytes {
		if err := w.evaluating.Acquire(ctx, size); err != nil {
			return 0, err
		}
		defer w.evaluating.Release(size)
	}
	return w.evaluator.HandleMessages(ctx, scope, part)
}

// FirstReads implements backend.Prefetcher.
func (w *Worker) FirstReads(scope string, messages []backend.Message) []backend.Key {
	part, _ := firstPart(messages)
	return w.evaluator.FirstReads(scope, part)
}

// firstPart returns the first messages that fit partBytes. A blob's size is not known before it is read, so it counts as the largest.
func firstPart(messages []backend.Message) (part []backend.Message, size int64) {
	for i, m := range messages {
		more := int64(len(m.Body))
		if lane.IsInBlob(m.Body) {
			more = partBytes
		}
		if i > 0 && size+more > partBytes {
			return messages[:i], size
		}
		size += more
	}
	return messages, size
}
