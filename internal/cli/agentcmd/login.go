package agentcmd

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/cli/waitcmd"
	"github.com/rouse/rouse/internal/platform/configfile"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	// sweepInterval is how soon the login service notices a conversation that needs a courier and has none.
	sweepInterval = time.Minute
	// keptFor is how long a conversation that waits for nothing stays on record, so that a wake can be sent again.
	keptFor = 30 * 24 * time.Hour
)

// KillMode and AbandonProcessGroup spare the agents that are at work when the service restarts.
const (
	systemdUnit = `# Written by "rouse setup".
[Unit]
Description=Rouse, which wakes sleeping agents

[Service]
ExecStart=%s agent serve
%sRestart=on-failure
RestartSec=10
KillMode=process

[Install]
WantedBy=default.target
`
	launchdAgent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>local.rouse</string>
	<key>ProgramArguments</key><array><string>%s</string><string>agent</string><string>serve</string></array>
	<key>EnvironmentVariables</key><dict>%s</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`
)

// loginEdits returns the files that have a system start Rouse at each login. They are read then, so nothing needs to be told of them.
func loginEdits(system string, in installation) []configfile.Edit {
	var settings strings.Builder
	if system == "darwin" {
		for _, entry := range environment(folderVariables...) {
			name, value, _ := strings.Cut(entry, "=")
			fmt.Fprintf(&settings, "<key>%s</key><string>%s</string>", name, html.EscapeString(value))
		}
		file := filepath.Join(in.home, "Library", "LaunchAgents", "local.rouse.plist")
		return []configfile.Edit{{Kind: configfile.Whole, File: file, Value: fmt.Sprintf(launchdAgent, html.EscapeString(in.rouse), &settings)}}
	}
	quote := func(text string) string { return strconv.Quote(strings.ReplaceAll(text, "%", "%%")) }
	for _, entry := range environment(folderVariables...) {
		fmt.Fprintf(&settings, "Environment=%s\n", quote(entry))
	}
	dir := filepath.Join(in.configHome(), "systemd", "user")
	unit := filepath.Join(dir, "rouse.service")
	return []configfile.Edit{
		{Kind: configfile.Whole, File: unit, Value: fmt.Sprintf(systemdUnit, quote(in.rouse), &settings)},
		{Kind: configfile.Link, File: filepath.Join(dir, "default.target.wants", "rouse.service"), Value: unit},
	}
}

// serveAtLogin keeps the service and the couriers running, until the last program's set-up has been undone.
func serveAtLogin(ctx context.Context, a *kit.App) error {
	ctx, stop := kit.Interruptible(ctx)
	defer stop()
	service, err := follow(ctx, a, isAnySetUp)
	if err != nil {
		return err
	}
	if err := waitcmd.Restore(a); err != nil {
		a.Notef("%v", err)
	}
	for isAnySetUp() {
		for _, p := range programs {
			// A deployment that cannot be reached must not hold up the conversations that use another service.
			brief, cancel := context.WithTimeout(ctx, sweepInterval/4)
			if err := p.sweep(brief, a, service); err != nil {
				a.Notef("%s: %v", p.name, err)
			}
			cancel()
		}
		_, _ = service.Connect() // This starts a local service, and the next sweep reports any failure.
		if !client.Sleep(ctx, sweepInterval) {
			break
		}
	}
	return nil
}

// sweep starts the couriers of each conversation that is asleep or has a wake, and forgets those that have long had neither.
func (p *program) sweep(ctx context.Context, a *kit.App, service client.Sender) (err error) {
	records := p.records()
	if len(records) == 0 {
		return nil
	}
	own, unreached := addressOf(ctx, a)
	idle := slices.DeleteFunc(records, func(r record) bool {
		c, _ := r.read()
		for _, s := range c.Services {
			switch {
			case !s.Asleep || r.hasCourier(s.Address):
			case s.Address == own:
				err = errors.Join(err, r.ensureCourier(own))
			default:
				err = errors.Join(err, r.ensureCourier(s.Address, kit.NoCredentials()...))
			}
		}
		return c.service(own).Asleep
	})
	if len(idle) == 0 || unreached != nil {
		return errors.Join(err, unreached)
	}
	for w, unlisted := range client.ListWakes(wake.Filter{Runtime: p.runtime(), Status: wake.Queued}).All(ctx, service, 0) {
		if unlisted != nil {
			return errors.Join(err, unlisted)
		}
		if i := slices.IndexFunc(idle, func(r record) bool { return r.id == w.Value.Target.ID }); i >= 0 {
			err = errors.Join(err, idle[i].ensureCourier(own))
		}
	}
	for _, r := range idle {
		c, _ := r.read()
		if info, absent := os.Stat(r.path()); absent == nil && !c.isAsleep() && time.Since(info.ModTime()) > keptFor {
			err = errors.Join(err, os.RemoveAll(r.dir))
		}
	}
	return err
}
