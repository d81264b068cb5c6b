package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/run"
)

func tuneCommand(c *call) *cobra.Command {
	var betas, seeds, axes []string
	var control, write, onSlurm bool
	var format string
	var g grid
	cmd := &cobra.Command{
		Use:   "tune",
		Short: "Train one DDRO run for each β, or each point of a grid",
		Long: `Trains a trial for each value, from the same SFT run and seed, and compares them on
dev. Trials that are done are not trained again.`,
		Example: `  ddro tune --beta 0.1,0.4,1
  ddro tune --beta 0.2,0.4 --seeds 0,1,2 --control --write
  ddro tune --grid ddro.objective=pairwise,softmax --grid control.learning_rate=1e-4,5e-4`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if len(betas) > 0 {
				axes = slices.Insert(axes, 0, "ddro.beta="+strings.Join(betas, ","))
			}
			if len(seeds) > 0 {
				axes = append(axes, seedKey+"="+strings.Join(seeds, ","))
			}
			if len(axes) == 0 {
				return wrong("tune needs values to try: --beta 0.1,0.4, --seeds 0,1,2 or --grid key=a,b")
			}
			g, err = parseGrid(axes)
			return err
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			c.warnOfData(w)
			s, err := planStudy(w, g, control)
			if err != nil {
				return err
			}
			if onSlurm {
				return c.submit(ctx, w, s.runs, format)
			}
			t := &training{progress: c.progress, workspace: w}
			if err := w.Train(ctx, s.runs, t.observe); err != nil {
				return outcome(err)
			}
			result, err := s.measure(ctx, w, c.progress.task)
			if err != nil {
				return err
			}
			if write && len(result.Settings) > 0 {
				if err := w.Configure(result.Settings...); err != nil {
					return err
				}
				result.Written = true
			}
			return c.print(result, func(out io.Writer) error { return result.table(w, write).Write(out, format) })
		}),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&betas, "beta", nil, "the `values` of β to try")
	flags.StringSliceVar(&seeds, "seeds", nil, "repeat it all, SFT included, with these `seeds`, and give mean and spread")
	flags.StringArrayVar(&axes, "grid", nil, "try a setting's values, as `key=a,b`; repeatable; control.* settings make controls")
	flags.BoolVar(&control, "control", false, "also train each trial's matched control")
	flags.BoolVar(&write, "write", false, "write the winner's settings into ddro.toml")
	flags.BoolVar(&onSlurm, "slurm", false, "submit the trials as a Slurm job array that waits for SFT, and return")
	cmd.MarkFlagsMutuallyExclusive("slurm", "write")
	formatFlag(cmd, &format)
	must(cmd.RegisterFlagCompletionFunc("grid", completeSettings))
	return cmd
}

// A study is the runs of a grid.
type study struct {
	runs   []*run.Run          // to train, in order
	points map[string][]string // by run ID: its assignments, but for the seed
}

// planStudy makes or finds the runs.
func planStudy(w *engine.Workspace, g grid, control bool) (*study, error) {
	if err := g.check(w.Config()); err != nil {
		return nil, err
	}
	s := &study{points: map[string][]string{}}
	add := func(r *run.Run, point []string) {
		if _, known := s.points[r.ID]; !known {
			s.runs, s.points[r.ID] = append(s.runs, r), point
		}
	}
	for _, seed := range points(g.seeds) {
		for _, point := range points(g.trials...) {
			trial, err := w.Trial(slices.Concat(point, seed)...)
			if err != nil {
				return nil, err
			}
			add(trial, point)
		}
	}
	if !control && len(g.controls) == 0 {
		return s, nil
	}
	for _, trial := range toMatch(s.runs, w.Config().DDRO.Beta) {
		for _, point := range points(g.controls...) {
			r, err := w.Control(trial, point...)
			if err != nil {
				return nil, err
			}
			add(r, point)
		}
	}
	return s, nil
}

// toMatch picks the trials that need a control of their own. β plays no part in a control unless it
// stops a trial early, so trials that differ only in β share one: that of today's β, if it is there.
func toMatch(trials []*run.Run, beta float64) (picked []*run.Run) {
	places := map[string]int{}
	for _, trial := range trials {
		settings := trial.Settings
		if settings.DDRO.Patience == 0 {
			settings.DDRO.Beta = 0
		}
		key := fmt.Sprint(trial.Parent, settings.Assignments("ddro", "bm25", "seed"))
		if i, found := places[key]; !found {
			places[key], picked = len(picked), append(picked, trial)
		} else if trial.Settings.DDRO.Beta == beta {
			picked[i] = trial
		}
	}
	return picked
}
