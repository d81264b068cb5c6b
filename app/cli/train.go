package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/engine/team"
	"ddro/internal/table"
)

var pipelineNames = []string{"tu-sft", "sft", "ddro", "control"}

func trainCommand(c *call) *cobra.Command {
	var names []string
	var queue, onSlurm bool
	var processes int
	locate := func() (team.Place, error) {
		if onSlurm {
			return team.Locate(1)
		}
		return team.Locate(processes)
	}
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train SFT, DDRO and the control",
		Long: `Makes the docids, then trains SFT, DDRO and the control. It skips what is done and
resumes what is not. On Ctrl-C or SIGTERM it saves and stops.`,
		Example: `  ddro train
  ddro train --run sft --set seed=1
  ddro train --processes 4`,
		Args: cobra.NoArgs,
		RunE: c.inTeam(locate, func(ctx context.Context, w *engine.Workspace) error {
			c.warnOfData(w)
			t := &training{progressLine: c.progress, workspace: w}
			if queue {
				if err := w.Training().TrainQueue(ctx, t.observe); err != nil {
					return err
				}
				return c.printRuns(w, t.runs)
			}
			runs, err := runsToTrain(w, names)
			if err != nil {
				return err
			}
			if onSlurm {
				return c.submit(ctx, w, runs, "text")
			}
			if err := w.Training().Train(ctx, runs, t.observe); err != nil {
				return outcome(err)
			}
			if len(t.runs) == 0 {
				c.progress.say("Already trained. A changed setting makes a new run.")
			}
			return c.printRuns(w, runs)
		}),
	}
	cmd.Flags().StringSliceVar(&names, "run", nil, "train only the run of this `name`, and those that it needs; repeatable")
	cmd.Flags().BoolVar(&queue, "queue", false, "train the runs that are queued, until none is left")
	cmd.Flags().BoolVar(&onSlurm, "slurm", false, "submit a Slurm job for each run, and return")
	cmd.Flags().IntVar(&processes, "processes", 0, "share each run among `N` processes, one for each GPU (default: 1, or as many as torchrun or srun started)")
	cmd.MarkFlagsMutuallyExclusive("slurm", "processes")
	cmd.MarkFlagsMutuallyExclusive("run", "queue")
	cmd.MarkFlagsMutuallyExclusive("slurm", "queue")
	c.completeRuns(cmd, "run", pipelineNames[1:]...)
	return cmd
}

// runsToTrain finds the named runs, or with no names today's pipeline.
func runsToTrain(w *engine.Workspace, names []string) ([]*run.Run, error) {
	if len(names) == 0 {
		return w.Pipeline()
	}
	before, _ := w.Runs() // Run, below, reports one that cannot be read.
	var runs, pipeline []*run.Run
	for _, name := range names {
		name, _ = run.CutLast(name)
		// After a change of the data, a stage's name means the old run until today's is made.
		if slices.Contains(pipelineNames, name) && pipeline == nil {
			var err error
			pipeline, err = w.Pipeline()
			if err != nil {
				return nil, err
			}
		}
		r, err := w.Run(name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	// Later stages that were made only in passing would wait in the queue for its next trainer.
	for _, r := range slices.Backward(pipeline) {
		same := func(other *run.Run) bool { return other.ID == r.ID }
		if slices.ContainsFunc(runs, same) {
			break
		}
		if !slices.ContainsFunc(before, same) {
			if err := run.Remove(r); err != nil && !errors.Is(err, run.ErrBusy) {
				return nil, err
			}
		}
	}
	return runs, nil
}

// trained is how a run went. Best and Last are dev checks.
type trained struct {
	Name     string    `json:"name"`
	ID       string    `json:"id"`
	State    run.State `json:"state"`
	Steps    int       `json:"steps"`
	Seconds  float64   `json:"seconds"`
	Best     *check    `json:"best,omitempty"`
	Last     *check    `json:"last,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
}

type check struct {
	Step int      `json:"step"`
	MRR  float64  `json:"MRR@10"`
	KL   *float64 `json:"KL,omitempty"`
}

func summarise(w *engine.Workspace, r *run.Run) (trained, error) {
	h, err := r.History()
	if err != nil {
		return trained{}, err
	}
	t := trained{Name: w.Label(r), ID: r.ID, State: h.State, Steps: h.Step, Seconds: h.Elapsed.Seconds()}
	at := func(point run.Point, found bool) *check {
		if !found {
			return nil
		}
		c := &check{Step: point.Step, MRR: point.Value}
		for _, drift := range h.Series[run.DevKL] {
			if drift.Step == point.Step && finite(drift.Value) {
				c.KL = &drift.Value
			}
		}
		return c
	}
	t.Best, t.Last = at(h.Best()), at(h.Last(run.DevMRR))
	for _, note := range h.Notes {
		t.Warnings = append(t.Warnings, note.Text)
	}
	return t, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (c *call) printRuns(w *engine.Workspace, runs []*run.Run) error {
	summaries := make([]trained, len(runs))
	t := table.Table{Header: []string{"run", "state", "steps", "best step", "dev MRR@10", "time", "id"}}
	for i, r := range runs {
		s, err := summarise(w, r)
		if err != nil {
			return err
		}
		step, mrr := "", ""
		if s.Best != nil {
			step, mrr = strconv.Itoa(s.Best.Step), fmt.Sprintf("%.4f", s.Best.MRR)
			if s.Best.Step == 0 && r.Kind == run.SFT {
				t.Notes = append(t.Notes, s.Name+" is at its best at step 0, the start from the content: training added nothing to it on dev.")
			} else if s.Best.Step == 0 {
				t.Notes = append(t.Notes, s.Name+" is at its best at step 0: it did not improve on the model that it started from.")
			}
		}
		summaries[i] = s
		t.Rows = append(t.Rows, []string{s.Name, s.State.String(), strconv.Itoa(s.Steps), step, mrr, duration(time.Duration(s.Seconds * float64(time.Second))), s.ID})
	}
	if note := run.ControlNote(runs...); note != "" {
		t.Notes = append(t.Notes, note)
	}
	t.Notes = withCaveat(w, t.Notes)
	return c.print(map[string]any{"runs": summaries}, func(out io.Writer) error {
		if len(runs) == 0 {
			c.progress.say("Nothing is queued, or another trainer is at work on the queue.")
			return nil
		}
		return t.Write(out, "text")
	})
}

func withCaveat(w *engine.Workspace, notes []string) []string {
	if caveat := w.Caveat(); caveat != "" {
		return append(notes, caveat)
	}
	return notes
}
