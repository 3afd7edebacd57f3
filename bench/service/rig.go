package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/local"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/state/endpoint"
)

const (
	operatorToken = "the benchmark's operator token"
	// creators is how many requests create triggers at once.
	creators = 64
	patience = 10 * time.Minute
)

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: creators}}

// client calls a service with one token.
type client struct{ url, token string }

func (c client) call(method, path, body string) (gjson.Result, error) {
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := web.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s gave %d: %.300s", method, path, response.StatusCode, answer)
	}
	return gjson.ParseBytes(answer), err
}

func (c client) post(path, body string) error {
	_, err := c.call(http.MethodPost, path, body)
	return err
}

// inParallel calls do for each number below n, from so many goroutines.
func inParallel(n, goroutines int, do func(i int) error) error {
	var next atomic.Int64
	var all errgroup.Group
	for range goroutines {
		all.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := do(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return all.Wait()
}

// service is the whole of Rouse in this process.
type service struct {
	client
	dir   string
	store *local.Backend
	// reads counts the calls that have read records.
	reads atomic.Int64
	stop  func()
}

func (b *bench) start(clock backend.Clock) (s *service, err error) {
	s = &service{}
	if s.dir, err = os.MkdirTemp(b.dir, "data"); err != nil {
		return nil, err
	}
	if s.store, err = local.Open(s.dir, local.Options{Clock: clock}); err != nil {
		return nil, err
	}
	whole, err := server.New(counting{s.store, &s.reads}, server.Config{Clock: clock, OperatorToken: operatorToken, Egress: egress.Policy{Loopback: true}})
	if err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	listener := httptest.NewServer(whole)
	go func() { _ = s.store.Dispatch(context.Background(), whole) }() // It ends when the store is closed.
	s.client, s.stop = client{listener.URL, operatorToken}, sync.OnceFunc(func() {
		listener.Close()
		_ = s.store.Close()
	})
	return s, nil
}

func (s *service) settle() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return s.store.Settle(ctx)
}

func (s *service) tenant(scope string) (client, error) {
	made, err := s.call(http.MethodPost, "/v1/tokens", `{"scope": "`+scope+`", "owner": "bench"}`)
	return client{s.url, made.Get("token").Str}, err
}

type counting struct {
	backend.Backend
	reads *atomic.Int64
}

func (c counting) Scope(name string) backend.Store {
	return countingStore{c.Backend.Scope(name).(localStore), c.reads}
}

// localStore has each optional saving, so that counting hides none.
type localStore interface {
	backend.BulkStore
	backend.SendingStore
	backend.Notifier
}

type countingStore struct {
	localStore
	reads *atomic.Int64
}

func (c countingStore) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	c.reads.Add(int64(len(keys)))
	return c.localStore.Get(ctx, keys...)
}

func (c countingStore) Range(ctx context.Context, r backend.Range) ([]backend.Record, error) {
	c.reads.Add(1)
	return c.localStore.Range(ctx, r)
}

// agent is the runtime "agent" of one scope.
type agent struct {
	*httptest.Server
	wakes chan wake
}

type wake struct {
	at     time.Time
	packet gjson.Result
}

func newAgent(of client, room int) (*agent, error) {
	a := &agent{wakes: make(chan wake, room)}
	a.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.wakes <- wake{time.Now(), gjson.ParseBytes(body)}
	}))
	_, err := of.call(http.MethodPut, "/v1/runtimes/agent", fmt.Sprintf(`{"url": %q, "secret": %q}`, a.URL, endpoint.NewSecret()))
	return a, err
}

func (a *agent) next() (wake, error) {
	select {
	case w := <-a.wakes:
		return w, nil
	case <-time.After(patience):
		return wake{}, errors.New("a wake has not come")
	}
}

// timeWake posts an event, and returns how long its wake took.
func (a *agent) timeWake(c client, event string) (time.Duration, error) {
	began := time.Now()
	if err := c.post("/v1/events", event); err != nil {
		return 0, err
	}
	w, err := a.next()
	return w.at.Sub(began), err
}

func percentile[T ~int64](samples []T, p float64) T {
	slices.Sort(samples)
	return samples[int(p*float64(len(samples)-1))]
}

func rate(n int, since time.Time) float64 { return float64(n) / time.Since(since).Seconds() }
