package service

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/platform/kv"
)

// Client sends requests with one token. It may be used from several goroutines.
type Client struct {
	URL   string
	Token string

	header http.Header
	http   *http.Client
	relay  Relay
	t      testing.TB
}

// NewClient returns a client of a service that listens on server.
func NewClient(t testing.TB, server *httptest.Server, token string) Client {
	return Client{URL: server.URL, Token: token, t: t, http: server.Client()}
}

// Remote returns a client of a service in another process. It keeps no connection, which would not outlive a restart.
func Remote(t testing.TB, url, token string) Client {
	return Client{URL: url, Token: token, t: t, http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
}

// Through returns a client whose requests go through a transport, and whose agents get their wakes from a relay.
func (c Client) Through(transport http.RoundTripper, relay Relay) Client {
	c.http, c.relay = &http.Client{Transport: transport}, relay
	return c
}

// Tenant makes a token, and returns a client that uses it. It is for the operator.
func (c Client) Tenant(scope, owner string) Client {
	c.t.Helper()
	made := c.Post("/v1/tokens", map[string]string{"scope": scope, "owner": owner}).Want(http.StatusCreated)
	return c.As(made.Get("token").Str)
}

// As returns a client that sends another token, or none if it is empty.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// With returns a client that also sends a header.
func (c Client) With(name, value string) Client {
	header := http.Header{}
	maps.Copy(header, c.header)
	header.Set(name, value)
	c.header = header
	return c
}

// For returns a client that reports to a subtest.
func (c Client) For(t testing.TB) Client {
	c.t = t
	return c
}

// Get sends a GET.
func (c Client) Get(path string) Response { return c.Do(http.MethodGet, path, nil) }

// Post sends a POST.
func (c Client) Post(path string, body any) Response { return c.Do(http.MethodPost, path, body) }

// Put sends a PUT.
func (c Client) Put(path string, body any) Response { return c.Do(http.MethodPut, path, body) }

// Delete sends a DELETE.
func (c Client) Delete(path string) Response { return c.Do(http.MethodDelete, path, nil) }

// Emit posts events, which must be accepted.
func (c Client) Emit(events any) {
	c.t.Helper()
	c.Post("/v1/events", events).Want(http.StatusAccepted)
}

// CreateTrigger posts a plan, which must be accepted, and returns the trigger's ID.
func (c Client) CreateTrigger(plan any) string {
	c.t.Helper()
	return c.Post("/v1/triggers", plan).Want(http.StatusCreated).Get("triggerId").Str
}

// Items returns the items of every page of a list.
func (c Client) Items(path string) []gjson.Result {
	c.t.Helper()
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var items []gjson.Result
	for next := path; ; {
		page := c.Get(next).Want(http.StatusOK)
		items = append(items, page.Get("items").Array()...)
		cursor := page.Get("nextCursor").Str
		if cursor == "" {
			return items
		}
		next = path + separator + "cursor=" + cursor
	}
}

// Do sends a request to a path, or to a full address of this service. A body
// that is a string, bytes or a reader goes as it is, and any other as JSON.
// If no response comes, the test fails and Status is 0.
func (c Client) Do(method, path string, body any) Response {
	c.t.Helper()
	out := Response{t: c.t, request: method + " " + path}
	request, err := http.NewRequest(method, c.URL+strings.TrimPrefix(path, c.URL), reader(body))
	if err != nil {
		c.t.Errorf("%s: %v", out.request, err)
		return out
	}
	maps.Copy(request.Header, c.header)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		out.Status, out.Header = response.StatusCode, response.Header
		out.Body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		c.t.Errorf("%s: %v", out.request, err)
	}
	return out
}

func reader(body any) io.Reader {
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return strings.NewReader(body)
	case []byte:
		return bytes.NewReader(body)
	case io.Reader:
		return body
	default:
		return bytes.NewReader(kv.Marshal(body))
	}
}

func (c Client) check(step string, err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatalf("%s: %v", step, err)
	}
}

// Response is an answer, read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	request string
	t       testing.TB
}

// Want ends the test unless the response has this status.
func (r Response) Want(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%.200s gave %d, want %d: %.2000s", r.request, r.Status, status, r.Body)
	}
	return r
}

// Refused ends the test unless the response is a problem document with this
// status, whose detail has each of the phrases.
func (r Response) Refused(status int, phrases ...string) Response {
	r.t.Helper()
	r.Want(status)
	kind, detail := r.Header.Get("Content-Type"), r.Get("detail").Str
	if kind != "application/problem+json" || r.Get("status").Int() != int64(status) || r.Get("title").Str == "" || detail == "" {
		r.t.Fatalf("%.200s gave %s, want a problem document: %s", r.request, kind, r.Body)
	}
	for _, phrase := range phrases {
		if !strings.Contains(detail, phrase) {
			r.t.Fatalf("%.200s said %q, want it to mention %q", r.request, detail, phrase)
		}
	}
	return r
}

// Get returns the value at a gjson path in the body, such as "items.0.name" or "items.#".
func (r Response) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Decode reads the body into v.
func (r Response) Decode(v any) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, v); err != nil {
		r.t.Fatalf("%.200s: %v: %.2000s", r.request, err, r.Body)
	}
}
