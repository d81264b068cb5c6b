package trainset

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/internal/doc2query"
	"ddro/engine/internal/models"
	"ddro/engine/progress"
	"ddro/engine/team"
)

// generating writes the queries of some documents, in one batch.
const generating team.Job[generatorSetup, documentRange, [][]string] = "generating queries"

type documentRange struct{ From, To int }

// A GPU reads so many of the store's batches as one.
const gpuBatches = 8

type generatorSetup struct {
	Dir      string
	Settings config.Pseudo
}

// generated is where a generator's queries are kept.
func (p *Pseudo) generated(c config.Config) (doc2query.Store, error) {
	settings := doc2query.Settings{Generator: c.Pseudo.Generator, Prompt: c.Pseudo.Prompt, TopK: c.Pseudo.TopK, PerDocument: c.Pseudo.PerDocument}
	name, err := p.GeneratedName(c)
	return doc2query.Store{Dir: p.Dir.Prepared(name), Settings: settings}, err
}

// Generate is DocT5Query. It loads the generator only if some queries are still to be made.
func (p *Pseudo) Generate(ctx context.Context, c config.Config, report progress.Reporter) ([][]string, error) {
	store, err := p.generated(c)
	if err != nil {
		return nil, err
	}
	options, _ := models.Compute(p.Today()) // loading the generator reports a device that cannot be had
	batches := options.Device.Batch(1, gpuBatches)
	var job *team.Shared[documentRange, [][]string]
	var free func()
	byDoc, err := store.Complete(ctx, p.Corpus, batches*team.From(ctx).Processes(), func(from, to int) (queries [][]string, err error) {
		if job == nil {
			if job, free, err = p.startGenerating(ctx, c, report); err != nil {
				return nil, err
			}
		}
		report.Task("generating pseudo-queries", p.Corpus.Len())(from)
		var parts []documentRange
		for size := batches * doc2query.Batch; from < to; from += size {
			parts = append(parts, documentRange{from, min(from+size, to)})
		}
		written, err := job.Each(ctx, parts)
		return slices.Concat(written...), err
	})
	if job != nil {
		job.Close()
		free()
	}
	if err != nil {
		return nil, fmt.Errorf("pseudo.generator: %w", err)
	}
	return byDoc, nil
}

func (p *Pseudo) startGenerating(ctx context.Context, c config.Config, report progress.Reporter) (job *team.Shared[documentRange, [][]string], free func(), err error) {
	dir, err := p.Dir.Model(ctx, c.Pseudo.Generator, report)
	if err != nil {
		return nil, nil, err
	}
	setup := generatorSetup{dir, c.Pseudo}
	own, free, err := p.loadGenerator(ctx, setup)
	if err != nil {
		return nil, nil, err
	}
	if job, err = generating.Start(ctx, setup, own); err != nil {
		free()
	}
	return job, free, err
}

func (p *Pseudo) loadGenerator(_ context.Context, setup generatorSetup) (_ team.Work[documentRange, [][]string], free func(), err error) {
	options, err := models.Compute(p.Today())
	if err != nil {
		return nil, nil, err
	}
	g := generator{Pseudo: setup.Settings}
	g.model, g.tokenizer, err = models.LoadPretrained(setup.Dir, options)
	if err != nil {
		return nil, nil, err
	}
	return func(ctx context.Context, docs documentRange) ([][]string, error) {
		return g.generate(ctx, docs.From, models.Texts(p.Corpus, docs.From, docs.To))
	}, g.model.Close, nil
}

// Offer is how a process other than the first takes its part in Generate.
func (p *Pseudo) Offer() team.Offer { return generating.Offer(p.loadGenerator) }
