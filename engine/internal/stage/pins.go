package stage

import (
	"context"
	"maps"

	"ddro/engine/hub"
	"ddro/engine/run"
)

// pinned returns a context under which a run reads the hub at the commits that it, or the runs that it
// follows from, have read before. So a branch that moves changes only new pipelines.
func (t *Trainer) pinned(ctx context.Context, r *run.Run) (context.Context, error) {
	pins, err := t.pins(r)
	if err != nil {
		return nil, err
	}
	return hub.WithPins(ctx, pins), nil
}

func (t *Trainer) pins(r *run.Run) (*hub.Pins, error) {
	lineage := []*run.Run{r}
	for _, id := range []string{r.Matches, r.Parent} {
		if earlier, err := t.Catalog.Run(id); id != "" && err == nil { // a missing one is reported when it is needed
			lineage = append([]*run.Run{earlier}, lineage...)
		}
	}
	// A run with a checkpoint and no record of some name began in format 1, which took the cache's commit.
	_, resuming := r.Latest()
	pins := &hub.Pins{Commits: map[string]string{}, Save: r.SetCommits, AsCached: resuming}
	for _, one := range lineage {
		commits, err := one.Commits()
		if err != nil {
			return nil, err
		}
		maps.Copy(pins.Commits, commits)
	}
	return pins, nil
}

// checkAhead is checkInputs for a run whose turn has not come.
func (t *Trainer) checkAhead(ctx context.Context, r *run.Run) error {
	ctx, err := t.pinned(ctx, r)
	if err != nil {
		return err
	}
	return t.checkInputs(ctx, r)
}
