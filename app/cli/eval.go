package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/eval"
)

func evalCommand(c *call) *cobra.Command {
	var options engine.EvalOptions
	var f reportFlags
	var trec string
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure the runs and BM25 on a split",
		Example: `  ddro eval --split test --baseline sft --format latex
  ddro eval --run ddro --run bm25 --trec out/
  ddro eval --over-seeds --baseline sft`,
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error { return f.spell(eval.Metrics) },
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			c.warnOfData(w)
			options.Baseline, options.Metric, options.Progress = f.baseline, f.metric, c.progress.task
			report, err := w.Evaluate(ctx, options)
			if err != nil {
				return err
			}
			if trec != "" {
				if err := c.writeRunFiles(ctx, w, report, trec); err != nil {
					return err
				}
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
	must(cmd.MarkFlagDirname("trec"))
	c.completeRuns(cmd, "run", engine.Baselines()...)
	c.completeRuns(cmd, "baseline", engine.Baselines()...)
	return cmd
}

func (c *call) writeRunFiles(ctx context.Context, w *engine.Workspace, report eval.Report, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, system := range report.Systems {
		names := system.MeanOf
		if len(names) == 0 {
			names = []string{system.Name}
		}
		for _, name := range names {
			rankings, err := w.Rankings(ctx, name, report.Split, c.progress.task)
			if err != nil {
				return err
			}
			var text bytes.Buffer
			path := filepath.Join(dir, name+".run")
			if err := rankings.Write(&text, name); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if err := renameio.WriteFile(path, text.Bytes(), 0o666); err != nil {
				return err
			}
			c.progress.say("Wrote %s", path)
		}
	}
	return nil
}
