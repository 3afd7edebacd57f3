package cli

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/transport/client"
)

func (a *app) completeSources() cobra.CompletionFunc {
	return kit.CompleteFrom(a.App, client.ListSources(), func(s source.Source) string { return s.Name })
}

func (a *app) sourceCommand() *cobra.Command {
	return kit.Group("source", "Take events from webhooks, by polling, and from MCP servers",
		a.sourcePutCommand(), a.sourcePreviewCommand(), a.sourceAttachCommand(), a.sourceSubscriptionsCommand(),
		lister(a, &cobra.Command{Use: "list", Short: "List sources", Example: "  rouse source list"}, listing[source.Source]{
			request: whole(client.ListSources()),
			header:  []string{"SOURCE", "KIND", "OWNER", "HEALTH", "LAST EVENT", "LAST REFUSAL", "ADDRESS"},
			row:     sourceRow,
			empty:   `No sources. "rouse source put NAME --kind github" adds one; "rouse emit" needs none.`,
		}),
		&cobra.Command{
			Use:               "show NAME",
			Aliases:           []string{"inspect", "get"},
			Short:             "Show a source: its URL or health, its last event, and why deliveries were refused",
			Example:           "  rouse source show github",
			Args:              kit.Takes(1, 1),
			ValidArgsFunction: kit.ByPosition(a.completeSources()),
			RunE: func(command *cobra.Command, args []string) error {
				return kit.Ask(a.App, command, client.GetSource(args[0]), a.showSource)
			},
		},
		a.Remover(&cobra.Command{
			Use:               "delete NAME...",
			Short:             "Delete a source, with its URL and secret",
			Example:           "  rouse source delete github",
			ValidArgsFunction: a.completeSources(),
		}, client.DeleteSource, "Deleted source %s."),
	)
}

func (a *app) showSource(s source.Source) {
	if s.Kind == source.MCP {
		a.showAttached(s)
		return
	}
	health, last := cmp.Or(s.Health, &source.Health{}), cmp.Or(s.LastEvent, &source.LastEvent{})
	var interval string
	if s.IntervalMs > 0 {
		interval = wording.Duration(s.IntervalMs)
	}
	a.Fields(
		"Source", s.Name, "Kind", s.Kind, "URL", s.URL, "Queue", s.Queue, "Owner", s.Owner, "Topic", s.TopicARN,
		"Authentication", s.Auth, "Header", s.AuthHeader, "Prefix", s.Prefix, "Hash", s.Hash, "Encoding", s.Encoding, "Username", s.Username,
		"Split", s.Split, "Event name", s.EventName, "Event ID", s.EventID, "Timestamp", s.Timestamp,
		"Repositories", strings.Join(s.Repositories, ", "), "API", s.APIURL, "Polls every", interval,
		"Health", health.Status, "Last success", kit.When(health.LastSuccessAt), "Last error", health.LastError,
		"Clamps timestamps", strconv.FormatBool(s.ClampTimestamps), "Earlier secrets are good until", kit.When(s.OverlapUntil),
		"Last event", last.Name, "Its ID", last.EventID, "Its arrival", kit.When(last.ReceivedAt), "Could not be read", last.Unread,
	)
	kit.Subtable(a.App, "Refused deliveries", []string{"LAST", "AT LEAST", "CAUSE"}, s.Refusals, func(r source.Refusal) []string {
		return []string{kit.When(r.LastAt), strconv.Itoa(r.Count), r.Cause}
	})
}

func sourceRow(s source.Source) []string {
	var accepted, refused time.Time
	if s.LastEvent != nil {
		accepted = s.LastEvent.ReceivedAt
	}
	if len(s.Refusals) > 0 {
		refused = s.Refusals[0].LastAt
	}
	return []string{s.Name, s.Kind, s.Owner, cmp.Or(s.Health, &source.Health{}).Status, kit.When(accepted), kit.When(refused), addressOf(s)}
}

func (a *app) sourcePreviewCommand() *cobra.Command {
	var mapping source.Mapping
	var headers []string
	command := &cobra.Command{
		Use:   "preview FILE",
		Short: "Show the events that the kind webhook would make of a sample body",
		Long: `Show the events that the kind webhook would make of a sample body. It needs no service.

With no expression, it suggests some. They take the same flags in "rouse source put".`,
		Example: `  rouse source preview sample.json
  rouse source preview sample.json --split body.events --event-name '"shop." + data.type'`,
		Args:              kit.Takes(1, 1),
		ValidArgsFunction: kit.CompleteFiles,
		RunE: func(_ *cobra.Command, args []string) error {
			body, err := a.ReadText(args[0])
			if err != nil {
				return err
			}
			sample := source.Sample{Body: string(body), Headers: map[string]string{}}
			for _, header := range headers {
				name, text, _ := strings.Cut(header, ":")
				sample.Headers[strings.TrimSpace(name)] = strings.TrimSpace(text)
			}
			if mapping != (source.Mapping{}) {
				sample.Mapping = &mapping
			}
			preview, err := sample.Preview()
			if err != nil {
				return kit.Usagef("%v", err)
			}
			return a.Result(preview, func() { a.showPreview(preview) })
		},
	}
	command.Flags().StringArrayVar(&headers, "header", nil, `a `+"`HEADER`"+` of the sample, as "Name: value"; may be repeated`)
	addTextFlags(command, mappingFlags(&mapping))
	return command
}

func (a *app) showPreview(p source.Preview) {
	a.Fields("--split", p.Mapping.Split, "--event-name", p.Mapping.EventName, "--event-id", p.Mapping.EventID, "--timestamp", p.Mapping.Timestamp,
		"Events", strconv.Itoa(p.Count))
	kit.Subtable(a.App, "The first", []string{"NAME", "ID", "TIMESTAMP", "COULD NOT BE READ"}, p.Events, func(e source.PreviewEvent) []string {
		return []string{e.Name, e.EventID, kit.When(e.Timestamp), e.Unread}
	})
}
