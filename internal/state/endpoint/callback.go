package endpoint

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
)

// CallbackKind is the kind of a target whose ID is given as a callback token: a secret with
// which a sleeping workflow is resumed, once. The trigger keeps only the token's digest.
const CallbackKind = "callback-token"

const (
	// maxTokenBytes is the limit of Step Functions. That of Lambda is half as much.
	maxTokenBytes = 2048
	// tokenLifetime outlasts the year for which either lets a workflow run.
	tokenLifetime = 367 * 24 * time.Hour
)

var sealedID = regexp.MustCompile(`^sealed_[0-9a-f]{32}$`)

// Token is a callback token.
type Token string

// TokenOf returns the token that a target of this kind and ID holds. It is empty for another kind, or for a token's digest.
func TokenOf(kind, id string) Token {
	if kind != CallbackKind || sealedID.MatchString(id) {
		return ""
	}
	return Token(id)
}

// Digest is shown in the token's place.
func (t Token) Digest() string { return "sealed_" + kv.Digest(string(t)) }

func tokenKey(owner, id string) backend.Key {
	return backend.Key{Collection: "callback-token", ID: kv.Digest(owner, id)}
}

// TakeToken returns a plan with a digest in place of its token, so that nothing that is made from the plan can show that.
// Such a plan by default fires once. The token is empty if the plan has none, or has only the digest, as it does when it is read back.
func TakeToken(planJSON []byte) (rest []byte, _ Token, err error) {
	target := gjson.GetBytes(planJSON, "target")
	token := TokenOf(target.Get("kind").Str, target.Get("id").Str)
	switch {
	case token == "":
		return planJSON, "", nil
	case len(token) > maxTokenBytes:
		return nil, "", apperr.Field("/target/id", "id has %d bytes, and a callback token has at most %d; give the token alone", len(token), maxTokenBytes)
	}
	rest, err = sjson.SetBytes(planJSON, "target.id", token.Digest())
	has := func(field string) bool { return gjson.GetBytes(planJSON, "lifecycle."+field).Exists() }
	if err == nil && !has("oneShot") && !has("maxFirings") && !has("completeOnGoal") {
		rest, err = sjson.SetBytes(rest, "lifecycle.oneShot", true)
	}
	// A workflow that is not told of the expiry would sleep on.
	if err == nil && (has("expiresAt") || has("leaseUntil")) && !has("wakeOnExpiry") {
		rest, err = sjson.SetBytes(rest, "lifecycle.wakeOnExpiry", true)
	}
	return rest, token, err
}

// CheckCallback refuses a trigger that could never resume its workflow, which then fails at once and does not sleep for ever.
func CheckCallback(ctx context.Context, caller auth.Caller, grants []Grant, def *plan.Definition) error {
	grants = slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool { return !g.TakesToken || !g.OpenTo(caller.Scope) })
	if def.Target == nil || def.Target.Kind != CallbackKind && len(grants) == 0 {
		return nil
	}
	address, err := Lookup(ctx, caller.Store, def.Target.Runtime)
	if err != nil {
		return err
	}
	if !address.Exists() {
		address = Address{Endpoint: Endpoint{Grant: def.Target.Runtime}, Shared: true}
	}
	takesToken := slices.ContainsFunc(grants, func(g Grant) bool { return g.Name == address.Grant })
	runtime := wording.Quote(def.Target.Runtime)
	switch {
	case def.Target.Kind != CallbackKind && takesToken:
		return apperr.Field("/target/kind", "the runtime %s resumes a workflow; set kind to %q, and id to the task token or callback ID", runtime, CallbackKind)
	case def.Target.Kind != CallbackKind:
		return nil
	case !takesToken || !address.Takes(caller.Owner):
		return apperr.Field("/target/runtime", "the runtime %s cannot take your callback token; name a state machine or durable function that is granted to this scope", runtime)
	case def.Target.IDFrom != "":
		return apperr.Field("/target/idFrom", "a callback token cannot come from events, which others can read; give it as id")
	case !def.Lifecycle.FiresOnce():
		return apperr.Field("/lifecycle", "a callback token works once; set oneShot to true")
	default:
		return nil
	}
}

// Writes stores the token, if there is one, for an owner's wakes. A runtime with no address gets the grant of the same name.
func (t Token) Writes(ctx context.Context, store backend.Store, owner string, target *plan.Target, now time.Time) ([]backend.Write, error) {
	if t == "" {
		return nil, nil
	}
	write := kv.Put(tokenKey(owner, t.Digest()), t, backend.Any)
	write.Secret, write.Expires = true, now.Add(tokenLifetime)
	return []backend.Write{write}, provide(ctx, store, target.Runtime, Endpoint{Grant: target.Runtime}, now)
}

// LoadToken returns the token that a target's ID stands for, or nothing if the owner has given none.
func LoadToken(ctx context.Context, store backend.Store, owner string, target plan.Target) (string, error) {
	if target.Kind != CallbackKind {
		return "", nil
	}
	token, _, err := kv.Get[string](ctx, store, tokenKey(owner, target.ID))
	if err != nil {
		return "", fmt.Errorf("read callback token: %w", err)
	}
	return token, nil
}
