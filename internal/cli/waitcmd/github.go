package waitcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/childenv"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/wait"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/transport/client"
)

const gitHubHost, gitHubAPI = "github.com", "https://api.github.com"

var (
	repositoryName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)
	// remoteAddress reads both SCHEME://USER@HOST:PORT/OWNER/NAME and USER@HOST:OWNER/NAME.
	remoteAddress = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^@/]+@)?([\w.-]+)(?::\d+/|[:/])/?([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	// gitHubAlias also takes the names by which people tell their SSH keys apart, such as github.com-work.
	gitHubAlias = regexp.MustCompile(`^(?:(?:ssh|www)\.)?github(?:\.com)?(?:[-_]\w+)?$`)
)

// gitHubRepository is a repository at github.com, or at a GitHub Enterprise Server.
type gitHubRepository struct{ host, name string }

// findRepository returns the repository that was named or, failing that, the one of the clone in dir.
func findRepository(ctx context.Context, dir, named string) (gitHubRepository, error) {
	if named != "" {
		if !repositoryName.MatchString(named) {
			return gitHubRepository{}, apperr.New(apperr.Invalid, "repo must be written as OWNER/NAME")
		}
		return gitHubRepository{cmp.Or(os.Getenv("GH_HOST"), gitHubHost), named}, nil
	}
	// In a fork, pull requests are upstream's.
	remotes := strings.Fields(output(ctx, dir, "git", "remote"))
	for _, remote := range append([]string{"upstream", "origin"}, remotes...) {
		if !slices.Contains(remotes, remote) {
			continue
		}
		if parts := remoteAddress.FindStringSubmatch(output(ctx, dir, "git", "remote", "get-url", "--", remote)); parts != nil {
			host := gitHubAlias.ReplaceAllString(strings.ToLower(parts[1]), gitHubHost)
			return gitHubRepository{host, parts[2]}, nil
		}
	}
	return gitHubRepository{}, apperr.New(apperr.Invalid, "%s is not in a clone of a GitHub repository; run this in one, or give --repo OWNER/NAME", dir)
}

// output returns what a program prints, or nothing if it fails.
func output(ctx context.Context, dir, program string, args ...string) string {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = dir, childenv.Unprivileged()
	out, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (r gitHubRepository) api() string {
	switch named := os.Getenv("GITHUB_API_URL"); {
	case named != "":
		return strings.TrimRight(named, "/")
	case r.host == gitHubHost:
		return gitHubAPI
	default:
		return "https://" + r.host + "/api/v3"
	}
}

// token returns the user's own, or nothing. One for github.com is never sent to a host that only a clone's remote names.
func (r gitHubRepository) token(ctx context.Context) string {
	var token string
	switch {
	case r.host == gitHubHost || os.Getenv("GITHUB_API_URL") != "":
		token = cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	case r.host == os.Getenv("GH_HOST"):
		token = cmp.Or(os.Getenv("GH_ENTERPRISE_TOKEN"), os.Getenv("GITHUB_ENTERPRISE_TOKEN"))
	}
	if token == "" {
		gh := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", r.host)
		// gh would give these for any host.
		gh.Env = append(childenv.Unprivileged(), "GH_ENTERPRISE_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=")
		if out, err := gh.Output(); err == nil {
			token = string(out)
		}
	}
	return strings.TrimSpace(token)
}

// source returns the name of a source that polls the repository. On a service on this machine, it adds one with the user's token.
func (r gitHubRepository) source(ctx context.Context, s *service) (string, error) {
	own := "gh-" + strings.ReplaceAll(strings.ToLower(r.name), "/", "-")
	own = own[:min(len(own), 48)] + "-" + kv.Digest(r.api(), strings.ToLower(r.name))[:6]
	exists := false
	for found, err := range client.ListSources().All(ctx, s, 0) {
		if err != nil {
			return "", fmt.Errorf("list the sources: %w", err)
		}
		exists = exists || found.Value.Name == own
		if found.Value.Name != own && r.isPolledBy(found.Value) {
			return found.Value.Name, nil
		}
	}
	// A personal token must not reach a service that others run or use, unless its owner puts it there.
	token := ""
	if s.isOwn {
		token = r.token(ctx)
	}
	switch {
	case token == "" && exists:
		return own, nil
	case !s.isOwn:
		return "", fmt.Errorf(`no source of %s polls %s, and your own token is not sent there; use --local, or add one with:
rouse source put NAME --kind github --repository %[2]s --token-file FILE`, s.target.URL, r.name)
	case token == "":
		return "", fmt.Errorf(`there is no token for %s; set GH_TOKEN or GITHUB_TOKEN, or run "gh auth login"`, r.host)
	}
	// If it offered other events, plans that name no source would be tied to it.
	polling := source.Polling{Repositories: []string{r.name}, APIURL: r.api(), Events: []string{wait.PullRequestEvent}}
	if _, err := client.PutSource(own, source.Settings{Kind: source.GitHub, Token: &token, Polling: polling}).Do(ctx, s); err != nil {
		return "", fmt.Errorf("add a source for %s: %w", r.name, err)
	}
	return own, nil
}

func (r gitHubRepository) isPolledBy(s source.Source) bool {
	return s.Kind == source.GitHub && cmp.Or(s.APIURL, gitHubAPI) == r.api() &&
		(len(s.Events) == 0 || slices.Contains(s.Events, wait.PullRequestEvent)) &&
		slices.ContainsFunc(s.Repositories, func(name string) bool { return strings.EqualFold(name, r.name) })
}
