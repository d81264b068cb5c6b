package jobs

import (
	"context"

	"ddro/engine"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/views/train"
)

// Keeper is the part of a workspace that the Train pane needs.
type Keeper interface {
	Label(*run.Run) string
	PlanRemoval(names ...string) (engine.Removal, error)
	PlanUpgrade(assignments ...string) (engine.Upgrade, error)
}

type trainJobs struct {
	Keeper
	changed func()
}

// Train returns the Train pane's jobs. They call changed after deleting runs or editing the settings.
func Train(workspace Keeper, changed func()) []Job {
	j := trainJobs{workspace, changed}
	return []Job{For(j.planRemoval), For(j.remove), For(j.findOldDefaults), For(j.upgrade)}
}

func (j trainJobs) planRemoval(_ context.Context, in train.PlanRemoval, _ progress.Reporter) (train.Removal, error) {
	plan, err := j.PlanRemoval(in.ID)
	if err != nil {
		return train.Removal{}, err
	}
	removal := train.Removal{Label: j.Label(plan.Runs[0]), Bytes: plan.Bytes, Apply: plan.Apply}
	for _, r := range plan.Dependents {
		removal.Dependents = append(removal.Dependents, j.Label(r))
	}
	return removal, nil
}

func (j trainJobs) remove(_ context.Context, in train.Removal, _ progress.Reporter) (none any, err error) {
	defer j.changed()
	return nil, in.Apply()
}

func (j trainJobs) findOldDefaults(context.Context, train.FindOldDefaults, progress.Reporter) ([]train.Change, error) {
	plan, err := j.PlanUpgrade()
	var changes []train.Change
	for _, change := range plan.Changes {
		changes = append(changes, train.Change(change))
	}
	return changes, err
}

func (j trainJobs) upgrade(context.Context, train.Upgrade, progress.Reporter) (none any, err error) {
	defer j.changed()
	plan, err := j.PlanUpgrade()
	if err != nil {
		return nil, err
	}
	return nil, plan.Apply()
}
