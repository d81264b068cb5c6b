package catalog

import (
	"fmt"
	"slices"

	"ddro/engine/run"
)

// Dependents lists, oldest first, the other runs that start from some runs, match their steps or were
// taught by them, and those that depend on these in turn.
func (c *Catalog) Dependents(runs ...*run.Run) []*run.Run {
	needed := map[string]bool{}
	for _, r := range runs {
		needed[r.ID], needed[r.ID+run.LastSuffix] = true, true
	}
	var dependents []*run.Run
	all := c.list().runs
	// A run that was deleted and trained again is newer than its dependents, so one pass is not enough.
	for found := true; found; {
		found = false
		for _, r := range all {
			if !needed[r.ID] && (needed[r.Parent] || needed[r.Matches] || needed[r.Inputs[teacherKey]] || needed[r.Inputs[negativesKey]]) {
				needed[r.ID], needed[r.ID+run.LastSuffix] = true, true
				dependents, found = append(dependents, r), true
			}
		}
	}
	return dependents
}

// Remove deletes runs, the last first, so that a kill leaves none of Dependents without what it needs. It
// deletes none if one is being trained, or is in Slurm's hands.
func (c *Catalog) Remove(runs ...*run.Run) error {
	for _, r := range runs {
		if job, _ := r.Job(); job.ID != "" && r.State() != run.Done {
			return fmt.Errorf("%s is in Slurm's hands, as %s: cancel it first, with \"scancel %s\"", c.Label(r), job, job.ID)
		}
	}
	defer c.list()
	dependentsFirst := slices.Clone(runs)
	slices.Reverse(dependentsFirst)
	return run.Remove(dependentsFirst...)
}
