package approval

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
)

const (
	// openCollection has a record for each owner, which lists the requests that may still be pending.
	openCollection = "approvals-open"
	// MaxPending keeps an agent in a loop from burying a person's list.
	MaxPending = 50

	maxSummaryChars = 8000
	maxAuditedChars = 300
)

var isID = regexp.MustCompile(`^approval_[0-9a-f]{20}$`).MatchString

// digest is equal for calls that would do the same.
func (c Call) digest(caller auth.Caller) string {
	arguments := value.AppendCanonical(nil, string(c.Arguments))
	return kv.Digest(caller.Owner, caller.TokenID, strconv.FormatBool(caller.Operator), c.Tool, string(arguments), string(kv.Marshal(c.Target)))
}

// triggerID returns the trigger that the call's arguments name, if any.
func (c Call) triggerID() string {
	return wording.Truncate(cmp.Or(gjson.GetBytes(c.Arguments, "triggerId").Str, gjson.GetBytes(c.Arguments, "plan.triggerId").Str), maxAuditedChars)
}

// Ask stores a request for a call. If the caller has one pending for the same call, it returns that.
func (s Service) Ask(ctx context.Context, caller auth.Caller, call Call, summary string) (request Request, err error) {
	digest := call.digest(caller)
	call, tokens, err := call.withoutTokens()
	if err != nil {
		return request, err
	}
	openKey := backend.Key{Collection: openCollection, ID: kv.Digest(caller.Owner)}
	err = kv.Retry(ctx, func() error {
		listed, version, err := kv.Get[[]string](ctx, caller.Store, openKey)
		if err != nil {
			return err
		}
		pending, err := s.pendingAmong(ctx, caller.Store, listed)
		if err != nil {
			return err
		}
		var open []string
		for _, r := range pending {
			open = append(open, r.ID)
			if r.Digest == digest {
				request = r.Request
				return nil
			}
		}
		if len(open) >= MaxPending {
			return apperr.New(apperr.Conflict, "%d of your changes are waiting for approval already; have a person decide on some first", len(open))
		}
		r, err := s.draft(ctx, caller, call, summary)
		if err != nil {
			return err
		}
		r.Digest, r.HasTokens = digest, len(tokens) > 0
		request = r.Request
		list := kv.Put(openKey, append(open, r.ID), version)
		list.Expires = r.RequestedAt.Add(kept)
		return caller.Commit(ctx, backend.Commit{Writes: append(r.storeTokens(tokens), r.write(), list)}, s.act("requested", r))
	})
	return request, err
}

func (s Service) pendingAmong(ctx context.Context, store backend.Store, ids []string) (pending []stored, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	keys := make([]backend.Key, len(ids))
	for i, id := range ids {
		keys[i] = key(id)
	}
	records, err := store.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("read requests for approval: %w", err)
	}
	for _, from := range records {
		r, err := s.decode(from)
		if err != nil {
			return nil, err
		}
		if r.Status == Pending {
			pending = append(pending, r)
		}
	}
	return pending, nil
}

func (s Service) draft(ctx context.Context, caller auth.Caller, call Call, summary string) (r stored, err error) {
	if start := wording.Truncate(summary, maxSummaryChars); start != summary {
		summary = start + "… (this is cut short; the request's arguments have the rest)"
	}
	now := s.now()
	r = stored{
		Request: Request{
			ID:     fmt.Sprintf("approval_%012x%.8s", now.UnixMilli(), kv.Digest(rand.Text())),
			Status: Pending, Owner: caller.Owner, Agent: caller.Origin.Agent, Tool: call.Tool, TriggerID: call.triggerID(), Summary: summary,
			RequestedAt: now, ExpiresAt: now.Add(Patience),
		},
		Target: call.Target, Operator: caller.Operator, TokenID: caller.TokenID, Origin: caller.Origin,
	}
	r.Payload, err = kv.Spill(ctx, caller.Store, collection+"/"+r.ID, call.Arguments, kv.InlineBytes, now.Add(kept))
	return r, err
}

func (s Service) act(what string, r stored) audit.Act {
	act := audit.Act{At: s.now(), Action: "approval." + what, Subject: r.ID, Owner: r.Owner, Details: audit.Details{"tool": r.Tool}}
	// The request is kept for a week, and the entry for good. Its first line also names a trigger whose ID was generated.
	change, _, _ := strings.Cut(r.Summary, "\n")
	act.Details["change"] = wording.Truncate(change, maxAuditedChars)
	if r.TriggerID != "" {
		act.Details["triggerId"] = r.TriggerID
	}
	if r.Decision != nil {
		act.Details["method"], act.Details["note"] = r.Decision.Method, r.Decision.Note
	}
	return act
}
