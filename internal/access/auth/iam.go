package auth

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rouse/rouse/internal/platform/apperr"
)

// IAMCaller says as whom an IAM role or user acts. IAM's own permission is not
// enough to get in, since many roles may invoke every API of their account.
type IAMCaller struct {
	// ARN is that of a role or a user.
	ARN   string `json:"arn"`
	Scope string `json:"scope"`
	// Owner is by default "iam:" and the name of the role or user.
	Owner    string `json:"owner"`
	Only     Use    `json:"only"`
	Operator bool   `json:"operator"`
}

// Check refuses an entry that could admit no one.
func (c IAMCaller) Check() error {
	if principal(c.ARN) == "" {
		return fmt.Errorf("%.200q is not the ARN of a role or a user", c.ARN)
	}
	if c.Operator && (c.Scope != "" || c.Only != "") {
		return fmt.Errorf("%s is an operator, who has every scope and use; leave out scope and only", c.ARN)
	}
	return TokenRequest{Scope: c.scope(), Owner: c.owner(), Only: c.Only}.check()
}

func (c IAMCaller) scope() string {
	if c.Operator {
		return DefaultScope
	}
	return c.Scope
}

func (c IAMCaller) owner() string {
	if c.Owner != "" {
		return c.Owner
	}
	return "iam:" + path.Base(principal(c.ARN))
}

// principal returns the same text for a role and for each session of it, or nothing for any ARN but those and a user's.
// It leaves out the path, which a session's ARN lacks. Names are unique in an account without it.
func principal(arn string) string {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) != 6 {
		return ""
	}
	account, resource := parts[1]+":"+parts[4], strings.Split(parts[5], "/")
	switch kind := parts[2] + ":" + resource[0]; {
	case kind == "sts:assumed-role" && len(resource) == 3:
		return account + ":role/" + resource[1]
	case (kind == "iam:role" || kind == "iam:user") && len(resource) > 1:
		return account + ":" + resource[0] + "/" + resource[len(resource)-1]
	default:
		return ""
	}
}

// Signer is a principal whose signature on a request AWS has verified.
type Signer struct {
	ARN string
	// Admitted lists all who may call the deployment in that way.
	Admitted []IAMCaller
}

type signerKey struct{}

// WithSigner marks a request as signed. Only the adapter to which AWS says so may call it.
func WithSigner(ctx context.Context, s Signer) context.Context {
	return context.WithValue(ctx, signerKey{}, s)
}

// SignerOf returns what WithSigner was given.
func SignerOf(ctx context.Context) (_ Signer, signed bool) {
	s, signed := ctx.Value(signerKey{}).(Signer)
	return s, signed
}

// AuthenticateSigner returns the caller that a principal is in the wanted scope or, if that is empty, by its first entry.
// Whoever calls it must ask Caller.MayDo.
func (s *Service) AuthenticateSigner(ctx context.Context, signer Signer, wanted string) (Caller, error) {
	who := principal(signer.ARN)
	entries := slices.DeleteFunc(slices.Clone(signer.Admitted), func(c IAMCaller) bool {
		return who == "" || principal(c.ARN) != who || wanted != "" && !c.Operator && c.Scope != wanted
	})
	if len(entries) == 0 {
		return Caller{}, apperr.New(apperr.Forbidden, "%s is not admitted here; have its role or user added to the deployment's iamCallers, for this scope", signer.ARN)
	}
	// A role that may use the whole scope is not held back by another entry that is limited.
	entry := entries[0]
	for _, other := range entries {
		if entry.Only != "" && other.Only == "" && other.scope() == entry.Scope {
			entry = other
		}
	}
	if entry.Operator {
		return s.ActIn(ctx, s.operator(entry.owner()), wanted)
	}
	caller, err := s.Vouch(ctx, entry.Scope, entry.owner())
	// Nor is an operator held back by an entry for one scope, whichever was granted first.
	if i := slices.IndexFunc(entries, func(c IAMCaller) bool { return c.Operator }); i >= 0 && err == nil {
		return s.ActIn(ctx, s.operator(entries[i].owner()), entry.Scope)
	}
	caller.Only = entry.Only
	return caller, err
}
