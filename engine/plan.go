package engine

import (
	"errors"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/run"
)

// Pipeline returns the runs of today's settings in the order that they train: SFT, DDRO and the
// control, after the TU run that PQ's embeddings may need. Those that do not exist are made, queued.
func (w *Workspace) Pipeline() ([]*run.Run, error) {
	tuned, err := w.Trial()
	if err != nil {
		return nil, err
	}
	control, err := w.Control(tuned)
	if err != nil {
		return nil, err
	}
	runs, err := w.lineage(control)
	return slices.DeleteFunc(runs, func(r *run.Run) bool { return r.Kind == run.Imported }), err
}

// Trial returns the DDRO run of today's settings with some assignments, such as "ddro.beta=0.2". If it
// does not exist it is made, queued, and so is its reference.
func (w *Workspace) Trial(assignments ...string) (*run.Run, error) {
	c, err := w.Config().With(assignments...)
	if err != nil {
		return nil, err
	}
	if err := w.checkSettings(c); err != nil {
		return nil, err
	}
	var reference *run.Run
	if c.DDRO.Reference == "" {
		reference, err = w.sft(c)
	} else if reference, err = w.Run(c.DDRO.Reference); err == nil && reference.Kind != run.Imported {
		err = fmt.Errorf("ddro.reference names %s, which is not an imported checkpoint", reference.ID)
	}
	if err != nil {
		return nil, err
	}
	if pinned := reference.Settings; reference.Kind == run.Imported {
		c.Model.Scoring, c.Model.OutputScaling, c.Model.InputTokens = pinned.Model.Scoring, pinned.Model.OutputScaling, pinned.Model.InputTokens
		c.Search = pinned.Search // so that dev checks choose a checkpoint as it will be evaluated
	}
	return w.catalog.Create(run.Manifest{Kind: run.DDRO, Parent: reference.ID, Docids: reference.Docids, Settings: c})
}

// Control returns the run that continues SFT for as many steps as a DDRO run takes. If it does not
// exist it is made, queued. The assignments are of [control].
func (w *Workspace) Control(tuned *run.Run, assignments ...string) (*run.Run, error) {
	if tuned.Kind != run.DDRO {
		return nil, fmt.Errorf("%s is not a DDRO run, so it has no control", tuned.ID)
	}
	today, err := w.Config().With(assignments...)
	if err != nil {
		return nil, err
	}
	c := tuned.Settings
	c.Control = today.Control
	return w.catalog.Create(run.Manifest{Kind: run.Control, Parent: tuned.Parent, Matches: tuned.ID, Docids: tuned.Docids, Settings: c})
}

func (w *Workspace) sft(c config.Config) (*run.Run, error) {
	if embedsWithTU(c) {
		if _, err := w.sft(asTU(c)); err != nil {
			return nil, err
		}
	}
	docids, err := w.catalog.DocidsName(c)
	if err != nil {
		return nil, err
	}
	return w.catalog.Create(run.Manifest{Kind: run.SFT, Docids: docids, Settings: c})
}

// checkSettings finds what would otherwise stop the pipeline halfway, before any run is made.
func (w *Workspace) checkSettings(c config.Config) error {
	switch {
	case w.textless():
		return errors.New("this workspace has docids and no documents to train on: make one with \"ddro init DIR --data PATH\", and import the checkpoint there")
	case w.corpus.Len() < 2:
		return errors.New("the corpus has one document, and training needs two or more")
	case embedsWithTU(c) && c.Model.Base == "" && c.Model.Width%c.Docid.Parts != 0:
		return fmt.Errorf("docid.parts must divide the embedding's width, and %d does not divide model.width, %d", c.Docid.Parts, c.Model.Width)
	case (c.DDRO.NegativesFrom == "triples") != (c.DDRO.Triples != ""):
		return errors.New(`ddro.triples and ddro.negatives_from = "triples" go together: set both or neither`)
	}
	_, err := w.catalog.Find(run.Manifest{Kind: run.DDRO, Settings: c})
	return err
}

// needs lists the runs that must be done before this one can train.
func (w *Workspace) needs(r *run.Run) ([]*run.Run, error) {
	ids := []string{r.Parent, r.Matches}
	if r.Kind == run.SFT && embedsWithTU(r.Settings) && !w.hasDocids(r.Docids) {
		encoder, err := w.encoderRun(r.Settings)
		if err != nil {
			return nil, err
		}
		ids = append(ids, encoder.ID)
	}
	var needed []*run.Run
	for _, id := range ids {
		if id == "" {
			continue
		}
		other, err := w.Run(id)
		if err != nil {
			return nil, fmt.Errorf("%s follows from another run: %w", r.ID, err)
		}
		needed = append(needed, other)
	}
	return needed, nil
}

// lineage lists some runs with all that they need, each once and after those that it needs.
func (w *Workspace) lineage(runs ...*run.Run) ([]*run.Run, error) {
	var ordered []*run.Run
	seen := map[string]bool{}
	var visit func(r *run.Run) error
	visit = func(r *run.Run) error {
		if seen[r.ID] {
			return nil
		}
		seen[r.ID] = true
		needed, err := w.needs(r)
		for _, other := range needed {
			err = errors.Join(err, visit(other))
		}
		ordered = append(ordered, r)
		return err
	}
	for _, r := range runs {
		if err := visit(r); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}
