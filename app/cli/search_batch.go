package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/eval"
)

// addBatch lets search take a file of queries, and write a TREC run.
func addBatch(c *call, cmd *cobra.Command, q *queryFlags, format *string, correct *bool) {
	var file string
	cmd.Flags().StringVar(&file, "queries", "", "rank every query of this `file`; - is standard input")
	checkOne, searchOne := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case file != "" && len(args) > 0:
			return wrong("give a query or --queries, not both")
		case file != "":
			args = []string{file}
		case slices.Equal(args, []string{standardInput}):
			file = standardInput
		}
		return checkOne(cmd, args)
	}
	searchMany := c.inWorkspace(func(ctx context.Context, w *engine.Workspace, args []string) error {
		system, one, err := q.resolve(c, w)
		if err != nil {
			return err
		}
		queries := []corpus.Query{{ID: "1", Text: strings.Join(args, " ")}}
		if file != "" {
			queries, err = readQueries(w, file)
			if err != nil {
				return err
			}
		}
		var corrections map[string]*diagnosis.Correction
		if *correct {
			corrections, err = correctAll(ctx, c, w, queries)
			if err != nil {
				return err
			}
		}
		options := search.BatchOptions{K: q.k}
		if q.beams.Beams != 0 || one.Beams < config.Beams(q.k) { // the caller wants this width, whatever -k is
			options.Beams = one.Beams
		}
		return c.searchAll(ctx, w, system, queries, corrections, options, *format)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if file == "" && (*format != trecFormat || c.json) {
			return searchOne(cmd, args)
		}
		return searchMany(cmd, args)
	}
}

// searchAll writes a TREC run as it goes, so that its memory does not grow with the queries.
func (c *call) searchAll(ctx context.Context, w *engine.Workspace, system string, queries []corpus.Query, corrections map[string]*diagnosis.Correction, options search.BatchOptions, format string) error {
	const queriesAtOnce = 512
	streams := format == trecFormat && !c.json
	if streams {
		if err := checkTRECIDs(queries); err != nil {
			return err
		}
	}
	var ranked []rankedQuery
	done, unanswered := 0, 0
	options.Progress = func(p progress.Update) {
		if strings.HasPrefix(p.Task, "ranking") {
			p.Done, p.Total = done+p.Done, len(queries)
		}
		c.progress.task(p)
	}
	for batch := range slices.Chunk(queries, queriesAtOnce) {
		texts := make([]string, len(batch))
		for i, query := range batch {
			texts[i] = query.Text
			if correction := corrections[query.Text]; correction != nil {
				texts[i] = correction.Query
			}
		}
		results, err := w.SearchAll(ctx, system, texts, options)
		if err != nil {
			return err
		}
		for i, query := range batch {
			ranked = append(ranked, rankedQuery{ID: query.ID, Query: query.Text, Corrected: corrections[query.Text], Results: hitsOf(results[i])})
			if len(results[i]) == 0 {
				unanswered++
			}
		}
		done += len(batch)
		if streams || done == len(queries) {
			if err := c.printRankings(system, ranked, format); err != nil {
				return err
			}
			ranked = nil
		}
	}
	if unanswered > 0 {
		c.progress.say("No document matches %d of the %d queries.", unanswered, len(queries))
	}
	return nil
}

// checkTRECIDs refuses an id that a TREC run cannot hold, before any of the run is written.
func checkTRECIDs(queries []corpus.Query) error {
	empty := eval.Run{}
	for _, query := range queries {
		empty[query.ID] = nil
	}
	return empty.Write(io.Discard, "")
}
