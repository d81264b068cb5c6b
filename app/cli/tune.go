package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/internal/sweep"
)

type tuneOptions struct {
	grid                            sweep.Grid
	control, report, write, onSlurm bool
	format                          string
}

func tuneCommand(c *call) *cobra.Command {
	var betas, seeds, axes []string
	var o tuneOptions
	cmd := &cobra.Command{
		Use:   "tune",
		Short: "Train one DDRO run for each β, or each point of a grid",
		Long: `Trains a trial for each value, from the same SFT run and seed, and compares them on
dev. Trials that are done are not trained again.`,
		Example: `  ddro tune --beta 0.4,1.6,6.4,25.6
  ddro tune --beta 0.2,0.4 --seeds 0,1,2 --control --write
  ddro tune --beta 0.4,1.6,6.4,25.6 --seeds 0,1,2 --report --format latex
  ddro tune --grid ddro.objective=pairwise,softmax --grid control.learning_rate=1e-4,5e-4`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if len(betas) > 0 {
				axes = slices.Insert(axes, 0, "ddro.beta="+strings.Join(betas, ","))
			}
			if len(seeds) > 0 {
				axes = append(axes, sweep.SeedKey+"="+strings.Join(seeds, ","))
			}
			if len(axes) == 0 {
				return wrong("tune needs values to try: --beta 0.1,0.4, --seeds 0,1,2 or --grid key=a,b")
			}
			o.grid, err = sweep.ParseGrid(axes)
			if err != nil {
				return wrongCall{err}
			}
			return nil
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error { return c.tune(ctx, w, o) }),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&betas, "beta", nil, "the `values` of β to try")
	flags.StringSliceVar(&seeds, "seeds", nil, "repeat it all, SFT included, with these `seeds`, and give mean and spread")
	flags.StringArrayVar(&axes, "grid", nil, "try a setting's values, as `key=a,b`; repeatable; control.* settings make controls")
	flags.BoolVar(&o.control, "control", false, "also train each trial's matched control")
	flags.BoolVar(&o.report, "report", false, "score only the winner, its SFT and its control on test, over the same seeds")
	flags.BoolVar(&o.write, "write", false, "write the winner's settings into ddro.toml")
	flags.BoolVar(&o.onSlurm, "slurm", false, "submit the trials as a Slurm job array that waits for SFT, and return")
	cmd.MarkFlagsMutuallyExclusive("slurm", "write")
	cmd.MarkFlagsMutuallyExclusive("slurm", "report")
	formatFlag(cmd, &o.format)
	must(cmd.RegisterFlagCompletionFunc("grid", completeSettings))
	return cmd
}

func (c *call) tune(ctx context.Context, w *engine.Workspace, o tuneOptions) error {
	c.warnOfData(w)
	if err := o.grid.Check(w.Config()); err != nil {
		return wrongCall{err}
	}
	if o.report && len(w.Corpus().Split(corpus.Test)) == 0 {
		return errors.New("the collection has no test queries, so there is nothing to report on: leave out --report")
	}
	plan, err := sweep.NewPlan(w, o.grid, o.control)
	if err != nil {
		return err
	}
	if o.onSlurm {
		return c.submit(ctx, w, plan.Runs, o.format)
	}
	result, err := c.trainAndMeasure(ctx, w, plan)
	if err == nil && o.report {
		result, err = c.reportOnTest(ctx, w, plan, result)
	}
	if err != nil {
		return err
	}
	if o.write && len(result.Settings) > 0 {
		if err := w.Configure(result.Settings...); err != nil {
			return err
		}
		result.Written = true
	}
	if o.write && o.report {
		c.progress.say("%s", result.writtenNote()) // it has no place in a table for a paper
	}
	return c.print(result, func(out io.Writer) error {
		if o.report {
			return result.writeTestTable(out, w, o.format)
		}
		return result.devTable(w, o.write).Write(out, o.format)
	})
}

func (c *call) trainAndMeasure(ctx context.Context, w *engine.Workspace, plan *sweep.Plan) (*tuneResult, error) {
	t := &training{progressLine: c.progress, workspace: w}
	if err := w.Training().Train(ctx, plan.Runs, t.observe); err != nil {
		return nil, outcome(err)
	}
	return measureOnDev(ctx, w, plan, c.progress.task)
}
