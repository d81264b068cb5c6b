package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/scheme"
	"ddro/engine/progress"
	"ddro/engine/run"
)

// tables finds the docid table of a run or of today's settings, and has it made if it may be.
type tables struct {
	store             *scheme.Store
	catalog           *catalog.Catalog
	today             func() config.Config
	encoderCheckpoint func(config.Config) (string, error)
}

func (t *tables) ofToday(ctx context.Context) (*prepared.Docids, error) {
	c := t.today()
	if c.DDRO.Reference != "" {
		reference, err := t.catalog.Run(c.DDRO.Reference)
		if err != nil {
			return nil, err
		}
		return t.ofRun(ctx, reference, nil)
	}
	if r, err := t.catalog.Run("sft"); err == nil && r.Updates != "" && !t.catalog.Outdated(r) {
		return t.ofRun(ctx, r, nil)
	}
	name, err := t.catalog.DocidsName(c)
	if err != nil {
		return nil, err
	}
	return t.named(ctx, name, c, nil)
}

func (t *tables) ofRun(ctx context.Context, r *run.Run, report progress.Reporter) (*prepared.Docids, error) {
	if !t.catalog.Outdated(r) && r.Updates != "" {
		return t.store.Table(r.Docids, func() error { return t.extend(ctx, r, report) })
	}
	if !t.catalog.Outdated(r) {
		return t.named(ctx, r.Docids, r.Settings, report)
	}
	changed, err := t.changesSince(r)
	if err != nil {
		return nil, err
	}
	if changed.Remaining() == 0 {
		return nil, fmt.Errorf("none of the documents that %s was trained on remains: restore them to use it, or run \"ddro train\" to make new runs", r.ID)
	}
	return t.store.Earlier(r.Docids, r.Data.Documents)
}

// changesSince compares today's documents with those of an outdated run.
func (t *tables) changesSince(r *run.Run) (changes.Changes, error) {
	if !t.store.Has(r.Docids) {
		return changes.Changes{}, fmt.Errorf("the documents have changed since %s was begun, and it has no docids: restore them to use it, or run \"ddro train\" to make new runs", r.ID)
	}
	return t.store.Changes(r.Docids, r.Data.Documents)
}

// outdatedNotes says what has changed since any of some runs was trained. Runs on the same documents share a note.
func (t *tables) outdatedNotes(runs ...*run.Run) (notes []string) {
	var earlier []*run.Run
	labels := map[string][]string{}
	for _, r := range runs {
		if !t.catalog.Outdated(r) {
			continue
		}
		if labels[r.Data.Documents] == nil {
			earlier = append(earlier, r)
		}
		labels[r.Data.Documents] = append(labels[r.Data.Documents], t.catalog.Label(r))
	}
	for _, r := range earlier {
		if changed, err := t.changesSince(r); err == nil { // using the run reports what is wrong
			notes = append(notes, fmt.Sprintf(`The documents have changed since the training of %s: %s. Answers come from the %d that remain. "ddro update" makes runs that know today's.`,
				strings.Join(labels[r.Data.Documents], ", "), changed, changed.Remaining()))
		}
	}
	return notes
}

func (t *tables) named(ctx context.Context, name string, c config.Config, report progress.Reporter) (*prepared.Docids, error) {
	return t.store.Table(name, func() error {
		if err := t.checkMakeable(name, c); err != nil {
			return err
		}
		encoder, err := t.encoderCheckpoint(c)
		if err != nil {
			return err
		}
		return t.store.Make(ctx, name, scheme.Recipe{Settings: c, Hardware: t.today(), EncoderRun: encoder}, report)
	})
}

// extend makes an update's table from that of the run which it carries over.
func (t *tables) extend(ctx context.Context, update *run.Run, report progress.Reporter) error {
	old, err := t.catalog.Run(update.Updates)
	if err := cmp.Or(t.checkUnlearnt(update.Docids), err); err != nil {
		return err
	}
	earlier, err := t.ofRun(ctx, old, report)
	if err != nil {
		return err
	}
	recipe := scheme.Recipe{Settings: update.Settings, Hardware: t.today()}
	if settings, needed := scheme.EncoderRun(update.Settings); needed {
		encoder := t.catalog.SFTOn(cmp.Or(earlier.FittedTo, old.Data.Documents), settings)
		if encoder == nil {
			return fmt.Errorf("the docids of %s came from the encoder of a TU run that is gone: run \"ddro train\" to make new runs", old.ID)
		}
		err = encoder.LoadBest(func(best run.Checkpoint) error { recipe.EncoderRun = best.Dir; return nil })
		if err != nil {
			return err
		}
	}
	return t.store.Extend(ctx, update.Docids, old.Docids, old.Data.Documents, recipe, report)
}

// checkUnlearnt refuses a missing table that a checkpoint has learnt, since one made again might differ.
func (t *tables) checkUnlearnt(name string) error {
	dir := t.store.Dir.Prepared(name)
	runs, _ := t.catalog.Runs()
	for _, r := range runs {
		if _, begun := r.Latest(); !begun || r.Docids != name {
			continue
		}
		if r.Kind == run.Imported {
			return fmt.Errorf("%s is missing, and held the docids of %s: restore it, or import the checkpoint again", dir, r.ID)
		}
		return fmt.Errorf("%s is missing, and held the docids that %s learnt: restore it, or delete the runs that use it and train again", dir, r.ID)
	}
	return nil
}

// checkMakeable also refuses one that today's data would not give.
func (t *tables) checkMakeable(name string, c config.Config) error {
	if err := t.checkUnlearnt(name); err != nil {
		return err
	}
	today, err := t.catalog.DocidsName(c)
	if err == nil && today != name {
		return fmt.Errorf("%s is missing, and today's data would give other docids: run \"ddro train\" to make new runs", t.store.Dir.Prepared(name))
	}
	return err
}
