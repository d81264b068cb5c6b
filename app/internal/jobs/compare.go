package jobs

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/internal/labels"
	"ddro/views/collection"
	"ddro/views/compare"
)

// Evaluator is the part of a workspace that the Compare pane needs.
type Evaluator interface {
	Dir() string
	Corpus() *corpus.Corpus
	TrainingQueries(doc int) int
	Evaluate(context.Context, engine.EvalOptions) (eval.Report, error)
	Rankings(ctx context.Context, system, split string, report progress.Reporter) (eval.Run, error)
	Diagnoser() engine.Diagnoser
	Tokens(ctx context.Context, system, query string, doc int) ([]search.Token, error)
}

type compareJobs struct{ Evaluator }

// Compare returns the Compare pane's jobs.
func Compare(workspace Evaluator) []Job {
	j := compareJobs{workspace}
	return []Job{For(j.scoreSystems), For(j.diagnoseMisses), For(j.scoreTokens)}
}

// scoreSystems first tries each system alone, so that one that fails does not hide the others. It then
// evaluates the rest together, as ddro eval does, since a table leaves out the same queries for all its systems.
func (j compareJobs) scoreSystems(ctx context.Context, in compare.Evaluate, reporter progress.Reporter) (compare.Scores, error) {
	scores := compare.Scores{
		Report:   eval.Report{Split: in.Split},
		Rankings: map[string]eval.Run{}, Failed: map[string]error{}, Seen: map[string]bool{},
	}
	var sound []string
	for _, c := range in.Systems {
		_, err := j.Evaluate(ctx, engine.EvalOptions{Systems: []string{c.System}, Split: in.Split, Progress: reporter})
		if err == nil {
			scores.Rankings[c.System], err = j.Rankings(ctx, c.System, in.Split, reporter)
		}
		if err != nil {
			scores.Failed[c.System] = err
		} else {
			sound = append(sound, c.System)
		}
	}
	if len(sound) > 0 {
		report, err := j.Evaluate(ctx, engine.EvalOptions{Systems: sound, Split: in.Split, Progress: reporter})
		if err != nil {
			return compare.Scores{}, err
		}
		scores.Report = report
	}
	for _, query := range j.Corpus().Split(in.Split) {
		scores.Seen[query.ID] = slices.ContainsFunc(query.Best(), func(doc int) bool { return j.TrainingQueries(doc) > 0 })
	}
	if in.Labels != "" {
		scores.Labels, scores.LabelsNote = j.readLabels(in.Labels)
	}
	return scores, ctx.Err()
}

// readLabels reads the file that tui.slices names. A fault in it becomes a note, so that the rest is still shown.
func (j compareJobs) readLabels(path string) (found []labels.Label, note string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(j.Dir(), path)
	}
	judged := map[string]bool{}
	for _, split := range collection.Splits {
		for _, query := range j.Corpus().Split(split) {
			judged[query.ID] = true
		}
	}
	found, unknown, err := labels.Read(path, func(id string) bool { return judged[id] })
	if err != nil {
		return nil, "tui.slices: " + err.Error()
	}
	if unknown > 0 {
		note = fmt.Sprintf("%s: rows left out, since no judged query has their id: %d.", filepath.Base(path), unknown)
	}
	return found, note
}

func (j compareJobs) diagnoseMisses(ctx context.Context, in compare.Diagnose, report progress.Reporter) (map[compare.Cause]compare.Misses, error) {
	const topTen = 10
	misses := map[compare.Cause]compare.Misses{}
	for _, of := range in.Of {
		found, err := j.Diagnoser().Misses(ctx, of.System, of.Split, topTen, report)
		if err != nil {
			return nil, err
		}
		misses[of] = compare.Misses{}
		for _, miss := range found.Misses {
			misses[of][miss.Query] = miss
		}
	}
	return misses, nil
}

func (j compareJobs) scoreTokens(ctx context.Context, in compare.ScoreTokens, _ progress.Reporter) (tokenScores compare.TokenScores, err error) {
	tokenScores = compare.TokenScores{Doc: in.Doc, Tokens: map[string][]search.Token{}}
	for _, c := range in.Systems {
		tokenScores.Tokens[c.System], err = j.Tokens(ctx, c.System, in.Query, in.Doc)
		if err != nil {
			return compare.TokenScores{}, err
		}
	}
	return tokenScores, nil
}
