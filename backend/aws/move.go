package aws

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// A lane's group hands out one batch at a time, so the calls of a move bound what a scope can take in. A lane that is
// behind therefore opens its overflow, which keeps the head in place until a later message is finished, and has barriers sent.
// For a second, the process then stores each batch with one call, as a part that the head does not have yet.
// The next full move, at the latest a barrier's, records it in the head along with its own.
const (
	shortcutLasts = time.Second
	// sentOutOfOrder is more than SQS's times can step back within a group.
	sentOutOfOrder = time.Second
)

// shortcut is what a process needs to move a lane's batches without its head.
type shortcut struct {
	epoch int
	// It is good until expires, for messages that were sent before sentBefore.
	expires, sentBefore int64
	// moved counts the messages that the head's estimate lacks.
	moved int
}

// shortcuts are by the address of the lane's head.
type shortcuts struct {
	mu    sync.Mutex
	lanes map[address]shortcut
}

func (s *shortcuts) take(head address) shortcut {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.lanes[head]
	delete(s.lanes, head)
	return taken
}

func (s *shortcuts) put(head address, c shortcut) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lanes[head] = c
}

// moveByShortcut stores the group's messages, and reports false if they need a full move.
func (g *group) moveByShortcut(ctx context.Context) (moved bool, err error) {
	if g.prompts {
		return false, nil
	}
	head := g.address(backlogHead)
	c := g.b.shortcuts.take(head)
	g.uncounted = c.moved
	if g.b.now() >= c.expires || g.isRepeat() {
		return false, nil
	}
	batch, err := g.queued()
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(batch, func(m queued) bool { return m.Sent >= c.sentBefore || m.barrier() != "" }) {
		return false, nil
	}
	if err := g.putPart(ctx, c.epoch, batch); err != nil {
		return false, fmt.Errorf("move to backlog: %w", err)
	}
	c.moved += len(batch)
	g.b.shortcuts.put(head, c)
	g.finished = len(batch)
	return true, nil
}

// openShortcut follows a full move that has left the overflow open.
func (g *group) openShortcut() {
	g.b.shortcuts.put(g.address(backlogHead), shortcut{
		epoch: g.Epoch, expires: g.b.now() + shortcutLasts.Milliseconds(), sentBefore: g.Overflow.Until - sentOutOfOrder.Milliseconds(),
	})
}
