package stage

import (
	"context"
	"errors"
	"fmt"

	"ddro/engine/internal/cache"
	"ddro/engine/internal/carry"
	"ddro/engine/internal/models"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/train"
)

// Update returns the run that carries an outdated one over to today's documents. If it does not exist it
// is made, queued, and so are the updates of the runs that the outdated one follows from.
func (p *Planner) Update(old *run.Run) (*run.Run, error) {
	switch label := p.Catalog.Label(old); {
	case old.IsLast():
		return nil, fmt.Errorf("%s is a checkpoint, and only a whole run can be updated", label)
	case old.Kind == run.Taught:
		return nil, fmt.Errorf(`%s follows from its parent: update that, and then run "ddro teach"`, label)
	case !old.Kind.TrainedHere():
		return nil, fmt.Errorf("%s was imported, so the scheme of its docids is not known: import it again with a table of today's documents", label)
	case !p.Catalog.Outdated(old):
		return nil, fmt.Errorf("the documents have not changed since %s was trained", label)
	case p.Catalog.State(old) != run.Done:
		return nil, fmt.Errorf(`%s did not finish training: run "ddro train" to make new runs`, label)
	}
	today := p.Corpus.Fingerprint()
	m := run.Manifest{Kind: old.Kind, Updates: old.ID, Retired: old.Retired, Settings: old.Settings}
	m.Docids = old.Settings.Docid.Kind + "-" + cache.Key(old.Docids, today.Documents, today.Train)[:8]
	var err error
	m.Parent, err = p.updateOf(old.Parent)
	if err != nil {
		return nil, err
	}
	m.Matches, err = p.updateOf(old.Matches)
	if err != nil {
		return nil, err
	}
	return p.Catalog.Create(m)
}

// updateOf is Update by IDs. It gives "" for "".
func (p *Planner) updateOf(id string) (string, error) {
	if id == "" {
		return "", nil
	}
	old, err := p.Catalog.Run(id)
	if err != nil {
		return "", err
	}
	update, err := p.Update(old)
	if err != nil {
		return "", err
	}
	return update.ID, nil
}

// update trains SFT on the fresh documents, with replay. A later stage takes no step: it inherits.
func (a *attempt) update(ctx context.Context) error {
	t := a.trainer
	if err := t.checkInputs(ctx, a.run); err != nil {
		return err
	}
	old, err := t.Catalog.Run(a.run.Updates)
	if err != nil {
		return fmt.Errorf("the run that it updates is gone: %w", err)
	}
	a.docids, err = t.Model(a.run).Docids(ctx, a.log.report)
	if err != nil {
		return err
	}
	if err := a.checkMemory(ctx, a.docids.Vocabulary); err != nil {
		return err
	}
	check, err := newDevCheck(ctx, t.Corpus, a.run, a.docids, nil, nil)
	if err != nil {
		return err
	}
	c := a.run.Settings
	if a.run.Kind != run.SFT {
		a.carried = func() (*t5.Model, error) { return a.inherit(ctx, old) }
		return a.fit(ctx, train.NewSFT(train.Sources{}, a.docids.Table, c.SFT, c.Seed), check)
	}

	changed, err := t.Changes(old)
	if err != nil {
		return err
	}
	documents, err := t.Supervised.Documents(ctx, c, a.docids, a.log.report)
	if err != nil {
		return err
	}
	c.Pseudo.Generator, c.Pseudo.File = "", "" // either would have to cover the whole collection again
	sources, err := t.Supervised.Sources(ctx, c, a.docids, documents, a.log.report)
	if err == nil {
		fresh, content := changed.Fresh(t.Corpus), models.Content{Corpus: t.Corpus, Documents: documents, Report: a.log.report}
		a.carried = func() (*t5.Model, error) { return a.grow(ctx, old, content, fresh) }
		err = a.fit(ctx, carry.Task(sources, fresh, a.docids.Table, c), check)
	}
	return errors.Join(err, documents.Close())
}

func (a *attempt) grow(ctx context.Context, old *run.Run, content models.Content, fresh []bool) (*t5.Model, error) {
	earlier, err := a.trainer.Model(old).Docids(ctx, nil)
	if err != nil {
		return nil, err
	}
	if m := a.run.Settings.Model; m.FromContent() && m.Encoder != "" {
		encoder, done, err := a.openEncoder(ctx)
		if err != nil {
			return nil, err
		}
		defer done()
		content.Encoder = encoder
	}
	model, err := a.loadEarlier(ctx, old)
	if err != nil {
		return nil, err
	}
	if err := carry.Grow(ctx, model, earlier, a.docids, content, fresh, a.run.Settings); err != nil {
		model.Close()
		return nil, err
	}
	return model, nil
}

func (a *attempt) inherit(ctx context.Context, old *run.Run) (*t5.Model, error) {
	oldParent, err := a.trainer.Catalog.Run(old.Parent)
	if err != nil {
		return nil, err
	}
	parent, err := a.trainer.Catalog.Run(a.run.Parent)
	if err != nil {
		return nil, err
	}
	stage, err := a.loadEarlier(ctx, old)
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	reference, err := a.loadEarlier(ctx, oldParent)
	if err != nil {
		return nil, err
	}
	defer reference.Close()
	model, err := a.loadBest(parent)
	if err != nil {
		return nil, err
	}
	if err := carry.Inherit(model, stage, reference); err != nil {
		model.Close()
		return nil, err
	}
	return model, nil
}

// loadEarlier is loadBest for a run on the earlier docids.
func (a *attempt) loadEarlier(ctx context.Context, r *run.Run) (*t5.Model, error) {
	docids, err := a.trainer.Model(r).Docids(ctx, nil)
	if err != nil {
		return nil, err
	}
	earlier := *a
	earlier.docids = docids
	return earlier.loadBest(r)
}
