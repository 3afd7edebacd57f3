package evaluator

import (
	"context"
	"slices"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/internal/platform/kv"
)

// Routing finds the triggers that an event may concern, without reading the others.
//
// A clause is filed under its event name, its shape (the paths that it tests for
// equality) and the values that it wants there. An event costs one read for the
// shapes of its name, and one for each shape whose paths it has. The route holds
// the clause's other tests, by which a core.Sieve picks among the triggers found.

const (
	shapes = "route-shapes" // name/shape
	routes = "routes"       // name/shape/values/trigger

	// maxRecentShapes is how many shapes stay although no route has them, since the next trigger is often like the last.
	maxRecentShapes = 32

	// format1Route is all that a route held before it had conditions.
	format1Route = "true"

	readSize = 1000
	// maxRoutesBytes bounds what an index keeps in memory, and entryBytes estimates one name or prefix of that.
	maxRoutesBytes, entryBytes = 32 << 20, 512
)

var recentShapesKey = backend.Key{Collection: "route-recent", ID: "shapes"}

// routeIndex reads and changes a scope's routes. It caches what it reads, so it
// lives no longer than its user is the only writer.
type routeIndex struct {
	area   *kv.Staging
	shapes map[string][]shape
	sieves map[string]*core.Sieve
	// recent is nil until it has been read. Every shape in it is stored, and so is every one that has a route.
	recent []string
	weight int
	// damage tells of the routes that could not be read, until it has been logged.
	damage []error
}

type shape struct {
	id    string
	paths []value.Path
}

// newRouteIndex returns the index that is stored behind area.
func newRouteIndex(area *kv.Staging) *routeIndex {
	return &routeIndex{area: area, shapes: map[string][]shape{}, sieves: map[string]*core.Sieve{}}
}

// Weight estimates the index's memory, in bytes, up to the bound at which the next Find sheds some.
func (x *routeIndex) Weight() int { return min(x.weight, maxRoutesBytes) }

