package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/local"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/service/archive"
)

func (a *app) backupCommand() *cobra.Command {
	var secrets protection
	command := &cobra.Command{
		Use:   "backup PATH",
		Short: "Copy a data folder or a database, also while it is being served",
		Long: `Write a consistent copy of a data folder or a database to PATH, which must be new.
A folder's copy has the operator's token.

With --encrypt-to, the copy is one file, which "rouse restore" loads. Otherwise
it is a data folder, ready to serve, with the secrets of runtimes and sources in
the clear. A database keeps those encrypted, so it needs --plaintext-secrets.`,
		Example: `  rouse backup ~/backups/rouse-monday
  rouse serve --data ~/backups/rouse-monday
  rouse backup monday.age --encrypt-to recipients.txt`,
		Args:              kit.Takes(1, 1),
		ValidArgsFunction: kit.ByPosition(kit.CompleteFolders),
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.readRecipients(&secrets); err != nil {
				return err
			}
			how := access{mustExist: true, instead: `A deployment has point-in-time recovery, and "rouse export FILE --stack NAME" copies it.`}
			return a.atLocation(command, how, func(ctx context.Context, from location) error {
				data := from.name
				if err := backUp(ctx, from, args[0], secrets); err != nil {
					return namingKeyFlags(err)
				}
				return a.Result(map[string]string{"data": data, "backup": args[0]}, func() { a.Sayf("Copied %s to %s.", data, args[0]) })
			})
		},
	}
	addDataFlag(command, "that of the local service")
	secrets.addFlags(command)
	return command
}

func backUp(ctx context.Context, from location, path string, secrets protection) error {
	folder, isFolder := from.store.(*local.Backend)
	switch {
	case len(secrets.recipients) > 0:
		return backUpEncrypted(ctx, from, path, secrets)
	case !isFolder:
		return backUpDatabase(ctx, secrets.guard(from.store), path)
	}
	if err := folder.Backup(ctx, path); err != nil {
		return err
	}
	return home.CopyToken(from.name, path)
}

// backUpEncrypted writes an export, since a copy of SQLite's file would first lie on the disk in the clear.
func backUpEncrypted(ctx context.Context, from location, path string, secrets protection) (err error) {
	store := &archive.WithToken{Archiver: from.store}
	if _, isFolder := from.store.(*local.Backend); isFolder {
		if store.Token, err = home.ReadToken(from.name); err != nil {
			return err
		}
	}
	_, err = archive.ExportFile(ctx, store, path, secrets.recipients...)
	return err
}

// backUpDatabase goes by way of a temporary folder, so that a copy which is cut short is never taken for a store.
func backUpDatabase(ctx context.Context, from backend.Archiver, dir string) (err error) {
	temporary, err := os.MkdirTemp("", "rouse-backup-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temporary)) }()
	folder, err := local.Open(temporary, local.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	if err := archive.Copy(ctx, from, folder); err != nil {
		return err
	}
	return folder.Backup(ctx, dir)
}

func (a *app) exportCommand() *cobra.Command {
	var secrets protection
	command := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write all of a data folder, a database or a deployment as JSON Lines",
		Long: `Write a consistent snapshot of a data folder, a database or a deployment as JSON
Lines, to a new FILE or to standard output. If there are secrets, such as those of
runtimes and sources, it needs --encrypt-to or --plaintext-secrets.

A deployment goes on accepting events meanwhile, but holds back its wakes and
refuses other changes. Its queued events are included, and any that SQS has set
aside as dead letters are queued again first.`,
		Example: `  rouse export rouse.age --encrypt-to recipients.txt
  rouse export --plaintext-secrets | gzip > rouse.jsonl.gz
  rouse export rouse.age --encrypt-to recipients.txt --stack rouse-prod`,
		Args:              kit.Takes(0, 1),
		ValidArgsFunction: kit.ByPosition(kit.CompleteFiles),
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.readRecipients(&secrets); err != nil {
				return err
			}
			if len(secrets.recipients) > 0 && fileArgument(args) == kit.StandardStream && kit.IsTerminal(a.Stdout) {
				return kit.Usagef("an encrypted export is not text; name a FILE, or redirect the output")
			}
			how := access{mustExist: true, instead: "To export a deployment, give --stack NAME."}
			return a.atLocation(command, how, func(ctx context.Context, from location) error {
				if from.deployed {
					a.Notef("This takes at least 40 seconds. Until it ends, the deployment accepts events, but holds back its wakes.")
				}
				if path := fileArgument(args); path != kit.StandardStream {
					counts, err := archive.ExportFile(ctx, secrets.guard(from.store), path, secrets.recipients...)
					if err != nil {
						return namingKeyFlags(err)
					}
					return a.Result(counts, func() { a.Sayf("Exported %s from %s to %s.", describeCounts(counts), from.name, path) })
				}
				counts, err := archive.Export(ctx, secrets.guard(from.store), a.Stdout, secrets.recipients...)
				if err == nil {
					a.Notef("Exported %s from %s.", describeCounts(counts), from.name)
				}
				return namingKeyFlags(err)
			})
		},
	}
	addLocationFlags(command, "that of the local service")
	secrets.addFlags(command)
	return command
}

