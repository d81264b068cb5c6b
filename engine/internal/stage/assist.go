package stage

import (
	"context"
	"fmt"
	"path/filepath"

	"ddro/engine/internal/encoder"
	"ddro/engine/internal/models"
	"ddro/engine/team"
	"ddro/engine/tensor"
)

// Join has the processes meet in the workspace's cache.
func (t *Trainer) Join(ctx context.Context, place team.Place) (*team.Team, error) {
	group, err := team.Join(ctx, place, filepath.Join(t.Dir.Cache(), "processes"))
	if err != nil {
		return nil, err
	}
	// Under srun a process may see only its own GPU. A device that cannot be had fails the run itself.
	options, _ := models.Compute(t.Today())
	if options.Device >= tensor.CUDA && place.First() && place.Launcher != team.Srun && group.Local > tensor.GPUs() {
		group.Close()
		return nil, fmt.Errorf(`each of the %d processes here needs a GPU, and there are %d: start fewer, or set device = "cpu"`, group.Local, tensor.GPUs())
	}
	return group, nil
}

// Assist is the life of any process of a team but the first. It writes to no run.
func (t *Trainer) Assist(group *team.Team) error {
	return group.Serve(t.offerReplica(group), t.offerDrawing(), t.Supervised.Pseudo.Offer(), encoder.Offer(t.Today(), t.Dir.Cache()))
}

// assisting gives an attempt that has no turn, and can only read the run.
func (t *Trainer) assisting(id string) (*attempt, error) {
	t.Catalog.Forget()
	r, err := t.Catalog.Run(id)
	if err != nil {
		return nil, err
	}
	own, err := t.onQueriesOf(r)
	return &attempt{trainer: own, run: r, log: &journal{run: r}}, err
}

// hardware reads like "cpu bf16", or "4 × cuda bf16".
func (t *Trainer) hardware(group *team.Team) string {
	if group == nil {
		return models.Hardware(t.Today())
	}
	return fmt.Sprintf("%d × %s", group.Size, models.Hardware(t.Today()))
}
