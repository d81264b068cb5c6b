package cli

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/app/cli/internal/output"
	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/eval"
)

func evalCommand(c *call) *cobra.Command {
	var options engine.EvalOptions
	var f reportFlags
	var trec string
	var force bool
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure the runs and BM25 on a split",
		Example: `  ddro eval --split test --baseline sft --format latex
  ddro eval --run ddro --run bm25 --trec out/
  ddro eval --metrics nDCG@10,R@100 --level 2
  ddro eval --over-seeds --baseline sft`,
		Args: cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			options.Baselines, options.Progress = f.baselines, c.progress.task
			if cmd.Flags().Changed("metric") {
				options.Metric = f.metric
			}
			if options.Level < 1 {
				return wrong("--level must be 1 or more, not %d", options.Level)
			}
			if cmd.Flags().Changed("depth") && options.Depth < 1 {
				return wrong("--depth must be 1 or more, not %d", options.Depth)
			}
			if err := options.Check(); err != nil {
				return wrongCall{err}
			}
			return nil
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			c.warnOfData(w)
			var files []output.File
			if trec != "" {
				options.Keep = func(system string, rankings eval.Run) error {
					file, err := runFile(trec, system, rankings)
					files = append(files, file)
					return err
				}
			}
			report, err := w.Evaluate(ctx, options)
			if err != nil {
				return err
			}
			if err := c.writeFiles(w, files, force); err != nil {
				return err
			}
			if err := f.print(c, report); err != nil {
				return err
			}
			if caveat := w.Caveat(); caveat != "" {
				c.progress.say("%s", caveat)
			}
			return nil
		}),
	}
	cmd.Flags().StringSliceVar(&options.Systems, "run", nil, "measure only the system of this `name`; repeatable (default: every run, and bm25)")
	choiceFlag(cmd, &options.Split, "split", "the queries to measure on", corpus.Dev, corpus.Test, corpus.Train)
	f.add(cmd)
	cmd.Flags().BoolVar(&options.OverSeeds, "over-seeds", false, "give the mean and spread of runs that differ only in seed")
	cmd.Flags().StringVar(&trec, "trec", "", "also write each system's rankings as a TREC run file in this `folder`")
	cmd.Flags().BoolVar(&force, "force", false, "let --trec replace files that this workspace did not write")
	cmd.Flags().StringSliceVar(&options.Metrics, "metrics", slices.Clone(eval.Metrics), "the `list` of metrics; any cut-off up to 1000 will do")
	cmd.Flags().IntVar(&options.Level, "level", 1, "the least `grade` that counts as relevant")
	cmd.Flags().IntVar(&options.Depth, "depth", 0, "rank `N` documents a query (default: what the metrics need, and 100 or more with --trec)")
	must(cmd.MarkFlagDirname("trec"))
	c.completeRuns(cmd, "run", engine.Baselines()...)
	c.completeRuns(cmd, "baseline", engine.Baselines()...)
	return cmd
}

// runFile gives a system's rankings as a TREC run file in dir.
func runFile(dir, system string, rankings eval.Run) (output.File, error) {
	path := filepath.Join(dir, strings.ReplaceAll(system, "/", "-")+".run")
	var text bytes.Buffer
	if err := rankings.Write(&text, system); err != nil {
		return output.File{}, fmt.Errorf("%s: %w", path, err)
	}
	return output.File{Path: path, Content: text.Bytes()}, nil
}

func (c *call) writeFiles(w *engine.Workspace, files []output.File, force bool) error {
	ledger := output.Ledger(filepath.Join(w.Dir(), "cache", "written"))
	if err := ledger.Write(files, force); err != nil {
		return err
	}
	for _, file := range files {
		c.progress.say("Wrote %s", file.Path)
	}
	return nil
}
