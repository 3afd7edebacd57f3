// Package server wires the stages and the HTTP API to a back end. It starts
// nothing: the caller serves the handler, and has the back end feed the worker.
package server

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/access/quota"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/platform/mcpclient"
	"github.com/rouse/rouse/internal/platform/metrics"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/stage/subscriber"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/transport/httpapi"
	"github.com/rouse/rouse/internal/transport/mcpserver"
	"github.com/rouse/rouse/model"
)

// Config holds the settings of a service. The zero value is ready to use.
type Config struct {
	// Clock must be the back end's. The default is backend.SystemClock.
	Clock backend.Clock
	// AccessClock dates tokens, tickets and sessions. The default is Clock. It must not be behind that.
	AccessClock backend.Clock
	// Logger is told of failures. The default is slog.Default().
	Logger *slog.Logger
	// OperatorToken is the operator's bearer token. If it is empty, no token is the operator's.
	OperatorToken string
	// OIDC names a user pool whose access tokens count too. If it is nil, no one can sign in.
	OIDC *auth.OIDC
	// PublicURL is the address of a tunnel or proxy in front, from which the
	// addresses of hooks are made. If it is empty, each request's Host is used.
	PublicURL string
	// SpreadHooks spreads the URLs of hooks over several routes, for a gateway that throttles each route separately.
	SpreadHooks bool
	// Egress says where wakes may be posted and MCP servers reached. The default is https to public addresses.
	Egress egress.Policy
	// Grants are the destinations other than webhooks that runtimes may name.
	Grants []waker.Grant
	// Inlets are a deployment's subscriptions to buses, topics and queues. A worker needs CountQueue with them.
	Inlets     []source.Inlet
	CountQueue source.QueueCounter
	// Hosted, Jobs and Routes are what the program that embeds Rouse adds: runtimes by
	// name, handlers by kind of job (which starts with AppJobPrefix), and HTTP routes.
	Hosted map[string]waker.Hosted
	Jobs   map[string]JobHandler
	Routes []httpapi.Route
	// Retention is the least time for which the log keeps an event. The default is 30 days.
	Retention time.Duration
	// MaxEnvelopeBytes is for a host that limits answers: past it, a wake's evidence is given in parts. The default is no limit.
	MaxEnvelopeBytes int
	// Upstreams keeps the sessions with MCP servers. A process that stays up sets a Resident one, and closes it.
	Upstreams *mcpclient.Pool
	// Evaluator answers the questions of semantic nodes. It may be nil.
	Evaluator model.Evaluator
	// MCP says which tools /mcp serves, and what they may change.
	MCP mcpserver.Settings
	// Monitor serves /readyz and the figures of waiting work. The default is the back end, if it is one.
	Monitor backend.Monitor
	// Metrics is where the service counts. If it is an http.Handler, it serves /metrics. The default counts nothing.
	Metrics metrics.Metrics
	// Version is shown in the status. The default is that of the main module.
	Version string

	quota *quota.Meter
}

// Server is the whole service: an http.Handler and a backend.Handler.
// A process that needs only one of them calls NewAPI, NewReceiver or NewWorker.
type Server struct {
	http.Handler
	*Worker
}

// New returns the whole service.
func New(b backend.Backend, config Config) (*Server, error) {
	handler, err := NewAPI(b, config)
	if err != nil {
		return nil, err
	}
	return &Server{handler, NewWorker(b, config)}, nil
}

// Configured is a back end together with the settings that only Rouse's own programs have.
// rouse.New takes it apart, adds its Options to Config, and writes the whole back.
type Configured struct {
	backend.Backend
	Config *Config
	// WorkerOnly leaves out the HTTP API, which takes half of a Lambda function's start to build.
	WorkerOnly bool
}

