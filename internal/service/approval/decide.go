package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
)

const (
	// runTimeout bounds a change. One that has not ended by twice that time never will.
	runTimeout    = 30 * time.Second
	maxNoteChars  = 500
	maxErrorChars = 2000
)

// Answer is a person's word on a request.
type Answer struct {
	Note string `json:"note,omitzero" doc:"Shown to the agent, and kept in the audit log."`
	// Elicited is set if the person gave it in the agent's own client. It is the call that they were shown.
	Elicited *Call `json:"-" hidden:"true"`
}

// Outcome is how a change ended: with a result, or refused.
type Outcome struct {
	Result  json.RawMessage
	Refusal error
}

// Runner makes a change as the caller who asked for it. An error means that it is not known whether it was made.
type Runner func(ctx context.Context, caller auth.Caller, call Call) (Outcome, error)

// Approve records consent, and makes the change. If that is cut short, approving again completes it.
func (s Service) Approve(ctx context.Context, caller auth.Caller, id string, answer Answer, run Runner) (Request, error) {
	r, err := s.decide(ctx, caller, id, answer, Approved)
	if err != nil || r.Status != Approved {
		return r.Request, err
	}
	outcome, failure := r.run(ctx, caller, run)
	switch r.BusyUntil = (time.Time{}); {
	case failure != nil:
	case outcome.Refusal != nil:
		r.Status, r.Error = Failed, wording.Truncate(outcome.Refusal.Error(), maxErrorChars)
	case len(outcome.Result) > kv.InlineBytes:
		r.Status = Done
	default:
		r.Status, r.Result = Done, outcome.Result
	}
	if err := caller.Store.Commit(ctx, backend.Commit{Writes: append(r.dropTokens(), r.write())}); err != nil {
		failure = errors.Join(failure, fmt.Errorf("store the outcome: %w", err))
	}
	return r.Request, failure
}

func (r stored) run(ctx context.Context, approver auth.Caller, run Runner) (Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	arguments, err := r.Payload.Load(ctx, approver.Store)
	if err != nil {
		return Outcome{}, err
	}
	call, err := r.withTokens(ctx, approver.Store, Call{r.Tool, arguments, r.Target})
	if err != nil {
		return Outcome{}, err
	}
	asker := auth.Caller{Scope: approver.Scope, Store: approver.Store, Owner: r.Owner, Operator: r.Operator, TokenID: r.TokenID, Origin: r.Origin}
	asker.Origin.Approval = r.Decision
	return run(ctx, asker, call)
}

// Deny ends a request with no change.
func (s Service) Deny(ctx context.Context, caller auth.Caller, id string, answer Answer) (Request, error) {
	r, err := s.decide(ctx, caller, id, answer, Denied)
	return r.Request, err
}

// decide gives a request the status Approved or Denied. The same decision made twice changes nothing.
func (s Service) decide(ctx context.Context, caller auth.Caller, id string, answer Answer, verdict string) (r stored, err error) {
	if utf8.RuneCountInString(answer.Note) > maxNoteChars {
		return r, apperr.Field("/note", "the note is over %d characters; shorten it", maxNoteChars)
	}
	err = kv.Retry(ctx, func() (err error) {
		if r, err = s.find(ctx, caller, id); err != nil {
			return err
		}
		if err := r.admit(caller, answer, verdict); err != nil {
			return err
		}
		now := s.now()
		switch {
		case r.Status == Pending:
			r.Status, r.DecidedAt = verdict, now
			r.Decision = &audit.Approval{ID: r.ID, By: caller.Owner, Method: "request", Note: answer.Note}
			if answer.Elicited != nil {
				r.Decision.Method = "elicitation"
			}
		case r.Status == Expired:
			return apperr.New(apperr.Conflict, "the request expired at %s; have the agent ask again", r.ExpiresAt.Format(time.RFC3339))
		case (r.Status == Denied) != (verdict == Denied):
			return apperr.New(apperr.Conflict, "%s has decided otherwise, and the request is %s", wording.Quote(r.Decision.By), r.Status)
		case r.Status != Approved:
			return nil
		case now.Before(r.BusyUntil):
			return apperr.New(apperr.Conflict, "the request is approved, and its change is being made; if it is not done by %s, approve it again", r.BusyUntil.Format(time.RFC3339))
		}
		r.BusyUntil = now.Add(2 * runTimeout)
		return caller.Commit(ctx, backend.Commit{Writes: append(r.dropTokens(), r.write())}, s.act(verdict, r))
	})
	return r, err
}

func (r stored) admit(caller auth.Caller, answer Answer, verdict string) error {
	switch {
	case answer.Elicited != nil:
		if answer.Elicited.digest(caller) != r.Digest {
			return apperr.New(apperr.Conflict, "the person was asked about another call; make this one afresh")
		}
	case verdict == Denied:
	case r.Operator && !caller.Operator:
		return apperr.New(apperr.Forbidden, "an operator asked for this change, so only an operator can approve it")
	case r.TokenID != "" && r.TokenID == caller.TokenID:
		return apperr.New(apperr.Forbidden, "the token that asked for a change cannot approve it; sign in, or use the operator's token or another of this owner's")
	}
	return nil
}
