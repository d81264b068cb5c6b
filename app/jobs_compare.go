package app

import (
	"context"
	"slices"

	"ddro/engine"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/views/compare"
)

var compareJobs = []job{on(scoreSystems), on(diagnoseMisses), on(spellDocid)}

// scoreSystems evaluates each system alone, so that one that fails does not hide the others.
func scoreSystems(ctx context.Context, t task, in compare.Evaluate) (compare.Scores, error) {
	scores := compare.Scores{
		Report:   eval.Report{Split: in.Split, Pseudo: t.Corpus().Pseudo()},
		Rankings: map[string]eval.Run{}, Failed: map[string]error{}, Seen: map[string]bool{},
	}
	for _, c := range in.Systems {
		report, err := t.Evaluate(ctx, engine.EvalOptions{Systems: []string{c.System}, Split: in.Split, Progress: t.progress})
		if err == nil {
			scores.Rankings[c.System], err = t.Rankings(ctx, c.System, in.Split, t.progress)
		}
		if err != nil {
			scores.Failed[c.System] = err
		} else {
			scores.Report.Systems = append(scores.Report.Systems, report.Systems...)
		}
	}
	for _, query := range t.Corpus().Split(in.Split) {
		scores.Seen[query.ID] = slices.ContainsFunc(query.Best(), func(doc int) bool { return t.TrainingQueries(doc) > 0 })
	}
	return scores, ctx.Err()
}

func diagnoseMisses(ctx context.Context, t task, in compare.Diagnose) (causes map[compare.Cause]compare.Verdicts, err error) {
	causes = map[compare.Cause]compare.Verdicts{}
	for _, of := range in.Of {
		causes[of], err = t.Causes(ctx, of.System, of.Split, t.progress)
		if err != nil {
			return nil, err
		}
	}
	return causes, nil
}

func spellDocid(ctx context.Context, t task, in compare.Spell) (spelt compare.Spelt, err error) {
	spelt = compare.Spelt{Doc: in.Doc, Tokens: map[string][]search.Token{}}
	for _, c := range in.Systems {
		spelt.Tokens[c.System], err = t.Tokens(ctx, c.System, in.Query, in.Doc)
		if err != nil {
			return compare.Spelt{}, err
		}
	}
	return spelt, nil
}
