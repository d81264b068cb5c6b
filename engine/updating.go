package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ddro/engine/diagnosis"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/stage"
	"ddro/engine/progress"
	"ddro/engine/run"
)

// Updating carries a workspace's runs over a change of its documents.
type Updating struct {
	calls     *calls
	systems   *systems
	planner   *stage.Planner
	evaluator evaluate.Evaluator
}

// Updating gives the workspace's.
func (w *Workspace) Updating() Updating {
	return Updating{w.calls, w.systems, w.queue.Planner, w.evaluator}
}

// Note says what was added, edited and removed since a system was trained. It is empty if nothing was.
func (u Updating) Note(system string) string {
	note, _ := whileOpen(context.Background(), u.calls, func(context.Context) (string, error) {
		if r, err := u.systems.catalog.Run(system); err == nil { // named would read a run file
			return strings.Join(u.systems.tables.outdatedNotes(r), " "), nil
		}
		r, err := u.systems.named(system)
		if trained, ok := r.(retriever.Trained); ok && err == nil {
			return strings.Join(u.systems.tables.outdatedNotes(trained.Runs()...), " "), nil
		}
		return "", err
	})
	return note
}

// Plan returns the updates of the named runs, which Training trains. With no names they are those of
// sft, ddro and control, as far as these are outdated. Updates that do not exist are made, queued.
func (u Updating) Plan(names ...string) ([]*run.Run, error) {
	return whileOpen(context.Background(), u.calls, func(ctx context.Context) (updates []*run.Run, err error) {
		if len(names) == 0 {
			names, err = u.outdated()
			if err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			old, err := u.systems.catalog.Run(name)
			if err != nil {
				return nil, err
			}
			if old.Kind.HasModel() && u.systems.catalog.Outdated(old) {
				if _, err := u.systems.tables.ofRun(ctx, old, nil); err != nil {
					return nil, err
				}
			}
			update, err := u.planner.Update(old)
			if err != nil {
				return nil, err
			}
			updates = append(updates, update)
		}
		return updates, nil
	})
}

// outdated lists the IDs of those of today's runs that are finished, and on earlier documents.
func (u Updating) outdated() (ids []string, err error) {
	catalog := u.systems.catalog
	reference, err := catalog.Run("sft")
	if err != nil {
		return nil, err
	}
	if catalog.State(reference) != run.Done {
		return nil, errors.New(`sft has not finished training: run "ddro train", or name an earlier run with --run`)
	}
	for _, name := range []string{"sft", "ddro", "control"} {
		if r, err := catalog.Run(name); err == nil && catalog.Outdated(r) && catalog.State(r) == run.Done {
			ids = append(ids, r.ID)
		}
	}
	return ids, nil
}

// Updated compares an update with the run that it carries over.
type Updated struct {
	Run     string          `json:"run"` // its label
	ID      string          `json:"id"`
	Updates string          `json:"updates"` // the earlier run's ID
	Changes changes.Changes `json:"documents"`
	// The queries for documents that are as they were, and those for one that was added or edited.
	Old diagnosis.Shift `json:"old"`
	New diagnosis.Shift `json:"new"`
	// Of Probed such documents, Found come first for some words of their own.
	Probed int `json:"probed"`
	Found  int `json:"found"`
}

// Report measures a finished update on a split.
func (u Updating) Report(ctx context.Context, name, split string, report progress.Reporter) (Updated, error) {
	return whileOpen(ctx, u.calls, func(ctx context.Context) (updated Updated, err error) {
		after, err := u.systems.model(name)
		if err != nil {
			return updated, err
		}
		before, err := u.systems.model(after.Run.Updates)
		if err != nil {
			return updated, err
		}
		updated = Updated{Run: after.Label, ID: after.Run.ID, Updates: before.Run.ID}
		updated.Changes, err = u.systems.tables.changesSince(before.Run)
		if err != nil {
			return updated, err
		}
		moves, err := u.evaluator.Moves(ctx, before, after, split, mostCompared, report)
		if err != nil {
			return updated, err
		}
		fresh := updated.Changes.Fresh(u.evaluator.Corpus)
		var forOld, forNew []diagnosis.Move
		answers := map[string][]int{}
		for _, query := range u.evaluator.Corpus.Split(split) {
			answers[query.ID] = query.Best()
		}
		for _, move := range moves {
			if slices.ContainsFunc(answers[move.ID], func(doc int) bool { return fresh[doc] }) {
				forNew = append(forNew, move)
			} else if len(answers[move.ID]) > 0 {
				forOld = append(forOld, move)
			}
		}
		updated.Old, updated.New = diagnosis.Summarise(forOld), diagnosis.Summarise(forNew)
		updated.Found, updated.Probed, err = u.evaluator.Probe(ctx, after, fresh)
		return updated, err
	})
}
