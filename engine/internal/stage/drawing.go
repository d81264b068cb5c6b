package stage

import (
	"context"

	"ddro/engine/hub"
	"ddro/engine/internal/models"
	"ddro/engine/internal/trainset"
	"ddro/engine/team"
	"ddro/engine/train"
)

// drawing makes a step's lists, for the run with some ID. They follow from the step alone, so each process takes another.
const drawing team.Job[string, int, []train.List] = "drawing lists"

// drawLists gives each step's lists, quickest when asked in order.
func (a *attempt) drawLists(ctx context.Context, draw *trainset.Draw) (lists func(step int) ([]train.List, error), free func(), err error) {
	own, unload, err := a.drawer(draw)
	if err != nil {
		return nil, nil, err
	}
	shared, err := drawing.Start(ctx, a.run.ID, own)
	if err != nil {
		unload()
		return nil, nil, err
	}
	var drawn [][]train.List // for the steps from first on
	first := 0
	lists = func(step int) ([]train.List, error) {
		if step < first || step >= first+len(drawn) {
			steps := make([]int, shared.Processes())
			for i := range steps {
				steps[i] = step + i
			}
			more, err := shared.Each(ctx, steps)
			if err != nil {
				return nil, err
			}
			first, drawn = step, more
		}
		return drawn[step-first], nil
	}
	return lists, func() { shared.Close(); unload() }, nil
}

func (a *attempt) drawer(draw *trainset.Draw) (_ team.Work[int, []train.List], free func(), err error) {
	model, err := a.loadFrozenReference()
	if err != nil {
		return nil, nil, err
	}
	reference := models.Policy(model, a.docids, a.run.Settings)
	return func(ctx context.Context, step int) ([]train.List, error) { return draw.Lists(ctx, reference, step) }, model.Close, nil
}

func (t *Trainer) offerDrawing() team.Offer {
	return drawing.Offer(func(ctx context.Context, id string) (_ team.Work[int, []train.List], free func(), err error) {
		a, err := t.assisting(id)
		if err != nil {
			return nil, nil, err
		}
		pins, err := t.pins(a.run)
		if err != nil {
			return nil, nil, err
		}
		pins.Save = func(map[string]string) error { return nil }
		if err := a.prepare(hub.WithPins(ctx, pins)); err != nil {
			return nil, nil, err
		}
		draw, err := a.preferences.Draw()
		if err != nil {
			return nil, nil, err
		}
		work, free, err := a.drawer(draw)
		// A teacher may fetch its model when it is first asked.
		return func(ctx context.Context, step int) ([]train.List, error) { return work(hub.WithPins(ctx, pins), step) }, free, err
	})
}
