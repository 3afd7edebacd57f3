package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/mcpclient"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/transport/client"
)

type attachFlags struct {
	settings              source.Settings
	oauth                 mcpclient.OAuth
	tokenFile, secretFile string
	env                   []string
}

func (a *app) sourceAttachCommand() *cobra.Command {
	f := attachFlags{settings: source.Settings{Kind: source.MCP}}
	command := &cobra.Command{
		Use:   "attach NAME {URL | -- COMMAND...}",
		Short: "Add an MCP server as a source, or change one",
		Long: `Add an MCP server as a source. Rouse subscribes to an event for as long as a trigger reads it.

Attaching it again lists its events anew, and restarts the subscriptions that have stopped.
Credentials that are left out are kept, if the URL or command is the same.`,
		Example: `  rouse source attach ci https://ci.example.com/mcp --token-file ci.token
  rouse source attach files --env API_KEY -- node /opt/files/server.js`,
		Args:              kit.Takes(2, -1),
		ValidArgsFunction: kit.ByPosition(a.completeSources()),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case command.ArgsLenAtDash() == 1:
				f.settings.Command = args[1:]
			case len(args) == 2:
				f.settings.URL = args[1]
			default:
				return kit.Usagef("give a name and a URL, or a name, -- and a command")
			}
			if err := f.readCredentials(a); err != nil {
				return err
			}
			return kit.Ask(a.App, command, client.PutSource(args[0], f.settings), a.showSource)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.tokenFile, "token-file", "", "read a bearer token from `FILE`, or from standard input for -")
	flags.StringVar(&f.oauth.TokenURL, "oauth-url", "", "get tokens from this `URL`, with client credentials")
	flags.StringVar(&f.oauth.ClientID, "oauth-client", "", "the client's `ID`")
	flags.StringVar(&f.secretFile, "oauth-secret-file", "", "read the client's secret from `FILE`, or from standard input for -")
	flags.StringSliceVar(&f.oauth.Scopes, "oauth-scope", nil, "ask for this OAuth `SCOPE`; may be repeated")
	flags.StringVar(&f.oauth.Resource, "oauth-resource", "", "have tokens bound to this `URL`")
	flags.StringArrayVar(&f.env, "env", nil, "give the command `NAME=VALUE`, or NAME as it is set here; may be repeated")
	flags.StringVar(&f.settings.Delivery, "delivery", "", "use only this `MODE`: webhook, push or poll (default the best that works)")
	flags.BoolVar(&f.settings.ClampTimestamps, "clamp-timestamps", false, "pull a timestamp that is ahead of its event's arrival back to it")
	kit.CompleteFlag(command, "delivery", kit.CompleteWords(mcpclient.Webhook, mcpclient.Push, mcpclient.Poll))
	kit.CompleteFlag(command, "token-file", kit.CompleteFiles)
	kit.CompleteFlag(command, "oauth-secret-file", kit.CompleteFiles)
	return command
}

func (f *attachFlags) readCredentials(a *app) (err error) {
	read := func(file string) string {
		text, failure := a.ReadText(file)
		if failure != nil {
			err = fmt.Errorf("read the credential: %w", failure)
		}
		return strings.TrimSpace(string(text))
	}
	if f.tokenFile != "" {
		f.settings.Token = new(read(f.tokenFile))
	}
	if f.secretFile != "" {
		f.oauth.ClientSecret = read(f.secretFile)
	}
	if f.secretFile != "" || f.oauth.TokenURL != "" || f.oauth.ClientID != "" {
		f.settings.OAuth = &f.oauth
	}
	for _, entry := range f.env {
		name, text, given := strings.Cut(entry, "=")
		if !given {
			text, given = os.LookupEnv(name)
			if !given {
				return kit.Usagef("--env %s names a variable that is not set; set it, or write %s=VALUE", name, name)
			}
		}
		if f.settings.Env == nil {
			f.settings.Env = map[string]string{}
		}
		f.settings.Env[name] = text
	}
	return err
}

func (a *app) showAttached(s source.Source) {
	h := s.Health
	a.Fields(
		"Source", s.Name, "Kind", s.Kind, "Server", addressOf(s), "Owner", s.Owner, "Delivery", s.Delivery,
		"Health", h.Status, "Last success", kit.When(h.LastSuccessAt), "Last error", h.LastError,
		"Event types", strconv.Itoa(h.EventTypes), "Subscriptions", strconv.Itoa(h.Subscriptions), "Rejected events", strconv.Itoa(h.RejectedEvents),
	)
	if h.Status == source.NoEvents {
		a.Notef("This server does not offer MCP Events, so no trigger can read it.")
	}
}

func addressOf(s source.Source) string { return s.URL + s.Queue + strings.Join(s.Command, " ") }

func (a *app) sourceSubscriptionsCommand() *cobra.Command {
	return lister(a, &cobra.Command{
		Use:               "subscriptions NAME",
		Short:             "List what Rouse has subscribed to at an MCP server",
		Example:           "  rouse source subscriptions ci",
		Args:              kit.Takes(1, 1),
		ValidArgsFunction: kit.ByPosition(a.completeSources()),
	}, listing[source.Subscription]{
		request: func(args []string) client.List[source.Subscription] {
			return client.ListSourceSubscriptions(args[0])
		},
		header: []string{"EVENT", "ARGUMENTS", "MODE", "STATUS", "LAST SUCCESS", "LAST ERROR"},
		row: func(s source.Subscription) []string {
			return []string{s.Event, string(s.Arguments), s.Mode, s.Status, kit.When(s.LastSuccessAt), s.LastError}
		},
		empty: "No trigger reads this source.",
	})
}
