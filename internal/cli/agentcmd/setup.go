package agentcmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/configfile"
	"github.com/rouse/rouse/internal/platform/kv"
)

// loginPart is the name under which the edits that all programs share are on record.
const loginPart = "login"

type setupFlags struct{ undo, dryRun, yes bool }

// SetupCommand returns "rouse setup".
func SetupCommand(a *kit.App) *cobra.Command {
	var f setupFlags
	command := &cobra.Command{
		Use:   "setup PROGRAM",
		Short: "Let an agent program sleep, and wake in its own conversation",
		Long: `Connect claude, codex, opencode or gemini to Rouse.

This adds to your settings for the program: Rouse's MCP tools, approved in
advance; its hooks or plugin; and a skill that says when to sleep. It also has
systemd or launchd start Rouse when you log in. It shows each change first, and
asks if you are at a terminal. The rest of each file stays as it is.

Run it again after you move the rouse binary.`,
		Example: `  rouse setup claude
  rouse setup codex --dry-run
  rouse setup gemini --undo`,
		Args:      kit.Takes(1, 1),
		ValidArgs: programNames(),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := findProgram(args[0])
			if err != nil {
				return err
			}
			if runtime.GOOS == "windows" {
				return errors.New(`this works on Linux and macOS; on Windows, have the agent run "rouse wait" in the background`)
			}
			return setUp(a, p, f)
		},
	}
	command.Flags().BoolVar(&f.undo, "undo", false, "take the changes back, and restore what they replaced")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes, and make none")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	return command
}

func setUp(a *kit.App, p *program, f setupFlags) error {
	parts, err := planSetup(a, p, f.undo)
	if err != nil {
		return err
	}
	changes := describeChanges(parts)
	if !a.JSON {
		show(a, changes)
	}
	if !f.dryRun {
		if len(changes) > 0 && !f.yes && kit.IsTerminal(a.Stdin) && kit.IsTerminal(a.Stdout) {
			if !a.Agrees("Make these changes?") {
				return errors.New("nothing was changed")
			}
			// The program may have written to its files while the person read.
			if parts, err = planSetup(a, p, f.undo); err != nil {
				return err
			}
		}
		for _, part := range parts {
			if err := part.apply(); err != nil {
				return err
			}
		}
		if f.undo {
			err = p.forgetConversations(a)
		}
	}
	return errors.Join(err, a.Result(object{"changes": changes, "applied": !f.dryRun}, func() { conclude(a, p, f, len(changes) > 0) }))
}

func conclude(a *kit.App, p *program, f setupFlags, changed bool) {
	switch {
	case f.undo && !changed:
		a.Sayf("%s is not set up, so there is nothing to undo.", p.title)
	case !changed:
		a.Sayf("%s is set up already.", p.title)
	case f.dryRun:
		a.Sayf("Nothing has been changed.")
	case f.undo:
		a.Sayf("%s no longer uses Rouse. Your triggers and data are kept.", p.title)
	default:
		a.Sayf(`%s is set up. Start it anew, and say "wake me when ...". "rouse setup %s --undo" takes this back.`, p.title, p.name)
		if p.advice != "" {
			a.Sayf("%s", p.advice)
		}
	}
}

// forgetConversations ends the couriers and listeners, which leave with their records.
func (p *program) forgetConversations(a *kit.App) error {
	for _, r := range p.records() {
		if c, _ := r.read(); c.isAsleep() {
			a.Notef("If the conversation %s in %s is still asleep, it will not be woken.", c.ID, c.Folder)
		}
	}
	dir, err := p.recordsDir()
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// part is a plan, with the file that keeps its record.
type part struct {
	*configfile.Plan
	file string
}

func partFile(name string) (string, error) {
	dir, err := home.StateDir()
	return filepath.Join(dir, "setup", name+".json"), err
}

func (p *program) isSetUp() bool {
	file, _ := partFile(p.name)
	_, err := os.Stat(file)
	return err == nil
}

func isAnySetUp() bool { return slices.ContainsFunc(programs, (*program).isSetUp) }

func planSetup(a *kit.App, p *program, undo bool) ([]part, error) {
	in, err := newInstallation(a, p)
	if err != nil {
		return nil, err
	}
	var own, login []configfile.Edit
	if !undo {
		own, login = p.edits(in), loginEdits(runtime.GOOS, in)
	}
	first, err := planPart(p.name, own)
	if err != nil || undo && slices.ContainsFunc(programs, func(other *program) bool { return other != p && other.isSetUp() }) {
		return []part{first}, err
	}
	second, err := planPart(loginPart, login)
	if undo { // The last to be made goes first, so that the folders that they share end up empty.
		return []part{second, first}, err
	}
	return []part{first, second}, err
}

func planPart(name string, wanted []configfile.Edit) (p part, err error) {
	if p.file, err = partFile(name); err != nil {
		return p, err
	}
	var record []configfile.Edit
	text, err := os.ReadFile(p.file)
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return p, fmt.Errorf("read %s, the record of an earlier set-up: %w", p.file, err)
	}
	p.Plan, err = configfile.NewPlan(record, wanted)
	return p, err
}

// apply keeps a record of every edit that may have been made, so that a run that fails can still be undone.
func (p part) apply() error {
	if p.Record == nil {
		if err := p.Apply(); err != nil {
			return err
		}
		return os.RemoveAll(p.file)
	}
	if err := os.MkdirAll(filepath.Dir(p.file), 0o700); err != nil {
		return err
	}
	if err := home.WriteWhole(p.file, kv.Marshal(p.Record)); err != nil {
		return err
	}
	return p.Apply()
}

// change is a step in words. It quotes only what Rouse writes, since the user's own settings can hold secrets.
type change struct {
	File   string `json:"file"`
	Action string `json:"action"`
	Value  string `json:"value,omitzero"`
}

func describeChanges(parts []part) []change {
	changes := []change{}
	for _, part := range parts {
		for _, step := range part.Steps {
			c, path := change{File: step.File, Value: step.Value}, strings.Join(step.Path, ".")
			switch {
			case step.Undo && step.Kind == configfile.Append:
				c.Action = "remove from " + path
			case step.Undo && step.Previous != "":
				c.Action, c.Value = strings.TrimSpace("restore your own "+path), ""
			case step.Undo:
				c.Action, c.Value = strings.TrimSpace("remove "+path), ""
			case step.Kind == configfile.Whole:
				c.Action, c.Value = "write "+wording.Count(int64(strings.Count(step.Value, "\n")), "line"), ""
			case step.Kind == configfile.Link:
				c.Action = "link to"
			case step.Kind == configfile.Append:
				c.Action = "add to " + path
			default:
				c.Action = "set " + path
			}
			changes = append(changes, c)
		}
	}
	return changes
}

func show(a *kit.App, changes []change) {
	for i, c := range changes {
		if i == 0 || c.File != changes[i-1].File {
			a.Sayf("%s", c.File)
		}
		a.Sayf("  %s", c.Action)
		for line := range strings.Lines(c.Value) {
			a.Sayf("    %s", strings.TrimSuffix(line, "\n"))
		}
	}
}
