package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ddro/engine/run"
)

// Submit gives a job to each of the runs, and to each run that they need, unless it is done or has
// one. Runs that wait for the same jobs become a job array. It returns all those runs, each after
// those that it needs.
func (c Cluster) Submit(ctx context.Context, runs []*run.Run, needs func(*run.Run) ([]*run.Run, error)) ([]*run.Run, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	p := plan{needs: needs, needed: map[string][]*run.Run{}}
	if err := p.add(runs); err != nil {
		return nil, err
	}
	if err := Check(ctx, c.Workspace, p.runs); err != nil {
		return nil, err
	}
	waiting, jobs, err := p.survey()
	if err != nil {
		return nil, err
	}
	for len(waiting) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The first one's needs come before it in the plan, and so have their jobs by now.
		first := waiting[0]
		alike := func(r *run.Run) bool {
			return r.Kind == first.Kind && slices.EqualFunc(p.needed[r.ID], p.needed[first.ID], func(a, b *run.Run) bool { return a.ID == b.ID })
		}
		var batch []*run.Run
		for _, r := range waiting {
			if alike(r) {
				batch = append(batch, r)
			}
		}
		var after []string
		for _, need := range p.needed[first.ID] {
			if id, unfinished := jobs[need.ID]; unfinished {
				after = append(after, id)
			}
		}
		submitted, err := c.sbatch(ctx, batch, after)
		if err != nil {
			return nil, fmt.Errorf("submitting run %s: %w", first.ID, err)
		}
		for i, r := range batch {
			jobs[r.ID] = submitted[i].ID
			err = errors.Join(err, r.SetJob(submitted[i]), r.Requeue())
		}
		if err != nil {
			return nil, err
		}
		waiting = slices.DeleteFunc(waiting, alike)
	}
	return p.runs, nil
}

// plan is runs in an order that they can be trained in.
type plan struct {
	needs  func(*run.Run) ([]*run.Run, error)
	runs   []*run.Run
	needed map[string][]*run.Run // by run ID
}

func (p *plan) add(runs []*run.Run) error {
	for _, r := range runs {
		if _, known := p.needed[r.ID]; known {
			continue
		}
		needed, err := p.needs(r)
		if err != nil {
			return err
		}
		p.needed[r.ID] = needed
		if err := p.add(needed); err != nil {
			return err
		}
		p.runs = append(p.runs, r)
	}
	return nil
}

// survey finds the runs that lack a job, and by run ID the jobs of the unfinished others.
func (p *plan) survey() (waiting []*run.Run, jobs map[string]string, err error) {
	jobs = map[string]string{}
	for _, r := range p.runs {
		switch h, err := r.History(); {
		case err != nil:
			return nil, nil, err
		case h.Job.ID != "":
			jobs[r.ID] = h.Job.ID
		case h.State == run.Running:
			return nil, nil, fmt.Errorf("run %s is %w outside Slurm: wait for it, or stop it", r.ID, run.ErrBusy)
		case h.State != run.Done:
			waiting = append(waiting, r)
		}
	}
	return waiting, jobs, nil
}
