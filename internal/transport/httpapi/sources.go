package httpapi

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/source"
)

func (a *api) addSources() {
	sources := a.Triggers.Sources
	a.describeSourceKinds()

	handleBody(a, route{id: "putSource", pattern: "PUT /v1/sources/{name}", summary: "Add a source, or change one"},
		func(ctx context.Context, c *call, in *byName, settings source.Settings) (source.Source, error) {
			return sources.Put(ctx, c.Caller, a.origin(c), in.Name, settings)
		})

	handle(a, route{id: "listSources", pattern: "GET /v1/sources", summary: "List sources"},
		func(ctx context.Context, c *call, in *Paging) (kv.Page[source.Source], error) {
			return sources.List(ctx, c.Caller, a.origin(c), in.request())
		})

	handle(a, route{id: "getSource", pattern: "GET /v1/sources/{name}", summary: "Show a source"},
		func(ctx context.Context, c *call, in *byName) (source.Source, error) {
			return sources.Get(ctx, c.Caller, a.origin(c), in.Name)
		})

	handleBody(a, route{id: "previewSource", pattern: "POST /v1/source-previews", summary: "Show the events that a sample delivery would give", readOnly: true},
		func(_ context.Context, _ *call, _ *none, sample source.Sample) (source.Preview, error) {
			return sample.Preview()
		})

	type subscriptionQuery struct {
		Name string `path:"name"`
		Paging
	}
	handle(a, route{id: "listSourceSubscriptions", pattern: "GET /v1/sources/{name}/subscriptions", summary: "List what Rouse has subscribed to at an MCP server"},
		func(ctx context.Context, c *call, in *subscriptionQuery) (kv.Page[source.Subscription], error) {
			return sources.Subscriptions(ctx, c.Caller, in.Name, in.request())
		})

	handleEmpty(a, route{id: "deleteSource", pattern: "DELETE /v1/sources/{name}", summary: "Delete a source"},
		func(ctx context.Context, c *call, in *byName) error { return sources.Delete(ctx, c.Caller, in.Name) })
}

// describeSourceKinds puts the registered kinds of source in the schemas that name one.
func (a *api) describeSourceKinds() {
	names := source.KindNames()
	var values []any
	for _, name := range names {
		values = append(values, name)
	}
	kindField[source.Source](a).Enum = slices.Concat(values, []any{source.InletKind})
	kindField[source.Settings](a).Enum = values
	kindField[explain.Source](a).Description = "builtin, derived, " + strings.Join(names, ", ") + ", aws, or posted for any other sender."
}

func kindField[T any](a *api) *huma.Schema {
	return a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), false, "").Properties["kind"]
}

// origin returns the address at which others reach this service.
func (a *api) origin(c *call) string {
	switch {
	case a.PublicURL != "":
		return strings.TrimRight(a.PublicURL, "/")
	case c.request.TLS != nil:
		return "https://" + c.request.Host
	default:
		return "http://" + c.request.Host
	}
}
