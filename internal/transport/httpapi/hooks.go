package httpapi

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/stage/receiver"
	"github.com/rouse/rouse/internal/state/eventjson"
	"github.com/rouse/rouse/internal/state/source"
)

// hookReceipt answers a sender that demands no answer of its own.
type hookReceipt struct {
	eventjson.Receipt
	Unread []string `json:"unread,omitzero" doc:"What could not be read. The delivery is stored all the same."`
}

// addHooks adds the route of webhook sources. It does without huma's binding, since each sender has
// its own idea of an answer, and reads the body itself, so that one which is too large is a source's refusal too.
func (a *api) addHooks(intake receiver.Receiver) {
	const pattern = "POST /hooks/{scope}/{id}"
	a.describeHooks(pattern)
	hooks := receiver.NewHooks(intake, egress.NewClient(a.Egress), a.Logger)
	take := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, c := r.Context(), callFrom(r.Context())
		body := &meteredBody{Reader: r.Body, all: &a.inFlight}
		defer body.release()
		d := receiver.Delivery{Scope: r.PathValue("scope"), HookID: r.PathValue("id"), Header: r.Header, URL: a.origin(c) + r.URL.RequestURI()}
		d.Body, c.err = body.readAll(r.ContentLength)
		if c.err != nil {
			hooks.NoteRefused(ctx, d, c.err)
			return
		}
		taken, err := hooks.Take(ctx, d, body.inflate)
		switch {
		case errors.Is(err, source.ErrNoPassword):
			Refuse(w, http.StatusUnauthorized, err.Error())
			w.Header().Set("WWW-Authenticate", `Basic realm="rouse"`) // Nothing is sent until the handler returns.
		case err != nil:
			c.err = err
		default:
			answerSender(w, taken)
		}
	})
	refuse := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refusal := apperr.New(apperr.Invalid, "a source's URL does not take %s; have the sender use POST", r.Method)
		hooks.NoteRefused(r.Context(), receiver.Delivery{Scope: r.PathValue("scope"), HookID: r.PathValue("id")}, refusal)
		Refuse(w, http.StatusMethodNotAllowed, refusal.Error())
		w.Header().Set("Allow", http.MethodPost)
	})
	// The longer path is a deployment's. Its added segment only picks the gateway's throttle.
	for _, path := range []string{routePath(pattern), "/hooks/{scope}/{route}/{id}"} {
		a.mount(route{pattern: "POST " + path, public: true}, take)
		// Twilio's and Grafana's settings offer these methods, so their use is a mistake that a source should show.
		a.mount(route{pattern: "GET " + path, public: true}, refuse)
		a.mount(route{pattern: "PUT " + path, public: true}, refuse)
	}
}

func answerSender(w http.ResponseWriter, taken source.Taken) {
	reply := taken.Reply
	if reply == nil {
		receipt := hookReceipt{eventjson.Receipt{Accepted: len(taken.Events)}, taken.Unread}
		reply = &source.Reply{ContentType: jsonType, Body: string(kv.Marshal(receipt)) + "\n"}
	}
	w.Header().Set("Content-Type", reply.ContentType)
	w.WriteHeader(taken.Status)
	_, _ = w.Write([]byte(reply.Body))
}

func (a *api) describeHooks(pattern string) {
	receipt := &huma.MediaType{Schema: schemaOf[hookReceipt](a)}
	responses := a.problemResponses()
	responses["202"] = &huma.Response{Description: "Stored, for the kinds github and standard-webhooks.", Content: map[string]*huma.MediaType{jsonType: receipt}}
	responses["200"] = &huma.Response{
		Description: "Stored, for any other kind. Slack is answered in text, and Twilio in TwiML.",
		Content:     map[string]*huma.MediaType{jsonType: receipt, textType: {}, "text/xml": {}},
	}
	inPath := func(name string) *huma.Param {
		return &huma.Param{Name: name, In: "path", Required: true, Schema: text("")}
	}
	a.huma.OpenAPI().AddOperation(&huma.Operation{
		OperationID: "postHook", Method: http.MethodPost, Path: routePath(pattern), Summary: "Take a source's signed delivery",
		Parameters: []*huma.Param{inPath("scope"), inPath("id")}, Responses: responses,
		Metadata: map[string]any{"route": route{pattern: pattern, public: true, body: &huma.Schema{Description: "The sender's payload."}}},
	})
}
