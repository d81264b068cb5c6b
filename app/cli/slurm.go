package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/engine/slurm"
	"ddro/engine/team"
	"ddro/internal/table"
)

const jobCommandName = "slurm-job"

// submission is where a run stands after --slurm. One that is done has no job.
type submission struct {
	Name  string    `json:"name"`
	ID    string    `json:"id"`
	State run.State `json:"state"`
	Job   run.Job   `json:"job,omitzero"`
	Log   string    `json:"log,omitempty"`
}

// submit gives Slurm those of the runs that it does not have yet, and prints where all stand.
func (c *call) submit(ctx context.Context, w *engine.Workspace, runs []*run.Run, format string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	command := []string{program, jobCommandName, "--dir", w.Dir()}
	for _, assignment := range c.set {
		command = append(command, "--set", assignment)
	}
	settings := w.Config()
	onGPU := slurm.AsksForGPU(settings.Slurm)
	if onGPU && settings.Device == "auto" { // a job that holds a GPU must not fall back on the CPU
		command = append(command, "--set", "device=cuda")
	}
	if slurm.Tasks(settings.Slurm) > 1 {
		command = append(command, "--srun")
	}
	// Not every cluster confines a job to its CPUs.
	if settings.Threads == 0 && settings.Slurm.CPUs > 0 {
		command = append(command, "--set", fmt.Sprint("threads=", settings.Slurm.CPUs))
	}
	runs, err = w.Training().Submit(ctx, runs, append(command, "--"))
	if err != nil {
		return err
	}

	submissions := make([]submission, len(runs))
	t := table.Table{Header: []string{"run", "state", "Slurm", "id"}}
	for i, r := range runs {
		h, err := r.History()
		if err != nil {
			return err
		}
		submissions[i] = submission{Name: w.Label(r), ID: r.ID, State: h.State, Job: h.Job}
		if h.Job.ID != "" {
			submissions[i].Log = slurm.Log(w.Dir(), h.Job)
			t.Notes = []string{
				"Watch them in the TUI. Once all are done, this command without --slurm prints the results.",
				"The jobs' logs are in " + filepath.Dir(submissions[i].Log) + ".",
			}
		}
		t.Rows = append(t.Rows, []string{w.Label(r), h.State.String(), h.Job.String(), r.ID})
	}
	if t.Notes != nil && !onGPU && settings.Device != "cpu" {
		t.Notes = append(t.Notes, "The jobs ask for no GPU. To train on one, cancel them and set slurm.gpus = 1.")
	}
	return c.print(map[string]any{"runs": submissions}, func(out io.Writer) error { return t.Write(out, format) })
}

// jobCommand is what a Slurm job runs.
func jobCommand(c *call) *cobra.Command {
	var task *slurm.Task
	var underSrun bool
	locate := func() (team.Place, error) {
		if underSrun {
			return team.LocateTask()
		}
		return team.Locate(1)
	}
	cmd := &cobra.Command{
		Use:    jobCommandName + " RUN...",
		Hidden: true,
		Args:   cobra.MinimumNArgs(1),
		PreRunE: func(_ *cobra.Command, runs []string) (err error) {
			task, err = slurm.Enter(runs)
			return err
		},
		RunE: c.inTeam(locate, func(ctx context.Context, w *engine.Workspace) error {
			t := &training{progressLine: c.progress, workspace: w}
			err := w.Training().TrainJob(ctx, task, t.observe)
			if errors.Is(err, context.Canceled) {
				return errors.New("the job was cancelled, and its state is saved; submit the run again to resume it")
			}
			return outcome(err)
		}),
	}
	cmd.Flags().BoolVar(&underSrun, "srun", false, "this is one of the job's several tasks")
	return cmd
}
