package triggers

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/trigger"
)

// Planned is a plan that Create would accept.
type Planned struct {
	Sentence      string           `json:"sentence" doc:"The condition in plain words, defaults included."`
	Definition    *plan.Definition `json:"definition"`
	ConnectionIDs []string         `json:"connectionIds"`
	Warnings      []plan.Problem   `json:"warnings"`
	Contract      *plan.Contract   `json:"contract,omitzero" doc:"That of the derived event."`

	// upstreams has a clause for each subscription that the trigger needs.
	upstreams []plan.Clause
	relative  plan.Relative
	token     endpoint.Token
	// hasID and askedVersion tell what the author wrote from the defaults.
	hasID        bool
	askedVersion string
}

// Relative returns the times that the plan counts from the creation.
func (p Planned) Relative() plan.Relative { return p.relative }

// keeping returns p with a copy of its definition, in which relative times that c has too stay where they are in old.
func (p Planned) keeping(c current, old *plan.Definition) Planned {
	p.Definition = p.relative.Keep(p.Definition, old, c.Relative)
	p.Sentence = p.Definition.Sentence()
	return p
}

// Plan checks a plan or a definition, and stores nothing.
func (s Service) Plan(ctx context.Context, caller auth.Caller, text []byte) (Planned, error) {
	p, err := s.parse(ctx, caller, text, explain.LookAt(caller.Store, explain.Search))
	if err != nil {
		return p, err
	}
	if _, err := s.declare(ctx, caller.Store, p, 0); err != nil {
		return p, err
	}
	namesake, err := load(ctx, caller.Store, p.Definition.TriggerID)
	p.Warnings = append(p.Warnings, namesake.reuseWarnings()...)
	return p, err
}

// parse is Plan without the search for a cycle, which needs the trigger's final ID.
func (s Service) parse(ctx context.Context, caller auth.Caller, text []byte, look explain.Look) (Planned, error) {
	doc, err := plan.Read(text)
	if err != nil {
		return Planned{}, err
	}
	asJSON := doc.JSON()
	withoutToken, token, err := endpoint.TakeToken(asJSON)
	if err == nil && token != "" {
		doc, err = plan.Read(withoutToken)
	}
	if err != nil {
		return Planned{}, err
	}
	written := gjson.GetManyBytes(asJSON, "since", "triggerId", "version")
	now := s.Clock.Now()
	offers, err := s.Sources.Offers(ctx, caller)
	if err != nil {
		return Planned{}, err
	}
	logStart, err := s.startOfPlan(ctx, caller.Store, written[0].Str, now)
	if err != nil {
		return Planned{}, err
	}
	env := plan.Environment{Now: now, LogStart: logStart, SemanticEvaluator: s.HasEvaluator, Sources: []plan.Source{}}
	for _, offer := range offers {
		env.Sources = append(env.Sources, offer.Planning())
	}
	var outage error
	contracts, readContracts := map[string][]plan.Contract{}, trigger.ContractReader(ctx, caller.Store)
	env.Contracts = func(name string) []plan.Contract {
		if _, read := contracts[name]; !read && outage == nil {
			contracts[name], outage = readContracts(name)
		}
		return contracts[name]
	}
	result, err := doc.Parse(env)
	if err = cmp.Or(outage, err); err != nil {
		return Planned{}, err
	}
	def := result.Definition
	if err := endpoint.CheckCallback(ctx, caller, s.Grants, def); err != nil {
		return Planned{}, err
	}
	upstreams, err := wantedUpstreams(def, offers)
	if err != nil {
		return Planned{}, err
	}
	p := Planned{
		Sentence: def.Sentence(), Definition: def, ConnectionIDs: result.ConnectionIDs, Warnings: result.Warnings, Contract: result.Contract,
		upstreams: upstreams, relative: result.Relative, token: token, hasID: written[1].Exists(), askedVersion: written[2].Str,
	}
	disagreements, err := explain.Warnings(ctx, look, result)
	if err != nil {
		return p, err
	}
	warnings, err := s.runtimeWarnings(ctx, caller, def.Target)
	p.Warnings = append(append(p.Warnings, disagreements...), warnings...)
	return p, err
}

// declare returns the writes that make a plan a producer of its derived event, if it has one.
func (s Service) declare(ctx context.Context, store backend.Store, p Planned, incarnation uint64) ([]backend.Write, error) {
	if p.Contract == nil {
		return nil, nil
	}
	return trigger.Declaration{
		Producer:   trigger.Producer{TriggerID: p.Definition.TriggerID, Incarnation: incarnation, Version: p.Definition.Version},
		Definition: p.Definition, Contract: *p.Contract, Now: kv.Instant(s.Clock.Now().UnixMilli()),
		IsLive: func(other trigger.Producer) (bool, error) {
			c, err := load(ctx, store, other.TriggerID)
			return c.Incarnation == other.Incarnation && c.Version == other.Version && !c.status().Ended(), err
		},
	}.Writes(ctx, store)
}
