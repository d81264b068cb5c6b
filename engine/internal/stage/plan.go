// Package stage plans, queues and trains runs: SFT, the preference stage and its control.
package stage

import (
	"errors"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/scheme"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// A Planner makes the runs that the settings call for, and knows which must wait for which.
type Planner struct {
	Corpus  *corpus.Corpus
	Catalog *catalog.Catalog
	Today   func() config.Config
	// HasDocids reports whether a docid table has been made, and so needs no encoder's run.
	HasDocids func(name string) bool
}

// Pipeline returns the runs of today's settings in the order that they train: SFT, DDRO and the
// control, after the TU run that PQ's embeddings may need. Those that do not exist are made, queued.
func (p *Planner) Pipeline() ([]*run.Run, error) {
	tuned, err := p.Trial()
	if err != nil {
		return nil, err
	}
	control, err := p.Control(tuned)
	if err != nil {
		return nil, err
	}
	runs, err := p.lineage(control)
	return slices.DeleteFunc(runs, func(r *run.Run) bool { return r.Kind == run.Imported }), err
}

// Trial returns the DDRO run of today's settings with some assignments, such as "ddro.beta=0.2". If it
// does not exist it is made, queued, and so is its reference.
func (p *Planner) Trial(assignments ...string) (*run.Run, error) {
	c, err := p.Today().With(assignments...)
	if err != nil {
		return nil, err
	}
	if err := p.check(c); err != nil {
		return nil, err
	}
	reference, err := p.reference(c)
	if err != nil {
		return nil, err
	}
	if pinned := reference.Settings; reference.Kind == run.Imported {
		c.Model.Scoring, c.Model.OutputScaling, c.Model.InputTokens = pinned.Model.Scoring, pinned.Model.OutputScaling, pinned.Model.InputTokens
		c.Search = pinned.Search // so that dev checks choose a checkpoint as it will be evaluated
	}
	return p.Catalog.Create(run.Manifest{Kind: run.DDRO, Parent: reference.ID, Docids: reference.Docids, Settings: c})
}

// Control returns the run that continues SFT for as many steps as a DDRO run takes. If it does not
// exist it is made, queued. The assignments are of [control].
func (p *Planner) Control(tuned *run.Run, assignments ...string) (*run.Run, error) {
	if tuned.Kind != run.DDRO {
		return nil, fmt.Errorf("%s is not a DDRO run, so it has no control", tuned.ID)
	}
	today, err := p.Today().With(assignments...)
	if err != nil {
		return nil, err
	}
	tuned = tuned.Whole()
	c := tuned.Settings
	c.Control = today.Control
	return p.Catalog.Create(run.Manifest{Kind: run.Control, Parent: tuned.Parent, Matches: tuned.ID, Docids: tuned.Docids, Retired: tuned.Retired, Settings: c})
}

// reference gives the run that a DDRO run starts from: SFT, or an imported checkpoint.
func (p *Planner) reference(c config.Config) (*run.Run, error) {
	if c.DDRO.Reference == "" {
		return p.sft(c)
	}
	r, err := p.Catalog.Run(c.DDRO.Reference)
	if err == nil && r.Kind != run.Imported {
		return nil, fmt.Errorf("ddro.reference names %s, which is not an imported checkpoint", r.ID)
	}
	if err != nil {
		return nil, err
	}
	return r.Whole(), nil // an import has one checkpoint
}

func (p *Planner) sft(c config.Config) (*run.Run, error) {
	if encoder, needed := scheme.EncoderRun(c); needed {
		if _, err := p.sft(encoder); err != nil {
			return nil, err
		}
	}
	docids, err := p.Catalog.DocidsName(c)
	if err != nil {
		return nil, err
	}
	return p.Catalog.Create(run.Manifest{Kind: run.SFT, Docids: docids, Settings: c})
}

// check finds what would otherwise stop the pipeline halfway, before any run is made.
func (p *Planner) check(c config.Config) error {
	switch {
	case workdir.Textless(c):
		return errors.New("this workspace has docids and no documents to train on: make one with \"ddro init DIR --data PATH\", and import the checkpoint there")
	case p.Corpus.Len() < 2:
		return errors.New("the corpus has one document, and training needs two or more")
	case c.DDRO.NegativesFrom != config.FromTriples && c.DDRO.Triples != "",
		c.DDRO.NegativesFrom == config.FromTriples && c.DDRO.Triples == "" && p.Corpus.Report().Negatives == 0:
		return errors.New(`ddro.triples and ddro.negatives_from = "triples" go together, unless the collection has its own negatives: set both or neither`)
	}
	if err := scheme.Check(c); err != nil {
		return err
	}
	_, err := p.Catalog.Find(run.Manifest{Kind: run.DDRO, Settings: c}) // which reads every file that the settings name
	return err
}
