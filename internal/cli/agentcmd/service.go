package agentcmd

import (
	"context"
	"slices"

	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/cli/kit"
)

// addressOf returns the address of this command's service. It starts a local one if none runs.
func addressOf(ctx context.Context, a *kit.App) (kit.Address, error) {
	t, err := a.Choose()
	if err != nil {
		return kit.Address{}, err
	}
	at := kit.Address{URL: t.URL, Scope: a.ActingScope()}
	switch {
	case t.URL != "":
		// A sign-in can name the scope. Any error comes up again when the caller connects.
		c, _, _ := a.Reach(*t)
		at.Scope = c.Scope
	case kit.IsDatabase(t.Data):
		at.Data = t.Data
	default:
		if err := a.StartBackground(ctx, t.Data); err != nil {
			return at, err
		}
		found, err := home.Find(t.Data)
		if err != nil {
			return at, err
		}
		at.Data = found.Data
	}
	return at, nil
}

// service is a Rouse service that a conversation has used. After a sign-in or a change of settings, a conversation can sleep on several.
type service struct {
	kit.Address
	// Asleep says that the conversation may have a trigger or a wake there, and so needs a courier for it.
	Asleep bool `json:"asleep,omitzero"`
}

// service returns the conversation's entry for an address, and adds it if there is none.
func (c *conversation) service(at kit.Address) *service {
	if !c.hasUsed(at) {
		c.Services = append(c.Services, service{Address: at})
	}
	return &c.Services[c.indexOf(at)]
}

func (c *conversation) indexOf(at kit.Address) int {
	return slices.IndexFunc(c.Services, func(s service) bool { return s.Address == at })
}

func (c *conversation) hasUsed(at kit.Address) bool { return c.indexOf(at) >= 0 }

func (c *conversation) isAsleep() bool {
	return slices.ContainsFunc(c.Services, func(s service) bool { return s.Asleep })
}
