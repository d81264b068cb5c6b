package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/exchange"
	"ddro/internal/table"
)

func fetchCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:   "fetch",
		Short: "Download the models and files that the settings name",
		Long: `Fills the Hugging Face cache, so that a node without a network can train. That
node needs the same cache (HF_HOME), and HF_HUB_OFFLINE=1.`,
		Example: `  ddro fetch && HF_HUB_OFFLINE=1 ddro train --slurm`,
		Args:    cobra.NoArgs,
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			fetched, err := w.Fetch(ctx, c.progress.task)
			if len(fetched) == 0 && err == nil {
				c.progress.say("The settings name no model or file, so there is nothing to fetch.")
			}
			return cmp.Or(err, c.print(map[string]any{"fetched": append([]exchange.Fetched{}, fetched...)}, func(out io.Writer) error {
				if len(fetched) == 0 {
					return nil
				}
				t := table.Table{Header: []string{"setting", "name", "path"}}
				for _, f := range fetched {
					t.Rows = append(t.Rows, []string{f.Setting, f.Name, f.Path})
				}
				return t.Write(out, "text")
			}))
		}),
	}
}
