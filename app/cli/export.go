package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/internal/table"
)

func exportCommand(c *call) *cobra.Command {
	var system string
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write a run's model as a folder that transformers loads",
		Long: `DIR, which must be new or empty, gets the run's best checkpoint, its tokenizer and
docid table, the search settings in generation_config.json, and a model card
with the Python that searches it.`,
		Example: `  ddro export model/
  ddro export model/ --run sft --set search.beams=20`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, args []string) (err error) {
			if system == "" {
				system, err = defaultRun(w)
				if err != nil {
					return err
				}
			}
			c.warnOfChanges(w, system)
			exported, err := w.Export(ctx, system, args[0])
			if err != nil {
				return err
			}
			return c.print(exported, func(out io.Writer) error {
				_, err := fmt.Fprintln(out, table.Plain(fmt.Sprintf("Wrote %s, step %d, to %s. Its README.md shows how to search it.", system, exported.Step, args[0])))
				return err
			})
		}),
	}
	cmd.Flags().StringVar(&system, "run", "", "export the run of this `name` (default: ddro, else sft)")
	c.completeRuns(cmd, "run")
	return cmd
}
