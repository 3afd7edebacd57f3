// Package accesslog turns the HTTP API's log of refused webhook deliveries into gaps of their sources.
// It is the only trace of a request that the gateway or Lambda turned down before Rouse saw it.
package accesslog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/state/source"
)

// NoteGaps takes a batch from the stack's subscription filter, which has chosen the lines.
func NoteGaps(ctx context.Context, b backend.Backend, batch events.CloudwatchLogsRawData) error {
	lines, err := batch.Parse()
	if err != nil {
		return fmt.Errorf("read the access log: %w", err)
	}
	byScope := map[string]map[refusal]bool{}
	for _, line := range lines.LogEvents {
		scope, rest, _ := strings.Cut(strings.TrimPrefix(gjson.Get(line.Message, "path").Str, "/hooks/"), "/")
		r := refusal{path.Base(rest), time.UnixMilli(line.Timestamp).Truncate(source.MissedSpan)} // A route's segment may come before the ID.
		if !source.IsHookAddress(scope, r.hookID) {
			continue
		}
		if byScope[scope] == nil {
			byScope[scope] = map[refusal]bool{}
		}
		byScope[scope][r] = true
	}
	var failures []error
	for scope, refusals := range byScope {
		failures = append(failures, noteGaps(ctx, b.Scope(scope), refusals))
	}
	return errors.Join(failures...)
}

type refusal struct {
	hookID string
	at     time.Time
}

// noteGaps leaves out the made-up addresses of a flood, each of which would cost a job and a read of the scope's hooks.
func noteGaps(ctx context.Context, store backend.Store, refusals map[refusal]bool) error {
	const many = 10
	if len(refusals) > many {
		if hooks, err := source.HookIDs(ctx, store); err == nil { // The gaps must be noted even if the table is down.
			maps.DeleteFunc(refusals, func(r refusal, _ bool) bool { return !hooks[r.hookID] })
		}
	}
	var failures []error
	for r := range refusals {
		failures = append(failures, source.NoteMissed(ctx, store, r.hookID, r.at))
	}
	return errors.Join(failures...)
}
