package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/run"
)

// Submit gives a job to each run that is not done and has none. The runs must include all that they
// need, and come after them. Runs of a kind that wait for the same jobs become a job array.
func (c Cluster) Submit(ctx context.Context, runs []*run.Run, needs func(*run.Run) ([]*run.Run, error)) error {
	user, err := c.check()
	if err != nil {
		return err
	}
	if err := Check(ctx, c.Workspace, runs); err != nil {
		return err
	}
	jobs := map[string]run.Job{} // of the unfinished runs, by run ID
	var batches []*batch
	for _, r := range runs {
		switch h, err := r.History(); {
		case err != nil:
			return err
		case h.Job.ID != "":
			jobs[r.ID] = h.Job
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
		if err := c.submit(ctx, user, b, jobs); err != nil {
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
func (c Cluster) submit(ctx context.Context, user options, b *batch, jobs map[string]run.Job) error {
	var after []run.Job
	var ids []string
	for _, needed := range b.needed {
		if job, unfinished := jobs[needed.ID]; unfinished {
			after, ids = append(after, job), append(ids, job.ID)
		}
	}
	user, err := user.beside(after, jobs)
	if err != nil {
		return err
	}
	submitted, err := c.sbatch(ctx, user, b.runs, ids)
	for i, job := range submitted {
		r := b.runs[i]
		jobs[r.ID] = job
		err = errors.Join(err, r.SetJob(job), r.Requeue())
	}
	return err
}

// beside sends a job to the cluster of the jobs that it waits for, since an id means another job elsewhere.
// Where the user offers several clusters, a job that waits for none joins the others, as a later one may need both.
func (o options) beside(after []run.Job, others map[string]run.Job) (options, error) {
	offered, _ := o.value(clusterOption)
	cluster := ""
	for _, job := range others {
		if job.Cluster > cluster && (offered == "all" || slices.Contains(strings.Split(offered, ","), job.Cluster)) {
			cluster = job.Cluster
		}
	}
	for _, job := range after {
		cluster = after[0].Cluster
		if job.Cluster != cluster || cluster == "" && offered != "" {
			return nil, fmt.Errorf("it must wait for job %s, which may be on another cluster: submit it once that has finished", job.ID)
		}
	}
	if cluster == "" {
		return o, nil
	}
	return append(slices.Clip(o), "--clusters="+cluster), nil
}
