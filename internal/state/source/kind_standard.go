package source

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/state/eventjson"
	"github.com/rouse/rouse/internal/state/lane"
)

// StandardWebhooks is the kind of any sender that follows standardwebhooks.com, or sends through Svix.
const StandardWebhooks = "standard-webhooks"

func init() {
	register(webhookKind(StandardWebhooks, "Standard Webhooks", sender{
		complete: checkStandardSecret, verify: verifyStandard, events: standardEvents, status: http.StatusAccepted,
	}))
}

const (
	standardID        = standardwebhooks.HeaderWebhookID
	standardTimestamp = standardwebhooks.HeaderWebhookTimestamp
	standardSignature = standardwebhooks.HeaderWebhookSignature
)

func checkStandardSecret(s *Settings) error {
	if _, err := standardwebhooks.NewWebhook(s.Secret); s.Secret != "" && err != nil {
		return apperr.Field("/secret", `secret must be "whsec_" and then a key in base64, as the sender shows it`)
	}
	return nil
}

func verifyStandard(r *request) error { return VerifyStandard(r.Delivery, r.secrets, r.Now) }

// standardHeaders returns the three headers of a signature under their standard names. Svix has its own for them.
func standardHeaders(given http.Header) http.Header {
	prefix, header := "webhook-", http.Header{}
	if given.Get(standardSignature) == "" && given.Get("svix-signature") != "" {
		prefix = "svix-"
	}
	for _, name := range []string{"id", "timestamp", "signature"} {
		header.Set("webhook-"+name, given.Get(prefix+name))
	}
	return header
}

// VerifyStandard checks a Standard Webhooks signature, which MCP servers use too.
func VerifyStandard(d Delivery, secrets []string, now time.Time) error {
	header := standardHeaders(d.Header)
	for _, name := range []string{standardID, standardTimestamp, standardSignature} {
		if header.Get(name) == "" {
			return missingHeader(name)
		}
	}
	isSigner := func(secret string) bool {
		verifier, err := standardwebhooks.NewWebhook(secret)
		return err == nil && verifier.VerifyIgnoringTimestamp(d.Body, header) == nil // The library would read the host's clock.
	}
	if !slices.ContainsFunc(secrets, isSigner) {
		return badSignature(standardSignature)
	}
	return checkAge(standardTimestamp, header.Get(standardTimestamp), now, usualWindow)
}

// standardEvents reads events in a form that can be posted, and otherwise a payload of the sender's own.
func standardEvents(r *request) []lane.Event {
	id := fitID(standardHeaders(r.Header).Get(standardID))
	events, err := postedEvents(r)
	if err != nil {
		r.unread.addf("the body cannot be read as posted events (%s), so it is one event", wording.Truncate(err.Error(), maxCauseLength))
	}
	if events == nil {
		events = []lane.Event{standardPayload(r)}
	}
	for i, e := range events {
		if e.Source != "" {
			eventjson.SetAttribute(&events[i], "source", strings.TrimPrefix(e.Source, plan.CloudEventsPrefix))
		}
		switch {
		case e.ID != "" && e.Source == "":
			// A CloudEvent's ID is not kept: it is unique only within a source, which the hook's replaces.
		case len(events) == 1:
			events[i].ID = id
		default:
			events[i].ID = fmt.Sprintf("%s:%04d", id, i) // Padded, so that IDs ascend in the batch's order.
		}
	}
	return events
}

// postedEvents returns nil for a payload that is not meant as such, though it may well have a field called name.
func postedEvents(r *request) ([]lane.Event, error) {
	if eventjson.IsBinaryCloudEvent(r.Header) {
		return eventjson.ParseRequest(r.Header, r.Body)
	}
	first := gjson.ParseBytes(r.json())
	if first.IsArray() {
		first = first.Get("0")
	}
	has := func(field string) bool { return first.Get(field).Exists() }
	isNative := has("name") && !has("type") && (has("data") || has("eventId") || !slices.ContainsFunc(first.Get("@keys").Array(), isForeignField))
	if !isNative && !has("specversion") && !has("detail-type") {
		return nil, nil
	}
	return eventjson.ParseBody(r.json())
}

func isForeignField(name gjson.Result) bool {
	return !slices.Contains([]string{"name", "timestamp", "traceId", "receivedAt", "serverId", "attributes"}, name.Str)
}

// typeFields are where senders say what has happened, the standard's own first.
var typeFields = []string{"type", "event_type", "eventType", "event", "object_kind", "event_name"}

func standardPayload(r *request) lane.Event {
	name := r.text(typeFields...)
	if name == "" {
		r.unread.addf("the payload has no type, so the event has the source's name")
	}
	e := lane.Event{Name: r.unread.name(cmp.Or(name, r.source)), Data: r.json(), Time: r.time("timestamp")}
	data := gjson.GetBytes(e.Data, "data")
	if r.text("type") == "" || data.Type != gjson.JSON {
		return e
	}
	// Only in such an envelope is created_at the event's time. Elsewhere it is that of the thing which has changed.
	if e.Time == nil {
		e.Time = r.time("created_at")
	}
	e.Data = []byte(data.Raw)
	switch others := without(r.json(), "data", "type", "timestamp"); {
	case len(others) > eventjson.MaxAttributeBytes/2:
		r.unread.addf("the fields beside data are too large to keep as attributes")
	case len(gjson.GetBytes(others, "@keys").Array()) > 0:
		e.Attributes = others
	}
	return e
}
