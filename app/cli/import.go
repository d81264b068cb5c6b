package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/exchange"
	"ddro/internal/table"
)

func importCommand(c *call) *cobra.Command {
	var options exchange.ImportOptions
	cmd := &cobra.Command{
		Use:   "import CHECKPOINT|RUNFILE",
		Short: "Add a Hugging Face checkpoint or a TREC run file as a run",
		Long: `A checkpoint, by folder or hub name, comes with its docid table. It is searched as
the paper's authors search theirs, and scored with and without output scaling.
With a test set it needs no corpus: where there is no workspace, one is made.
A file may be named on the hub, as hf://datasets/owner/name/path.`,
		Example: `  ddro -C w import path/to/checkpoint --docids docids.txt --test-set test.jsonl
  ddro import path/to/checkpoint --docids docids.txt --set search.beams=50
  ddro import dense.trec --name dense`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, release := untilSignal(cmd.Context())
			defer release()
			options.Source, options.Set, options.Progress = args[0], c.set, c.progress.task
			imported, err := engine.Import(ctx, c.folder(), options)
			if errors.Is(err, context.Canceled) {
				err = errors.New("interrupted")
			}
			if err != nil && imported.ID != "" {
				return fmt.Errorf("%s was imported, but not scored: %w", imported.Run, err)
			} else if err != nil {
				return err
			}
			imported.Report = withoutQueries(imported.Report)
			err = c.print(imported, func(out io.Writer) error { return writeImported(out, imported) })
			c.progress.say("Next: ddro -C %s eval, or the TUI: ddro -C %[1]s", shellWord(c.folder()))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Docids, "docids", "", "the checkpoint's docid table, a `file` of [id]<TAB>594,858,1 (default: its docids.tsv)")
	flags.StringVar(&options.TestSet, "test-set", "", "score it on this JSONL `file` of input_ids, query_id and doc_id (default: dev)")
	flags.StringVar(&options.Name, "name", "", "the run's `name` (default: that of the folder or file)")
	splitFlag(cmd, &options.Split)
	return cmd
}

func writeImported(out io.Writer, imported exchange.Imported) error {
	_, err := fmt.Fprintf(out, "Imported as %s.\n\n", table.Plain(imported.Run))
	if err == nil && len(imported.Systems) > 0 {
		err = imported.Write(out, "text")
	}
	for _, note := range imported.Notes {
		if err == nil {
			_, err = fmt.Fprintln(out, table.Plain(note))
		}
	}
	return err
}
