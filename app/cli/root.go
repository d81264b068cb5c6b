package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ddro/app"
	"ddro/app/cli/internal/quiet"
)

// version is set by the linker in a release. Otherwise Go's own record of the build is used.
var version string

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func rootCommand(c *call) *cobra.Command {
	root := &cobra.Command{
		Use:   "ddro",
		Short: "A workbench for generative retrieval",
		Long: `ddro trains a generative retriever with SFT and DDRO, searches with it, explains
its misses and tunes β. With no command it opens the TUI, on the workspace here
or else on the demo's.`,
		Example: `  ddro
  ddro init w --data path/to/collection && ddro -C w train
  ddro -C w eval --split test --baseline sft`,
		Version:       programVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return c.openTUI(cmd.Context()) },
	}
	root.SetVersionTemplate("ddro {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "dir", "C", "", "the workspace's `folder` (default: this one)")
	flags.BoolVar(&c.json, "json", false, "print the result as JSON")
	flags.StringArrayVar(&c.set, "set", nil, "override a setting, as `key=value`; repeatable")
	must(root.MarkPersistentFlagDirname("dir"))
	must(root.RegisterFlagCompletionFunc("set", completeSettings))
	return root
}

func (c *call) openTUI(ctx context.Context) error {
	if c.json {
		return wrong("--json needs a command, such as eval or search")
	}
	typed := quiet.Ask()
	ctx, release := untilSignal(ctx)
	defer release()
	return app.Run(ctx, app.Options{Dir: c.dir, Set: c.set, Typed: typed})
}
