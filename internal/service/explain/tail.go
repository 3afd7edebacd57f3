package explain

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
)

const (
	cachedTails = 16
	// glancesPerSecond is how often a scope's log is read for plans that watch the same events. Those beyond it are
	// part of a bulk creation, and get the advice of the last read.
	glancesPerSecond = 100
)

// Tails remembers the last pages of the latest scopes' logs, so that each of many
// glances reads only the pages that are new. It is safe for concurrent use.
type Tails struct {
	scopes *lru.Cache[string, *tailCache]
}

// tailCache is what is remembered of one scope. A nil one remembers nothing.
type tailCache struct {
	tail     atomic.Pointer[tail]
	inferred atomic.Pointer[inference]
	glances  *rate.Limiter
}

// recall returns the last inference if the scope is over glancesPerSecond and asks about the same kinds, and otherwise nil.
func (c *tailCache) recall(kinds []kind) *inference {
	if c == nil || c.glances.Allow() {
		return nil
	}
	if last := c.inferred.Load(); last != nil && slices.Equal(last.kinds, kinds) {
		return last
	}
	return nil
}

func (c *tailCache) keep(found *inference) {
	if c != nil {
		c.inferred.Store(found)
	}
}

// tail has up to a Glance of pages, newest first. It is never changed.
type tail struct {
	pages []*eventlog.Page
	// version is that of the newest, which shows that it is still in the same log.
	version backend.Version
}

// NewTails returns an empty cache. A process needs only one.
func NewTails() *Tails {
	scopes, _ := lru.New[string, *tailCache](cachedTails) // It fails only for a size below one.
	return &Tails{scopes}
}

// Look is a way to read the end of a log. It visits pages newest first, for as long as visit wants more.
type Look struct {
	store backend.Store
	depth Depth
	read  func(ctx context.Context, visit func(*eventlog.Page) (more bool)) (Span, error)
	cache *tailCache
}

// LookAt returns the look that reads a log to a depth.
func LookAt(store backend.Store, depth Depth) Look {
	return Look{store, depth, func(ctx context.Context, visit func(*eventlog.Page) bool) (Span, error) {
		return readRecent(ctx, store, 0, endOfLog, depth, visit)
	}, nil}
}

// Glance is LookAt for a Glance, but reports no Span. t may be nil.
func (t *Tails) Glance(scope string, store backend.Store) Look {
	if t == nil {
		return LookAt(store, Glance)
	}
	cache, ok := t.scopes.Get(scope)
	if !ok {
		cache = &tailCache{glances: rate.NewLimiter(glancesPerSecond, glancesPerSecond)}
		cache.tail.Store(&tail{})
		t.scopes.Add(scope, cache)
	}
	return Look{store, Glance, func(ctx context.Context, visit func(*eventlog.Page) bool) (Span, error) {
		latest, err := cache.tail.Load().extended(ctx, store)
		if err != nil {
			return Span{}, err
		}
		cache.tail.Store(&latest)
		for _, page := range latest.pages {
			if !visit(page) {
				break
			}
		}
		return Span{}, nil
	}, cache}
}

func (t tail) extended(ctx context.Context, store backend.Store) (tail, error) {
	r := logRange(0, endOfLog)
	r.Reverse, r.Limit = true, int(Glance)
	if len(t.pages) > 0 {
		r.From = t.pages[0].Key().ID
	}
	records, err := store.Range(ctx, r)
	if err != nil {
		return t, fmt.Errorf("read log: %w", err)
	}
	var latest tail
	for i, stored := range records {
		if i == 0 {
			latest.version = stored.Version
		}
		if stored.Version == t.version {
			latest.pages = append(latest.pages, t.pages[:min(len(t.pages), r.Limit-i)]...)
			break
		}
		page, err := kv.Decode[*eventlog.Page](stored)
		if err != nil {
			return t, err
		}
		latest.pages = append(latest.pages, page)
	}
	return latest, nil
}
