package trainset

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/internal/doc2query"
	"ddro/engine/internal/models"
	"ddro/engine/internal/progress"
	"ddro/engine/team"
)

// generating writes the queries of the batch of documents that starts at some number.
const generating team.Job[generatorSetup, int, [][]string] = "generating queries"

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
	var job *team.Shared[int, [][]string]
	var free func()
	byDoc, err := store.Complete(ctx, p.Corpus, team.From(ctx).Processes(), func(from, to int) (queries [][]string, err error) {
		if job == nil {
			if job, free, err = p.startGenerating(ctx, c, report); err != nil {
				return nil, err
			}
		}
		report.Task("generating pseudo-queries", p.Corpus.Len())(from)
		var starts []int
		for ; from < to; from += doc2query.Batch {
			starts = append(starts, from)
		}
		batches, err := job.Each(ctx, starts)
		return slices.Concat(batches...), err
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

func (p *Pseudo) startGenerating(ctx context.Context, c config.Config, report progress.Reporter) (job *team.Shared[int, [][]string], free func(), err error) {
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

func (p *Pseudo) loadGenerator(_ context.Context, setup generatorSetup) (_ team.Work[int, [][]string], free func(), err error) {
	options, err := models.Compute(p.Today())
	if err != nil {
		return nil, nil, err
	}
	g := generator{Pseudo: setup.Settings}
	g.model, g.tokenizer, err = models.LoadPretrained(setup.Dir, options)
	if err != nil {
		return nil, nil, err
	}
	return func(ctx context.Context, from int) ([][]string, error) {
		return g.generate(ctx, from, models.Texts(p.Corpus, from, min(from+doc2query.Batch, p.Corpus.Len())))
	}, g.model.Close, nil
}

// Offer is how a process other than the first takes its part in Generate.
func (p *Pseudo) Offer() team.Offer { return generating.Offer(p.loadGenerator) }
