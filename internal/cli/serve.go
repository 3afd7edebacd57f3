package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/cli/agendacmd"
	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/gctune"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/transport/mcpserver"
)

func (a *app) serveCommand() *cobra.Command {
	var f kit.ServeFlags
	var agenda agendacmd.ServeFlags
	var noLink bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the service on this machine",
		Long: `Run the whole service on a data folder or a database, until it is told to stop.

ROUSE_TOKEN sets the operator's token. Otherwise one is made at the first start
and kept in the data folder. Several processes may share a folder.

Any number of replicas can share a PostgreSQL database. Give them all the same
ROUSE_TOKEN, and the same ROUSE_SECRET_KEY, under which secrets are encrypted.`,
		Example: `  rouse serve
  rouse serve --data ./rouse-data --listen 127.0.0.1:0
  rouse serve --database postgres://rouse@db.example.com/rouse
  rouse serve --public-url https://rouse.example.com --allow-range 10.0.0.0/8`,
		Args: kit.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := a.ServerConfig(f)
			if err != nil {
				return err
			}
			data, err := dataFolder(command, home.DefaultData)
			if err != nil {
				return err
			}
			mounted, err := agenda.Local(command.Context(), f.Model)
			if err != nil {
				return err
			}
			return a.serve(command.Context(), data, f.Listen, config, mounted, noLink)
		},
	}
	addDataFlag(command, "the user's data folder")
	flags := command.Flags()
	flags.StringVar(&f.Listen, "listen", kit.DefaultListen, "listen on `HOST:PORT`; port 0 takes a free one")
	flags.StringVar(&f.PublicURL, "public-url", "", "the `URL` of a tunnel or proxy in front, from which sources' addresses are made")
	flags.BoolVar(&noLink, "no-sign-in-link", false, "print no link that signs in as the operator, for when the output goes to a log")
	f.MCP.Add(command, "mcp-", mcpserver.Allow)
	f.AddWork(command)
	agenda.Add(command)
	return command
}

func (a *app) serve(ctx context.Context, data, listen string, config server.Config, mounted agendacmd.Local, noLink bool) (err error) {
	gctune.Start()
	ctx, stop := kit.Interruptible(ctx)
	defer stop()
	if err := kit.RequireSharedToken(data, config); err != nil {
		return err
	}
	s, err := kit.OpenService(data, listen, config, mounted.Mount)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.Store.Listen(ctx); err != nil {
		return err
	}
	if err := mounted.Configure(ctx, s.Rouse, auth.DefaultScope, auth.OperatorOwner); err != nil {
		return err
	}

	withdraw := s.Announce()
	defer withdraw()
	// No command should pick a service that is on its way out.
	context.AfterFunc(ctx, withdraw)
	if err := a.greet(ctx, s, config, noLink); err != nil {
		return err
	}
	return s.Run(ctx)
}

// greet says where the service is, and what to try.
func (a *app) greet(ctx context.Context, s *kit.LocalService, config server.Config, noLink bool) (err error) {
	ready := struct {
		URL       string `json:"url"`
		PublicURL string `json:"publicUrl,omitzero"`
		Data      string `json:"data"`
		TokenFile string `json:"tokenFile,omitzero"`
		Console   string `json:"console,omitzero"`
	}{URL: s.URL, PublicURL: config.PublicURL, Data: s.Data}
	if config.OperatorToken == "" {
		ready.TokenFile = home.TokenFile(s.Data)
	}
	if !noLink {
		if ready.Console, err = s.SignInLink(ctx); err != nil {
			return err
		}
	}
	return a.Result(ready, func() {
		a.Sayf("Rouse is listening on %s", s.URL)
		var open string
		if !s.OnLoopback {
			open = s.Listener.Addr().String() + ", in plain HTTP"
		}
		a.Fields(append(s.StoreFields(), "Operator's token", "in "+cmp.Or(ready.TokenFile, "ROUSE_TOKEN"), "Open to the network", open, "Public address", ready.PublicURL)...)
		a.Sayf("")
		rouse := kit.ShellWord(a.Program)
		if saved, _ := home.ReadSignIns(); saved.Current != "" {
			rouse += " --local"
		}
		if ready.Console != "" {
			a.Sayf(`Open the console. This link signs you in once, and "%s console" prints another:`, rouse)
			a.Sayf("  %s", ready.Console)
			a.Sayf("")
		}
		a.Sayf("Try this in another terminal:")
		a.Sayf(`  echo '{"events": [{"event": "hello"}], "target": {"runtime": "me", "kind": "task", "id": "1"}}' | %s trigger create -`, rouse)
		a.Sayf(`  %s emit hello '{"to": "world"}'`, rouse)
		a.Sayf(`  %s watch --runtime me --count 1 --exec cat`, rouse)
	})
}
