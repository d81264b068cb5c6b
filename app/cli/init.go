package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/internal/table"
)

func initCommand(c *call) *cobra.Command {
	var options engine.InitOptions
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Check a collection and make a workspace for it",
		Long: `Reads the collection, reports what it found, and writes a commented ddro.toml in
DIR. The kind of docid, the width and the training are fitted to the collection,
but for any --set values. It never overwrites a ddro.toml.`,
		Example: `  ddro init w --data path/to/beir-folder
  ddro init w --data notes/ --preset small --set docid.kind=pq`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := c.folder()
			if len(args) > 0 && filepath.IsAbs(args[0]) {
				dir = args[0]
			} else if len(args) > 0 {
				dir = filepath.Join(dir, args[0])
			}
			if !(options.Minutes >= 0) {
				return wrong("--minutes must be above 0, not %g", options.Minutes)
			}
			options.Set, options.Progress = c.set, c.progress.task
			report, err := engine.Init(dir, options)
			if err != nil {
				return err
			}
			err = c.print(report, func(out io.Writer) error {
				_, err := fmt.Fprintln(out, strings.Join(report.Lines(), "\n"))
				return err
			})
			c.progress.say("Wrote %s. Next: ddro -C %s train, or the TUI: ddro -C %[2]s", filepath.Join(dir, "ddro.toml"), shellWord(dir))
			return err
		},
	}
	cmd.Flags().StringVar(&options.Data, "data", "", "the collection's folder or corpus file, as a `path` (default: the demo corpus)")
	cmd.Flags().Float64Var(&options.Minutes, "minutes", 0, "fit the width and the steps to a budget of `N` minutes for all three runs")
	choiceFlag(cmd, &options.Preset, "preset", "the model and its recipe", "tiny", "small", "paper", "demo")
	return cmd
}

// shellWord quotes text for a command that the user may paste.
func shellWord(text string) string {
	text = table.Plain(text)
	if strings.ContainsAny(text, " !\"#$&'()*;<>?[\\]^`{|}~") {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