// NewAPI returns the handler of every HTTP route, the receiver's included.
func NewAPI(b backend.Backend, config Config) (http.Handler, error) {
	config = config.complete(b)
	agents, err := NewMCP(b, config)
	if err != nil {
		return nil, err
	}
	handler, err := newHandler(func(c httpapi.Config) http.Handler {
		c.MCP, c.Events = agents, config.eventsServer(b)
		return httpapi.New(c)
	}, b, config.complete(b))
	if err != nil {
		return nil, err
	}
	return handler, httpapi.Extend(handler, config.Routes)
}

// NewReceiver returns the handler of only the routes that take events in.
func NewReceiver(b backend.Backend, config Config) (http.Handler, error) {
	return newHandler(httpapi.NewIntake, b, config.complete(b))
}

func newHandler(routes func(httpapi.Config) http.Handler, b backend.Backend, config Config) (http.Handler, error) {
	if err := CheckPublicURL(config.PublicURL); err != nil {
		return nil, err
	}
	access, err := auth.New(b, cmp.Or(config.AccessClock, config.Clock), config.OperatorToken, config.OIDC)
	if err != nil {
		return nil, err
	}
	return routes(httpapi.Config{
		Backend:          b,
		Monitor:          config.Monitor,
		Clock:            config.Clock,
		Logger:           config.Logger,
		Metrics:          config.Metrics,
		Auth:             access,
		Egress:           config.Egress,
		Grants:           config.grants(),
		Probe:            waker.Probe,
		Quota:            config.quota,
		Triggers:         config.triggers(b),
		MaxEnvelopeBytes: config.MaxEnvelopeBytes,
		PublicURL:        config.PublicURL,
		Version:          config.Version,
	}), nil
}

// CheckPublicURL refuses a Config.PublicURL to which a hook's path cannot be added.
func CheckPublicURL(text string) error {
	u, err := url.Parse(text)
	if text == "" || err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil && !strings.ContainsAny(text, "?#") {
		return nil
	}
	return errors.New("the public URL must be a whole address with no credentials, query or fragment, like https://rouse.example.com")
}

func (c Config) complete(b backend.Backend) Config {
	if c.Clock == nil {
		c.Clock = backend.SystemClock
	}
	c.Logger, c.quota = cmp.Or(c.Logger, slog.Default()), cmp.Or(c.quota, quota.NewMeter(c.Clock))
	if c.Monitor == nil {
		c.Monitor, _ = b.(backend.Monitor)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		c.Version = cmp.Or(c.Version, build.Main.Version)
	}
	if c.Metrics == nil {
		c.Metrics = metrics.Discard{}
	}
	c.Upstreams = cmp.Or(c.Upstreams, &mcpclient.Pool{})
	if c.Upstreams.Client == nil {
		c.Upstreams.Client, c.Upstreams.Version = egress.NewStreamingClient(c.Egress), c.Version
	}
	return c
}

func (c Config) grants() (grants []endpoint.Grant) {
	for _, g := range c.Grants {
		grants = append(grants, g.Grant)
	}
	return grants
}

func (c Config) modelName() string {
	if c.Evaluator == nil {
		return ""
	}
	return c.Evaluator.Name()
}

// triggers returns the service through which every surface plans and changes triggers. The Config must be complete.
func (c Config) triggers(b backend.Backend) triggers.Service {
	upstreams := c.subscriber(b)
	return triggers.Service{Quota: c.quota, Grants: c.grants(), Tails: explain.NewTails(), Sources: upstreams.Sources, Upstreams: upstreams, Clock: c.Clock, Retention: c.Retention, HasEvaluator: c.Evaluator != nil, Hosted: slices.Collect(maps.Keys(c.Hosted))}
}

func (c Config) subscriber(b backend.Backend) subscriber.Subscriber {
	return subscriber.Subscriber{Backend: b, Clock: c.Clock, PublicURL: c.PublicURL, Sources: source.Service{Clock: c.Clock, Pool: c.Upstreams, Egress: c.Egress, Inlets: c.Inlets, SpreadHooks: c.SpreadHooks}}
}
