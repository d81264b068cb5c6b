package engine

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/internal/interchange"
	"ddro/engine/run"
	"ddro/eval"
)

// The other output scaling is pointed out if it gains this much MRR@10.
const scalingGain = 0.01

// scoreImport scores a checkpoint with and without output scaling: on its test set, or else on dev.
func (w *Workspace) scoreImport(ctx context.Context, r *run.Run, k *checkpoint, imported *Imported, report reporter) error {
	set := k.decode(interchange.Table{Table: k.Table})
	imported.Split = corpus.Test
	if len(k.test) == 0 {
		imported.Split, imported.Pseudo = corpus.Dev, w.corpus.Pseudo()
		set.Queries, set.Qrels = w.corpus.Split(corpus.Dev), w.corpus.Qrels(corpus.Dev)
	}
	if set.Unanswerable > 0 {
		imported.Notes = append(imported.Notes, fmt.Sprintf("%d of the %d test queries ask for a document that has no docid. They still count.", set.Unanswerable, len(set.Queries)))
	}
	if set.Disagreeing > 0 {
		imported.Notes = append(imported.Notes, fmt.Sprintf("In %d of the %d test queries, doc_id is not the table's docid for query_id. They are judged by query_id; "+
			"check that the table is the checkpoint's own.", set.Disagreeing, len(set.Queries)))
	}
	if w.textless() {
		imported.Notes = append(imported.Notes, noTextCaveat)
	}
	if len(set.Queries) == 0 {
		return nil
	}
	var other string
	err := w.withModel(ctx, r, func(s *searcher) error {
		own := s.Model.ScaleOutput
		defer func() { s.Model.ScaleOutput = own }()
		for _, scaled := range []bool{own, !own} {
			s.Model.ScaleOutput, other = scaled, map[bool]string{true: "on", false: "off"}[scaled]
			if err := w.scoreScaling(ctx, r, set, imported, other, scaled == own, report); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && imported.Systems[1].Metrics["MRR@10"] > imported.Systems[0].Metrics["MRR@10"]+scalingGain {
		imported.Notes = append(imported.Notes, fmt.Sprintf("It scores better with output scaling %s, which is not how it was imported. "+
			"If that is how it was trained, import it again with --set model.output_scaling=%[1]s.", other))
	}
	return err
}

// scoreScaling ranks with the run's model as it is loaded. Under the run's own scaling, the rankings
// are saved for any split that holds the same queries.
func (w *Workspace) scoreScaling(ctx context.Context, r *run.Run, set interchange.TestSet, imported *Imported, scaling string, own bool, report reporter) error {
	rankings, err := w.rank(ctx, r, set.Queries, func(p Progress) { report.Task("ranking with output scaling "+scaling, p.Total)(p.Done) })
	if err != nil {
		return err
	}
	for _, split := range []string{corpus.Dev, corpus.Test} {
		if own && slices.EqualFunc(w.corpus.Split(split), set.Queries, func(a, b corpus.Query) bool { return a.ID == b.ID && a.Text == b.Text }) {
			if _, err := saved(w, r, "rankings", split, func() (eval.Run, error) { return rankings, nil }); err != nil {
				return err
			}
		}
	}
	system, err := eval.Score("output scaling "+scaling, rankings, set.Qrels, eval.Options{})
	system.Settings = describeSearch(w.searchSettings(r))
	imported.Systems = append(imported.Systems, system)
	return err
}
