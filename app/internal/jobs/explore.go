package jobs

import (
	"context"
	"sync"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/views/collection"
	"ddro/views/documents"
	"ddro/views/explore"
	"ddro/views/ranking"
)

// Searcher is the part of a workspace that the Explore pane needs.
type Searcher interface {
	Corpus() *corpus.Corpus
	SearchOptions(system string) search.Options
	Search(ctx context.Context, system, query string, options search.Options) (search.Answer, error)
	Explain(ctx context.Context, system, query string, doc int, options search.Options) (diagnosis.Explanation, error)
	Diagnoser() engine.Diagnoser
	Rankings(ctx context.Context, system, split string, report progress.Reporter) (eval.Run, error)
}

type exploreJobs struct {
	Searcher
	collection func() *collection.Collection // made once, for all the panes that ask
}

// Explore returns the Explore pane's jobs. Compare and Data use some of them too.
func Explore(workspace Searcher) []Job {
	j := exploreJobs{workspace, sync.OnceValue(func() *collection.Collection { return collection.New(workspace.Corpus()) })}
	return []Job{For(j.loadCollection), For(j.filterDocuments), For(j.searchQuery), For(j.correctQuery), For(j.checkSupport), For(j.explainMiss), For(j.rankSplit)}
}

func (j exploreJobs) loadCollection(_ context.Context, _ collection.Load, _ progress.Reporter) (*collection.Collection, error) {
	return j.collection(), nil
}

func (j exploreJobs) filterDocuments(ctx context.Context, in documents.Filter, report progress.Reporter) ([]int32, error) {
	return in.Run(ctx, func(done, total int) { report(progress.Update{Done: done, Total: total}) })
}

func (j exploreJobs) traced(in ranking.Search, report progress.Reporter) search.Options {
	options := j.SearchOptions(in.System)
	if in.Beams != 0 {
		options.Beams = in.Beams
	}
	options.Trace = true
	options.Progress = func(nodes int) { report(progress.Update{Task: "Searching exactly", Done: nodes}) }
	options.Loading = func(task string, done, total int) { report(progress.Update{Task: task, Done: done, Total: total}) }
	return options
}

func (j exploreJobs) searchQuery(ctx context.Context, in ranking.Search, report progress.Reporter) (search.Answer, error) {
	return j.Search(ctx, in.System, in.Query, j.traced(in, report))
}

func (j exploreJobs) correctQuery(ctx context.Context, in explore.Correct, _ progress.Reporter) (diagnosis.Correction, error) {
	return j.Diagnoser().Correct(ctx, in.Query, nil)
}

func (j exploreJobs) checkSupport(ctx context.Context, in explore.CheckSupport, _ progress.Reporter) (diagnosis.Support, error) {
	return j.Diagnoser().Support(ctx, in.Query, nil)
}

func (j exploreJobs) explainMiss(ctx context.Context, in explore.Explain, report progress.Reporter) (diagnosis.Explanation, error) {
	return j.Explain(ctx, in.Search.System, in.Search.Query, in.Doc, j.traced(in.Search, report))
}

func (j exploreJobs) rankSplit(ctx context.Context, in explore.Rankings, report progress.Reporter) (eval.Run, error) {
	return j.Rankings(ctx, in.System, in.Split, report)
}
