package aws

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
)

// A table can outlive its deployment, or be restored to an earlier time. So each sweep leaves a sign of life in it, and
// a deployment that finds another's there counts the time since as an outage. A sweep that is merely late makes none.
var uptimeMarker = address{"uptime", "uptime"}

// keptRedeployments is as many as fit in one write unit.
const keptRedeployments = 8

// uptime is the value of that item.
type uptime struct {
	Deployment string           `json:"deployment"`
	At         time.Time        `json:"at"`
	Outages    []backend.Outage `json:"outages,omitempty"`
}

// LastUp returns the present, since a deployment takes events for as long as it is there.
func (b *Backend) LastUp(context.Context) (time.Time, error) { return b.clock.Now(), nil }

// withRedeployments adds to a scope's own outages those of the whole table.
func (b *Backend) withRedeployments(ctx context.Context, outages []backend.Outage) ([]backend.Outage, error) {
	if b.redeployments.Load() == nil { // They never change while this deployment has the table.
		if err := b.noteUptime(ctx, false); err != nil {
			return nil, err
		}
	}
	outages = slices.Concat(outages, *b.redeployments.Load())
	slices.SortFunc(outages, func(a, b backend.Outage) int { return a.To.Compare(b.To) })
	return outages, nil
}

// noteUptime takes the table over from an earlier deployment, if there was one. It renews the sign of life if asked to.
func (b *Backend) noteUptime(ctx context.Context, renew bool) error {
	ctx = unpaused(ctx) // An export leaves the item out.
	// CloudFormation gives each new queue a name of its own, and a restored table has a new name too.
	deployment := digest(b.settings.Table, b.settings.LaneQueue)
	var u uptime
	err := persist(ctx, func() (again bool, err error) {
		it, err := b.getItem(ctx, uptimeMarker)
		if err != nil {
			return false, err
		}
		u = uptime{Deployment: deployment}
		if len(it) > 0 {
			if err := json.Unmarshal(it.bytes(attrValue), &u); err != nil {
				return false, err
			}
		}
		now := fromMillis(b.now())
		if u.Deployment != deployment {
			u.Outages = append(u.Outages[max(0, len(u.Outages)+1-keptRedeployments):], backend.Outage{From: u.At, To: now})
		} else if !renew {
			return false, nil
		}
		u.Deployment, u.At = deployment, now
		err = b.putUptime(ctx, u, it.version())
		return errors.Is(err, backend.ErrConflict), err
	})
	if err != nil {
		return fmt.Errorf("note the deployment's uptime: %w", err)
	}
	b.redeployments.Store(&u.Outages)
	return nil
}

func (b *Backend) putUptime(ctx context.Context, u uptime, expect backend.Version) error {
	value, _ := json.Marshal(u) // No field can fail.
	next := uptimeMarker.key()
	next.setNumber(attrVersion, int64(backend.NewVersion()))
	next.setBytes(attrValue, value)
	return b.apply(ctx, change{op: backend.Put, address: uptimeMarker, expect: expect, item: next})
}
