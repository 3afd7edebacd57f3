package agentcmd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
)

// conversationID can be neither a flag nor a path.
var conversationID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{7,99}$`)

// conversation is what is on record of one that has used Rouse's tools.
type conversation struct {
	ID      string `json:"id"`
	Program string `json:"program"`
	Folder  string `json:"folder"`
	// Command starts the program, and Permissions are the flags that it is resumed with.
	Command     []string `json:"command"`
	Permissions []string `json:"permissions,omitzero"`
	// Env holds what a courier that was not started by the agent needs of its environment.
	Env      []string  `json:"env,omitzero"`
	Holders  []holder  `json:"holders,omitzero"`
	Services []service `json:"services,omitzero"`
	Wake     handover  `json:"wake,omitzero"`
	// Answered has the last wakes before Wake that the model has answered. One service may send
	// such a wake again, for want of an acknowledgement, while another service's is being delivered.
	Answered []handover `json:"answered,omitzero"`
}

// stage is how far a wake has come.
type stage string

const (
	offered  stage = "offered"  // by the courier, to an open conversation
	taken    stage = "taken"    // by a listener
	seen     stage = "seen"     // by a hook, in a prompt
	answered stage = "answered" // by the model
	failed   stage = "failed"   // since the model could not be asked
	resumed  stage = "resumed"  // by the courier, whose log tells the rest
)

// handover is the conversation's latest wake.
type handover struct {
	ID string `json:"id"`
	// Deliveries counts the earlier ones, which tells a wake that was sent again on purpose from a repeat.
	Deliveries int    `json:"deliveries,omitzero"`
	Stage      stage  `json:"stage,omitzero"`
	Text       string `json:"text,omitzero"`
	// IdleSince is when a turn ended with the wake taken, and not yet seen.
	IdleSince time.Time `json:"idleSince,omitzero"`
}

func (h *handover) is(other handover) bool {
	return h.ID == other.ID && h.Deliveries == other.Deliveries
}

func (h *handover) advance(from, to stage) bool {
	if h.Stage != from {
		return false
	}
	h.Stage, h.IdleSince = to, time.Time{}
	return true
}

// endTurn gives a wake that was part of the turn the turn's outcome.
func (h *handover) endTurn(outcome stage) {
	h.advance(seen, outcome)
	if h.Stage == taken {
		h.IdleSince = time.Now()
	}
}

func (c *conversation) isOpen() bool {
	c.Holders = slices.DeleteFunc(c.Holders, holder.gone)
	return len(c.Holders) > 0
}

func (c *conversation) hold(h holder) {
	if !c.isOpen() || !slices.Contains(c.Holders, h) {
		c.Holders = append(c.Holders, h)
	}
}

// command returns a run of the program in the conversation's folder, with this process's environment.
func (c *conversation) command(ctx context.Context, args ...string) *exec.Cmd {
	line := c.Command
	if _, err := exec.LookPath(line[len(line)-1]); err != nil { // An update has moved it.
		line = []string{c.Program}
	}
	command := exec.CommandContext(ctx, line[0], slices.Concat(line[1:], args)...)
	command.Dir = c.Folder
	return command
}

// record is the folder that holds a conversation's files.
type record struct {
	program *program
	id, dir string
}

func (p *program) recordsDir() (string, error) {
	dir, err := home.StateDir()
	return filepath.Join(dir, "conversations", p.name), err
}

func (p *program) record(id string) (record, error) {
	if !conversationID.MatchString(id) {
		return record{}, apperr.New(apperr.Invalid, "%s is not the ID of a conversation", wording.Quote(id))
	}
	dir, err := p.recordsDir()
	return record{p, id, filepath.Join(dir, id)}, err
}

func (p *program) records() (all []record) {
	dir, _ := p.recordsDir()
	entries, _ := os.ReadDir(dir) // There is no folder before the first conversation.
	for _, entry := range entries {
		if r, err := p.record(entry.Name()); err == nil {
			all = append(all, r)
		}
	}
	return all
}

func (r record) target() *plan.Target {
	return &plan.Target{Runtime: r.program.runtime(), Kind: "session", ID: r.id}
}

func (r record) file(name string) string { return filepath.Join(r.dir, name) }

func (r record) path() string { return r.file("conversation.json") }

func (r record) exists() bool {
	_, err := os.Stat(r.path())
	return err == nil
}

func (r record) read() (c conversation, err error) {
	text, err := os.ReadFile(r.path())
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		return c, fmt.Errorf("read the conversation's record: %w", err)
	}
	return c, nil
}

// update changes the conversation under a lock, and returns it as changed.
func (r record) update(change func(*conversation)) (conversation, error) {
	lock := flock.New(r.file("conversation.lock"))
	if err := lock.Lock(); err != nil {
		return conversation{}, fmt.Errorf("lock the conversation's record: %w", err)
	}
	defer lock.Close()
	c, err := r.read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	before := kv.Marshal(c)
	change(&c)
	if after := kv.Marshal(c); !bytes.Equal(before, after) && c.ID != "" {
		return c, home.WriteWhole(r.path(), after)
	}
	return c, nil
}

// describe notes how the agent runs now.
func (r record) describe(c *conversation, a agent, folder, mode string) {
	c.ID, c.Program, c.Folder = r.id, r.program.name, folder
	c.Command, c.Permissions = a.command, r.program.permissions(a.args, mode)
}

// environment returns those of the named variables that are set, each as NAME=VALUE.
func environment(names ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return value == "" || !slices.Contains(names, name)
	})
}
