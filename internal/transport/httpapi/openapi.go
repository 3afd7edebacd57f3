package httpapi

import (
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/transport/apitypes"
)

func (a *api) newHuma() huma.API {
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	// These write their own JSON, which their fields do not describe.
	schemas.RegisterTypeAlias(reflect.TypeFor[value.Value](), reflect.TypeFor[any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[plan.AfterMatch](), reflect.TypeFor[afterMatch]())
	return huma.NewAPI(huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "Rouse", Version: "1", Description: tagline},
			Components: &huma.Components{
				Schemas:         schemas,
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
			OnAddOperation: []huma.AddOpFunc{describe},
		},
		Formats:      map[string]huma.Format{jsonType: jsonFormat, problemType: jsonFormat},
		Transformers: []huma.Transformer{catchRefusal},
	}, adapter{a})
}

// jsonFormat writes what huma's own does, faster.
var jsonFormat = huma.Format{
	Marshal: func(w io.Writer, v any) error {
		_, err := w.Write(append(kv.Marshal(v), '\n'))
		return err
	},
	Unmarshal: kv.Unmarshal,
}

const (
	schemaPrefix = "#/components/schemas/"

	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
)

// describe adds what huma cannot see, because the API handles it for every route.
func describe(_ *huma.OpenAPI, op *huma.Operation) {
	rt := op.Metadata["route"].(route)
	header := func(name, description string) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: name, In: "header", Description: description, Schema: text("")})
	}
	if rt.body != nil {
		op.RequestBody = &huma.RequestBody{Required: !rt.optionalBody, Content: map[string]*huma.MediaType{jsonType: {Schema: rt.body}}}
	}
	if !rt.public {
		op.Security = []map[string][]string{{"token": {}}}
		header(apitypes.ScopeHeader, "The scope in which to act: for the operator, and for a user who is in several.")
		header(IdentityHeader, "SCOPE/OWNER, with the owner percent-encoded. If the caller is anyone else, the answer is a 409.")
	}
	if rt.mutates() {
		header(idempotencyHeader, "Makes a retry within 24 hours get the first response, and change nothing.")
	}
}

func (a *api) problemResponses() map[string]*huma.Response {
	content := map[string]*huma.MediaType{problemType: {Schema: schemaOf[apitypes.Problem](a)}}
	return map[string]*huma.Response{"default": {Description: "A refusal or a failure.", Content: content}}
}

// handlePlain adds a GET whose response is not a Go value. It is public unless it has a use.
func (a *api) handlePlain(rt route, contentType string, handler http.Handler) {
	rt.public = rt.use == ""
	responses := a.problemResponses()
	responses["200"] = &huma.Response{Description: "OK", Content: map[string]*huma.MediaType{contentType: {}}}
	a.huma.OpenAPI().AddOperation(&huma.Operation{
		OperationID: rt.id,
		Method:      http.MethodGet,
		Path:        routePath(rt.pattern),
		Summary:     rt.summary,
		Responses:   responses,
		Metadata:    map[string]any{"route": rt},
	})
	a.mount(rt, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		handler.ServeHTTP(w, r)
	}))
}

func routePath(pattern string) string {
	_, path, _ := strings.Cut(pattern, " ")
	return strings.TrimSuffix(path, "{$}")
}

// allowNulls marks the objects that are written as null when they are absent, which huma does only for scalars.
func allowNulls(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		t := schemas.TypeFromRef(schemaPrefix + name)
		if t == nil {
			continue
		}
		for _, field := range reflect.VisibleFields(t) {
			// A tag with an option, such as omitzero, names no property.
			tag := field.Tag.Get("json")
			if property := schema.Properties[tag]; property != nil && property.Ref != "" && field.Type.Kind() == reflect.Pointer {
				schema.Properties[tag] = &huma.Schema{OneOf: []*huma.Schema{property, {Type: "null"}}}
			}
		}
	}
}

func schemaOf[T any](a *api) *huma.Schema {
	return a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func text(description string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Description: description}
}

type afterMatch struct{}

func (afterMatch) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{
		text(""),
		{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"kind": text(""), "ref": text("")}},
	}}
}
