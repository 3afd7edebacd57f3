package mcpevents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/subscription"
	"github.com/rouse/rouse/internal/transport/tools"
	"github.com/rouse/rouse/provider"
)

const (
	// ToolSet is the set of the tools for subscriptions.
	ToolSet        = "events"
	maxTargetBytes = 1000
)

// object is a JSON object as it was written, so that no integer is rounded.
type object struct{ text json.RawMessage }

func (o *object) UnmarshalJSON(text []byte) error { return o.text.UnmarshalJSON(text) }

func (o object) MarshalJSON() ([]byte, error) { return o.text.MarshalJSON() }

func (object) Schema() json.RawMessage {
	return json.RawMessage(`{"type":"object","description":"Fields that the event's data must have, such as {\"triggerId\": \"gate\"}."}`)
}

type subscribeRequest struct {
	Event     string       `json:"event" doc:"trigger.fired, a derived event, or an event type that has been declared."`
	Arguments object       `json:"arguments,omitzero"`
	Target    *plan.Target `json:"target,omitzero" doc:"Who is woken. The default is you, if runtime_status shows your target."`
}

type subscribed struct {
	EventSubscription
	Warnings []plan.Problem `json:"warnings,omitzero"`
}

type listRequest struct {
	Cursor string `json:"cursor,omitzero" doc:"The nextCursor of the page before."`
}

type unsubscribeRequest struct {
	ID string `json:"id" doc:"From list_subscriptions."`
}

// Tools serves agents that do not speak MCP Events, and lets anyone see and stop their subscriptions.
func (o *Server) Tools() tools.Catalogue {
	return tools.Catalogue{
		tools.NewDescribed(tools.Spec{
			Name: "subscribe_events", Title: "Subscribe to an event", Set: ToolSet, Capability: tools.Mutate, Idempotent: true,
			Description: "Be woken at each occurrence of one event from now on, until unsubscribe_events. " +
				"For a condition over several events, or to be woken only once, use trigger_create.",
		}, o.describeSubscribe, o.subscribe),
		tools.New(tools.Spec{
			Name: "list_subscriptions", Title: "List subscriptions", Set: ToolSet, Capability: tools.Read,
			Description: "List your subscriptions to Rouse's events, whether they wake, post webhooks or are polled, with the expiry and last error of each.",
		}, func(ctx context.Context, caller tools.Caller, in listRequest) (kv.Page[EventSubscription], error) {
			return o.Subscriptions(ctx, caller.Caller, kv.PageRequest{Cursor: in.Cursor})
		}),
		tools.NewDescribed(tools.Spec{
			Name: "unsubscribe_events", Title: "End a subscription", Set: ToolSet, Capability: tools.Mutate, Destructive: true, Idempotent: true,
			Description: "End one of your subscriptions, of any kind, for good. Wakes that it has already made are still delivered.",
		}, func(ctx context.Context, caller tools.Caller, in unsubscribeRequest) (string, error) {
			s, err := o.Subscription(ctx, caller.Caller, in.ID)
			return fmt.Sprintf("End the %s subscription to %s with the arguments %s.", s.Mode, wording.Quote(s.Event), wording.Escape(string(s.Arguments))), err
		}, func(ctx context.Context, caller tools.Caller, in unsubscribeRequest) (EventSubscription, error) {
			return o.Unsubscribe(ctx, caller.Caller, in.ID)
		}),
	}
}

func (in subscribeRequest) target(caller tools.Caller) (*plan.Target, error) {
	target := cmp.Or(in.Target, caller.Target)
	switch {
	case target == nil:
		return nil, apperr.Field("/target", `nothing says who is to be woken; give a target such as {"runtime": "agent", "kind": "task", "id": "42"}`)
	case target.IDFrom != "":
		return nil, apperr.Field("/target/idFrom", "a subscription wakes one target; give its id, or create a trigger")
	case target.Kind == endpoint.CallbackKind:
		return nil, apperr.Field("/target/kind", "a callback token works once, and a subscription wakes at each event; create a trigger")
	case len(target.Runtime+target.Kind+target.ID) > maxTargetBytes:
		return nil, apperr.Field("/target", "target has over %d bytes; use shorter names", maxTargetBytes)
	}
	_, err := plan.Parse(subscription.Plan("sub", subscription.TriggerFired, *target), plan.Environment{})
	return target, err
}

func (o *Server) describeSubscribe(ctx context.Context, caller tools.Caller, in subscribeRequest) (string, error) {
	target, err := in.target(caller)
	if err != nil {
		return "", err
	}
	t := o.tenantOf(caller.Caller)
	if err := t.Check(ctx, principalOf(caller.Caller), in.Event, in.Arguments.text); err != nil {
		return "", t.suggest(ctx, in.Event, err)
	}
	return fmt.Sprintf("Wake %s at each event %s with the arguments %s.", wording.Quote(target.Runtime+"/"+target.Kind+"/"+target.ID),
		wording.Quote(in.Event), wording.Escape(cmp.Or(string(in.Arguments.text), "{}"))), nil
}

func (o *Server) subscribe(ctx context.Context, caller tools.Caller, in subscribeRequest) (out subscribed, err error) {
	target, err := in.target(caller)
	if err != nil {
		return out, err
	}
	if out.Warnings, err = o.config.Triggers.Aim(ctx, caller.Caller, target); err != nil {
		return out, err
	}
	t := o.tenantOf(caller.Caller)
	s, err := t.Subscribe(ctx, principalOf(caller.Caller), in.Event, in.Arguments.text, string(kv.Marshal(target)))
	out.EventSubscription = show(s)
	return out, t.suggest(ctx, in.Event, err)
}

// suggest names the events that there are, since a caller of the tool has no events/list.
func (t *tenant) suggest(ctx context.Context, event string, err error) error {
	if !errors.Is(err, provider.ErrNotFound) {
		return err
	}
	names, err := t.Names(ctx)
	if err != nil {
		return err
	}
	return apperr.Field("/event", "there is no event type %s; %s, or wait for any other event with trigger_create", wording.Quote(event), wording.Suggest(event, names))
}
