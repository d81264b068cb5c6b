package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ddro/engine/run"
)

// Submit gives a job to each run that is not done and has none. The runs must include all that they
// need, and come after them. Runs of a kind that wait for the same jobs become a job array.
func (c Cluster) Submit(ctx context.Context, runs []*run.Run, needs func(*run.Run) ([]*run.Run, error)) error {
	if err := c.check(); err != nil {
		return err
	}
	if err := Check(ctx, c.Workspace, runs); err != nil {
		return err
	}
	jobs := map[string]string{} // of the unfinished runs, by run ID
	var batches []*batch
	for _, r := range runs {
		switch h, err := r.History(); {
		case err != nil:
			return err
		case h.Job.ID != "":
			jobs[r.ID] = h.Job.ID
		case h.State == run.Running:
			return fmt.Errorf("run %s is %w outside Slurm: wait for it, or stop it", r.ID, run.ErrBusy)
		case h.State != run.Done:
			needed, err := needs(r)
			if err != nil {
				return err
			}
			batches = join(batches, r, needed)
		}
	}
	for _, b := range batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.submit(ctx, b, jobs); err != nil {
			return fmt.Errorf("submitting run %s: %w", b.runs[0].ID, err)
		}
	}
	return nil
}

// A batch is runs of one kind that need the same others.
type batch struct{ runs, needed []*run.Run }

func join(batches []*batch, r *run.Run, needed []*run.Run) []*batch {
	for _, b := range batches {
		if b.runs[0].Kind == r.Kind && slices.EqualFunc(b.needed, needed, func(x, y *run.Run) bool { return x.ID == y.ID }) {
			b.runs = append(b.runs, r)
			return batches
		}
	}
	return append(batches, &batch{[]*run.Run{r}, needed})
}

// submit records the batch's jobs in its runs' folders, and adds them to jobs.
func (c Cluster) submit(ctx context.Context, b *batch, jobs map[string]string) error {
	var after []string
	for _, needed := range b.needed {
		if id, unfinished := jobs[needed.ID]; unfinished {
			after = append(after, id)
		}
	}
	submitted, err := c.sbatch(ctx, b.runs, after)
	for i, job := range submitted {
		r := b.runs[i]
		jobs[r.ID], err = job.ID, errors.Join(err, r.SetJob(job), r.Requeue())
	}
	return err
}