func (a *app) importCommand() *cobra.Command {
	var identityFiles []string
	command := &cobra.Command{
		Use:     "import [FILE]",
		Aliases: []string{"restore"},
		Short:   "Load an export or an encrypted backup into an empty store",
		Long: `Load an export or an encrypted backup, from FILE or standard input, into a data
folder, a database or a deployment that holds no data. It never merges, and
nothing runs until all is loaded. "rouse restore" is the same command.

To move a service, stop it before you export it.`,
		Example: `  rouse import rouse.jsonl --data ./restored
  rouse restore monday.age --identity key.txt --data ./restored
  gunzip < rouse.jsonl.gz | rouse import --data ./restored
  rouse import rouse.jsonl --database postgres://rouse@db.example.com/rouse
  rouse import rouse.jsonl --stack rouse-prod`,
		Args:              kit.Takes(0, 1),
		ValidArgsFunction: kit.ByPosition(kit.CompleteFiles),
		RunE: func(command *cobra.Command, args []string) error {
			if info, err := os.Stat(fileArgument(args)); err == nil && info.IsDir() {
				return kit.Usagef(`%s is a folder; if it is a backup, "rouse serve --data" serves it as it is`, args[0])
			}
			if fileArgument(args) == kit.StandardStream && slices.Contains(identityFiles, kit.StandardStream) {
				return kit.Usagef("the export and --identity cannot both be standard input; name a file for one")
			}
			identities, err := a.readIdentities(identityFiles)
			if err != nil {
				return err
			}
			export, err := a.Open(fileArgument(args))
			if err != nil {
				return err
			}
			defer export.Close()
			how := access{instead: "To import into a deployment, give --stack NAME."}
			return a.atLocation(command, how, func(ctx context.Context, into location) error {
				store := &archive.WithToken{Archiver: into.store}
				counts, err := archive.Import(ctx, store, export, identities...)
				if err != nil {
					return namingKeyFlags(fmt.Errorf("%s into %s: %w", kit.InputName(fileArgument(args)), into.name, err))
				}
				if _, isFolder := into.store.(*local.Backend); isFolder && store.Token != "" {
					if err := home.WriteToken(into.name, store.Token); err != nil {
						return err
					}
				}
				return a.reportMove(ctx, into, counts)
			})
		},
	}
	addLocationFlags(command, "the user's data folder")
	command.Flags().StringArrayVarP(&identityFiles, "identity", "i", nil, "decrypt with an age private key from this `FILE`; may be repeated")
	kit.CompleteFlag(command, "identity", kit.CompleteFiles)
	return command
}

func fileArgument(args []string) string {
	if len(args) == 0 {
		return kit.StandardStream
	}
	return args[0]
}

func describeCounts(c archive.Counts) string {
	return wording.List([]string{
		wording.Count(c.Records, "record"), wording.Count(c.Jobs, "job"), wording.Count(c.Messages, "message"), wording.Count(c.Blobs, "blob"),
	}, "and")
}
