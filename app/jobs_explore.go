package app

import (
	"context"

	"ddro/engine"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/views/explore"
	"ddro/views/pick"
)

var exploreJobs = []job{on(loadCollection), on(filterDocuments), on(searchQuery), on(explainMiss), on(rankSplit)}

func loadCollection(_ context.Context, t task, _ pick.Load) (*pick.Collection, error) {
	return t.collection(), nil
}

func filterDocuments(ctx context.Context, t task, in pick.Filter) ([]int32, error) {
	return in.Run(ctx, func(done, total int) { t.progress(engine.Progress{Done: done, Total: total}) })
}

func searchOptions(t task, in pick.Search) search.Options {
	options := t.SearchOptions(in.System)
	if in.Beams != 0 {
		options.Beams = in.Beams
	}
	options.Trace = true
	options.Progress = func(nodes int) { t.progress(engine.Progress{Task: "Searching exactly", Done: nodes}) }
	return options
}

func searchQuery(ctx context.Context, t task, in pick.Search) (search.Answer, error) {
	return t.Search(ctx, in.System, in.Query, searchOptions(t, in))
}

func explainMiss(ctx context.Context, t task, in explore.Explain) (search.Explanation, error) {
	return t.Explain(ctx, in.Search.System, in.Search.Query, in.Doc, searchOptions(t, in.Search))
}

func rankSplit(ctx context.Context, t task, in explore.Rankings) (eval.Run, error) {
	return t.Rankings(ctx, in.System, in.Split, t.progress)
}
