package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/internal/table"
)

type rerankFlags struct {
	system, queries, split, format string
	depth                          int
}

func rerankCommand(c *call) *cobra.Command {
	var f rerankFlags
	cmd := &cobra.Command{
		Use:   "rerank RUNFILE",
		Short: "Score a run file's candidates with a model",
		Long: `Writes the run again, ordered by a system's scores. The queries' texts are the
workspace's, unless --queries gives others. A document that the system cannot
score goes last. Either file may be -, for standard input.`,
		Example: `  ddro rerank bm25.run > ddro.run
  ddro rerank dense.run --queries topics.tsv --run sft -k 100`,
		Args: cobra.ExactArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if f.depth < 0 {
				return wrong("-k must be 0 or more, not %d", f.depth)
			}
			if args[0] == standardInput && f.queries == standardInput {
				return wrong("only one of the run file and the queries can be standard input")
			}
			return nil
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, args []string) error {
			return f.rerank(ctx, c, w, args[0])
		}),
	}
	cmd.Flags().StringVar(&f.system, "run", "", "the `name` of the system that scores (default: ddro, or else sft)")
	cmd.Flags().StringVar(&f.queries, "queries", "", "the `file` of the queries' texts (default: the workspace's)")
	cmd.Flags().IntVarP(&f.depth, "top", "k", 0, "keep only each query's first `N` candidates (default: all)")
	splitFlag(cmd, &f.split)
	cmd.MarkFlagsMutuallyExclusive("queries", "split")
	choiceFlag(cmd, &f.format, "format", "a TREC run, or a table's format", slices.Concat([]string{trecFormat}, table.Formats)...)
	c.completeRuns(cmd, "run", engine.Baselines()...)
	return cmd
}

// splitFlag adds --split to a command that reads a run file.
func splitFlag(cmd *cobra.Command, split *string) {
	choiceFlag(cmd, split, "split", "the split that a run file ranks, where query ids start again in each", corpus.Dev, corpus.Test, corpus.Train)
	*split, cmd.Flags().Lookup("split").DefValue = "", ""
}

func (f rerankFlags) rerank(ctx context.Context, c *call, w *engine.Workspace, path string) error {
	system, err := systemOrDefault(w, f.system)
	if err != nil {
		return err
	}
	c.warnOfChanges(w, system)
	rankings, err := readInput(path, eval.ReadRun)
	if err != nil {
		return err
	}
	queries, err := f.queriesOf(w, rankings)
	if err != nil {
		return err
	}
	lists := make([]search.Candidates, len(queries))
	for i, query := range queries {
		hits := rankings[query.ID]
		lists[i].Query = query.Text
		for _, h := range hits[:min(len(hits), cmp.Or(f.depth, len(hits)))] {
			lists[i].Docs = append(lists[i].Docs, h.Doc)
		}
	}
	scores, err := w.ScoreAll(ctx, system, lists, c.progress.task)
	if err != nil {
		return err
	}
	ranked, candidates, unscored := make([]rankedQuery, len(queries)), 0, 0
	for i, query := range queries {
		hits, last := reorder(w.Corpus(), lists[i].Docs, scores[i])
		ranked[i], candidates, unscored = rankedQuery{ID: query.ID, Query: query.Text, Results: hits}, candidates+len(hits), unscored+last
	}
	if unscored == candidates {
		return fmt.Errorf("%s can score none of the run's documents: their ids look like %.40q, and the corpus's like %.40q", system, lists[0].Docs[0], w.Corpus().ID(0))
	} else if unscored > 0 {
		c.progress.say("%d of the %d candidates are not in the corpus, or %s cannot score them. They come last.", unscored, candidates, system)
	}
	return c.printRankings(system, ranked, f.format)
}

// queriesOf gives the queries that some rankings are for, and refuses rankings of any other.
func (f rerankFlags) queriesOf(w *engine.Workspace, rankings eval.Run) (queries []corpus.Query, err error) {
	known, err := f.knownQueries(w, rankings)
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(rankings)
	for _, query := range known {
		if len(missing[query.ID]) > 0 {
			queries = append(queries, query)
		}
		delete(missing, query.ID)
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%d of the run's %d queries, such as %.40q, are not in %s: give their texts with --queries",
			len(missing), len(rankings), slices.Min(slices.Collect(maps.Keys(missing))), cmp.Or(f.queries, f.split, "this workspace's judged queries"))
	}
	return queries, nil
}

func (f rerankFlags) knownQueries(w *engine.Workspace, rankings eval.Run) ([]corpus.Query, error) {
	if f.queries != "" {
		return readQueries(w, f.queries)
	}
	if f.split != "" {
		return w.Corpus().Judged(f.split), nil
	}
	split, err := w.Corpus().RankedSplit(rankings)
	return w.Corpus().Judged(split), err
}

// reorder ranks documents by their scores, and ties as trec_eval does. Those with no score keep their
// order, with scores that step down from the last. It also counts them.
func reorder(c *corpus.Corpus, docs []string, scores []float64) (hits []hit, unscored int) {
	var last []hit
	for i, id := range docs {
		h := hit{Doc: id, Score: scores[i]}
		if doc, known := c.Index(id); known {
			h.Title = c.Title(doc)
		}
		if math.IsInf(h.Score, -1) {
			last = append(last, h)
		} else {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.Doc, a.Doc)) })
	lowest := 0.0
	if len(hits) > 0 {
		lowest = hits[len(hits)-1].Score
	}
	for i := range last {
		last[i].Score = lowest - float64(i+1)
	}
	hits = append(hits, last...)
	for i := range hits {
		hits[i].Rank = i + 1
	}
	return hits, len(last)
}
