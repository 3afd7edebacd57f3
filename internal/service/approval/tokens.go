package approval

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/endpoint"
)

// tokens are a call's callback tokens, by the path of their target in its arguments. Whoever
// reads one can resume its workflow, so a request keeps them as a secret, and shows only digests.
type tokens map[string]endpoint.Token

// callersTarget is the path that stands for Call.Target.
const callersTarget = ""

func tokensKey(id string) backend.Key { return backend.Key{Collection: "approval-tokens", ID: id} }

// withoutTokens returns the call with a digest in place of each token.
func (c Call) withoutTokens() (_ Call, taken tokens, err error) {
	taken = tokens{}
	if c.Target != nil {
		taken[callersTarget] = endpoint.TokenOf(c.Target.Kind, c.Target.ID)
	}
	for _, path := range []string{"target", "plan.target"} {
		target := gjson.GetBytes(c.Arguments, path)
		taken[path] = endpoint.TokenOf(target.Get("kind").Str, target.Get("id").Str)
	}
	for path, token := range taken {
		if token == "" {
			delete(taken, path)
		} else if c, err = c.withTargetID(path, token.Digest()); err != nil {
			return c, nil, err
		}
	}
	return c, taken, nil
}

// withTokens undoes withoutTokens.
func (r stored) withTokens(ctx context.Context, store backend.Store, c Call) (Call, error) {
	if !r.HasTokens {
		return c, nil
	}
	taken, _, err := kv.Get[tokens](ctx, store, tokensKey(r.ID))
	if err != nil {
		return c, fmt.Errorf("read callback tokens: %w", err)
	}
	for path, token := range taken {
		if c, err = c.withTargetID(path, string(token)); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c Call) withTargetID(path, id string) (_ Call, err error) {
	if path == callersTarget {
		c.Target = new(*c.Target)
		c.Target.ID = id
		return c, nil
	}
	c.Arguments, err = sjson.SetBytes(c.Arguments, path+".id", id)
	return c, err
}

// storeTokens returns the write that keeps a request's tokens for as long as the request.
func (r stored) storeTokens(taken tokens) []backend.Write {
	if !r.HasTokens {
		return nil
	}
	w := kv.Put(tokensKey(r.ID), taken, backend.Absent)
	w.Secret, w.Expires = true, r.RequestedAt.Add(kept)
	return []backend.Write{w}
}

// dropTokens returns the write that removes the tokens of a request that has been decided, unless its change is yet to end.
func (r stored) dropTokens() []backend.Write {
	if !r.HasTokens || r.Status == Approved {
		return nil
	}
	return []backend.Write{kv.Delete(tokensKey(r.ID))}
}
