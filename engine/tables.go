package engine

import (
	"context"
	"fmt"

	"ddro/engine/config"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/progress"
	"ddro/engine/internal/scheme"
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
	name, err := t.catalog.DocidsName(c)
	if err != nil {
		return nil, err
	}
	return t.named(ctx, name, c, nil)
}

func (t *tables) ofRun(ctx context.Context, r *run.Run, report progress.Reporter) (*prepared.Docids, error) {
	if r.Data.Documents != t.store.Corpus.Fingerprint().Documents {
		return nil, fmt.Errorf("the documents have changed since %s was trained: restore them to use it, or run \"ddro train\" to make new runs", r.ID)
	}
	return t.named(ctx, r.Docids, r.Settings, report)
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

// checkMakeable refuses a missing table that a checkpoint has learnt, since one made again might differ.
func (t *tables) checkMakeable(name string, c config.Config) error {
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
	today, err := t.catalog.DocidsName(c)
	if err == nil && today != name {
		return fmt.Errorf("%s is missing, and today's data would give other docids: run \"ddro train\" to make new runs", dir)
	}
	return err
}
