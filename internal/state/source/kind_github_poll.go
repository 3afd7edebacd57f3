package source

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/mcpclient"
	"github.com/rouse/rouse/internal/state/poll"
	"github.com/rouse/rouse/internal/state/poll/github"
)

const (
	gitHubAPI       = "https://api.github.com"
	gitHubInterval  = 30 * time.Second
	gitHubPrefix    = "github."
	maxRepositories = 20
)

var repositoryPattern = regexp.MustCompile(`^[\w-]{1,100}/[\w.-]{1,100}$`)

func init() { polledKinds[GitHub] = polledKind{types: gitHubTypes, poller: Service.gitHubPoller} }

// gitHubKind is that of a source with a webhook, or a token and repositories, or both.
func gitHubKind() Kind {
	kind := webhookKind(GitHub, "GitHub", gitHubSender)
	checkWebhook := kind.check
	kind.Takes = append(kind.Takes, "token", "repositories", "events", "apiUrl", "intervalMs")
	kind.check = func(s Settings) error { return cmp.Or(checkWebhook(s), checkGitHubPolling(s)) }
	kind.put = Service.putGitHub
	return kind
}

func gitHubTypes(s Source) []mcpclient.EventType {
	return slices.DeleteFunc(github.EventTypes(), func(t mcpclient.EventType) bool { return len(s.Events) > 0 && !slices.Contains(s.Events, t.Name) })
}

func checkGitHubPolling(s Settings) error {
	switch hasToken := s.Token != nil && *s.Token != ""; {
	case len(s.Repositories) == 0 && hasToken:
		return apperr.Field("/repositories", `a token needs repositories to poll, like ["octocat/hello-world"]`)
	case len(s.Repositories) > maxRepositories:
		return apperr.Field("/repositories", "a source may poll %d repositories; put the others in another", maxRepositories)
	case strings.ContainsAny(s.APIURL, "?#@"):
		return apperr.Field("/apiUrl", "apiUrl must have no query or user, like https://github.example.com/api/v3")
	}
	for i, name := range s.Repositories {
		if !repositoryPattern.MatchString(name) || strings.HasSuffix(name, "/.") || strings.HasSuffix(name, "/..") {
			return apperr.Field(fmt.Sprintf("/repositories/%d", i), `%s is not a repository's name; write it like "octocat/hello-world"`, wording.Quote(name))
		}
	}
	for i, name := range s.Events {
		if !slices.ContainsFunc(github.EventTypes(), func(t mcpclient.EventType) bool { return t.Name == name }) {
			return apperr.Field(fmt.Sprintf("/events/%d", i), "%s is not an event that can be polled, like %q", wording.Quote(name), github.StatusEvent)
		}
	}
	return checkPolled(s)
}

func (s Service) putGitHub(ctx context.Context, caller auth.Caller, origin, name string, settings Settings) (stored, error) {
	source, version, err := s.claim(ctx, caller, name)
	switch isPolled := source.Attachment != nil; {
	case err != nil:
		return source, err
	case len(settings.Repositories) == 0 && (!isPolled || source.Kind != GitHub):
		return s.putHook(ctx, caller, origin, name, settings)
	case version != backend.Absent && source.Kind != GitHub:
		return source, otherKind(source)
	case len(settings.Repositories) == 0:
		// Triggers that rely on polling would go deaf.
		return source, apperr.Field("/repositories", "the source %q is polled; give its repositories again, or delete it first", name)
	}
	c, err := s.tryGitHub(ctx, caller, source, settings)
	if err != nil {
		return source, err
	}
	hasWebhook := settings.Secret != "" || version != backend.Absent && source.takesWebhooks()
	var writes []backend.Write
	if hasWebhook {
		if writes, err = s.hookWrites(ctx, caller, &source, settings); err != nil {
			return source, err
		}
	}
	source.setPolling(settings.Polling, kv.Digest(c.URL), s.now())
	source.Kind, source.APIURL, source.Attachment.Webhook = GitHub, c.URL, hasWebhook
	if source.pollsWebhookEvents() {
		if err := pairOtherHooks(ctx, caller.Store, name); err != nil {
			return source, err
		}
	}
	return source, s.commitAttached(ctx, caller, source, version, c, writes...)
}

// tryGitHub returns the credentials of the settings, once they have read each repository.
func (s Service) tryGitHub(ctx context.Context, caller auth.Caller, source stored, settings Settings) (credentials, error) {
	address := strings.TrimRight(cmp.Or(settings.APIURL, gitHubAPI), "/")
	if err := s.Egress.For(caller.Scope).CheckURL(address); err != nil {
		return credentials{}, apperr.Field("/apiUrl", "apiUrl cannot be used: %v", err)
	}
	c, err := credentialsFor(ctx, caller.Store, source, address, settings)
	if err != nil {
		return c, err
	}
	if c.Token == "" {
		return c, apperr.Field("/token", "polling needs a token that can read the repositories")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, attachTimeout, fmt.Errorf("GitHub took longer than %v", attachTimeout))
	defer cancel()
	poller := github.Poller{Client: s.client(caller.Scope), URL: c.URL, Token: c.Token}
	for i, name := range settings.Repositories {
		if err := poller.Check(ctx, name); err != nil {
			return c, apperr.Field(fmt.Sprintf("/repositories/%d", i), "the repository %s could not be read: %s", name, Describe(err))
		}
	}
	return c, nil
}

func (s Service) gitHubPoller(scope string, source stored, c credentials) poll.Poller {
	poller := github.Poller{Client: s.client(scope), URL: c.URL, Token: c.Token, Repositories: source.Repositories, Interval: source.interval(gitHubInterval)}
	if source.takesWebhooks() {
		poller.Webhook = &github.Webhook{Path: "/" + source.HookID, Events: GitHubEvents}
	}
	return poller
}
