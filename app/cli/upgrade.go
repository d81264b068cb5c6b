package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/internal/table"
)

func upgradeCommand(c *call) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "upgrade",
		Short: "Move an older workspace to the current defaults",
		Long: `A workspace keeps the defaults that it was made with. This gives each setting that
still has its old default the current one, and keeps those that you changed or
give with --set. It trains nothing, and every run stays.`,
		Example: `  ddro upgrade --dry-run
  ddro upgrade && ddro train`,
		Args: cobra.NoArgs,
		RunE: c.inWorkspace(func(_ context.Context, w *engine.Workspace, _ []string) error {
			upgrade, err := w.PlanUpgrade(c.set...)
			if err == nil && !dryRun {
				err = upgrade.Apply()
			}
			if err != nil {
				return err
			}
			written := !dryRun && len(upgrade.Changes) > 0
			return c.print(map[string]any{"changes": upgrade.Changes, "written": written}, func(out io.Writer) error {
				if len(upgrade.Changes) == 0 {
					c.progress.say("There is nothing to upgrade: no setting has an old default.")
					return nil
				}
				return changesTable(upgrade.Changes, written).Write(out, "text")
			})
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the changes, and make none")
	return cmd
}

func changesTable(changes []engine.Change, written bool) table.Table {
	t := table.Table{Header: []string{"setting", "from", "to"}, Notes: []string{"Nothing was written."}}
	for _, change := range changes {
		t.Rows = append(t.Rows, []string{change.Key, change.From, change.To})
	}
	if written {
		t.Notes[0] = `These are now in ddro.toml, and "ddro train" makes their runs. The old runs stay: "ddro runs" gives their new names.`
	}
	return t
}