// Add files a definition's clauses under a trigger's key.
func (x *routeIndex) Add(ctx context.Context, trigger string, def *plan.Definition) error {
	filings := filingsOf(def)
	for prefix, conditions := range routesOf(filings) {
		x.area.Insert(backend.Key{Collection: routes, ID: prefix + "/" + trigger}, conditions)
		if sieve := x.sieves[prefix]; sieve != nil {
			x.weight -= sieve.Weight()
			sieve.Add(trigger, conditions)
			x.weight += sieve.Weight()
		}
	}
	for _, f := range filings {
		if err := x.keepShape(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// Remove undoes Add.
func (x *routeIndex) Remove(ctx context.Context, trigger string, def *plan.Definition) error {
	filings := filingsOf(def)
	for prefix := range routesOf(filings) {
		x.area.Delete(backend.Key{Collection: routes, ID: prefix + "/" + trigger})
		if sieve := x.sieves[prefix]; sieve != nil {
			sieve.Remove(trigger)
		}
	}
	for _, f := range filings {
		if err := x.keepShape(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// keepShape makes sure that a shape is stored and listed as recent. It can be deleted only when it leaves that list.
func (x *routeIndex) keepShape(ctx context.Context, f filing) (err error) {
	if x.recent == nil {
		x.recent, _, err = kv.Get[[]string](ctx, x.area, recentShapesKey)
	}
	if err != nil || slices.Contains(x.recent, f.shape) {
		return err
	}
	if len(x.recent) >= maxRecentShapes {
		if err := x.dropIfUnused(ctx, x.recent[0]); err != nil {
			return err
		}
		x.recent = x.recent[1:]
	}
	x.recent = append(x.recent, f.shape)
	x.area.Put(recentShapesKey, x.recent)
	x.area.Put(backend.Key{Collection: shapes, ID: f.shape}, f.paths)
	delete(x.shapes, f.name)
	return nil
}

func (x *routeIndex) dropIfUnused(ctx context.Context, shape string) error {
	found, err := x.area.Range(ctx, kv.Under(routes, shape, 1))
	if err == nil && len(found) == 0 {
		x.area.Delete(backend.Key{Collection: shapes, ID: shape})
		clear(x.shapes)
	}
	return err
}

// triggersFor is routeIndex.Find, and logs any damage. A damaged route loses nothing, so it is no reason to stop the lane.
func (r *run) triggersFor(ctx context.Context, e *core.Event) ([]string, error) {
	keys, err := r.routes.Find(ctx, e)
	for _, damage := range r.routes.damage {
		r.config.Logger.WarnContext(ctx, "a route is damaged, so its trigger is tried for more events than it needs", "scope", r.scope, "error", damage)
	}
	r.routes.damage = nil
	return keys, err
}

// Find returns, in order, the keys of the triggers that e may concern.
func (x *routeIndex) Find(ctx context.Context, e *core.Event) ([]string, error) {
	if x.weight > maxRoutesBytes {
		x.shed()
	}
	ofName, err := x.shapesOf(ctx, e.Name)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, s := range ofName {
		values := make([]value.Value, len(s.paths))
		for i, path := range s.paths {
			values[i] = path.Get(e.Data)
		}
		if slices.ContainsFunc(values, func(v value.Value) bool { return !v.IsScalar() }) {
			continue
		}
		sieve, err := x.sieveOf(ctx, routePrefix(s.id, values))
		if err != nil {
			return nil, err
		}
		x.weight -= sieve.Weight()
		found = sieve.AppendPassed(found, e)
		x.weight += sieve.Weight()
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// shed empties the cache but for its largest sieve, which is the dearest to read again. That
// one goes too once removed triggers may make up most of it.
func (x *routeIndex) shed() {
	var largest string
	most := 0
	for prefix, sieve := range x.sieves {
		if weight := sieve.Weight(); weight > most && !sieve.IsMostlyRemoved() {
			largest, most = prefix, weight
		}
	}
	kept := x.sieves[largest]
	*x = *newRouteIndex(x.area)
	if kept != nil {
		// It counts as half of the bound at most, or every event would shed the rest.
		x.sieves[largest], x.weight = kept, min(most, maxRoutesBytes/2)
	}
}

func (x *routeIndex) shapesOf(ctx context.Context, name string) ([]shape, error) {
	found, cached := x.shapes[name]
	if cached {
		return found, nil
	}
	for stored, err := range kv.Scan(ctx, x.area, kv.Under(shapes, kv.Digest(name), readSize)) {
		if err != nil {
			return nil, err
		}
		texts, err := kv.Decode[[]string](stored)
		if err != nil {
			return nil, err
		}
		s := shape{id: stored.Key.ID, paths: make([]value.Path, len(texts))}
		for i, text := range texts {
			if s.paths[i], err = value.ParsePath(text); err != nil {
				return nil, err
			}
		}
		found = append(found, s)
	}
	x.shapes[name] = found
	x.weight += entryBytes * (1 + len(found))
	return found, nil
}

func (x *routeIndex) sieveOf(ctx context.Context, prefix string) (*core.Sieve, error) {
	if sieve := x.sieves[prefix]; sieve != nil {
		return sieve, nil
	}
	sieve := &core.Sieve{}
	for stored, err := range kv.Scan(ctx, x.area, kv.Under(routes, prefix, readSize)) {
		if err != nil {
			return nil, err
		}
		conditions, err := kv.Decode[[]core.Condition](stored)
		if err != nil && string(stored.Value) != format1Route {
			x.damage = append(x.damage, err)
		}
		if err != nil || len(conditions) == 0 { // The trigger tests the event in any case.
			conditions = []core.Condition{{}}
		}
		sieve.Add(stored.Key.ID[len(prefix)+1:], conditions)
	}
	x.sieves[prefix] = sieve
	x.weight += entryBytes + sieve.Weight()
	return sieve, nil
}
