package transfer

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/exchange"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/eval"
)

// The other output scaling is pointed out if it gains this much MRR@10.
const scalingGain = 0.01

// score measures a checkpoint on its test set, or else on dev. scaled is what its own files say of output scaling.
func (im Importer) score(ctx context.Context, m *retriever.Model, k *Checkpoint, scaled bool, imported *exchange.Imported) error {
	set := k.decode(interchange.Table{Table: k.Table})
	imported.Split = corpus.Test
	if len(k.test) == 0 {
		imported.Split, imported.Pseudo = corpus.Dev, im.Corpus.IsPseudo(corpus.Dev)
		set.Queries, set.Qrels = im.Corpus.Split(corpus.Dev), im.Corpus.Qrels(corpus.Dev)
	}
	if set.Unanswerable > 0 {
		imported.Notes = append(imported.Notes, fmt.Sprintf("%d of the %d test queries ask for a document that has no docid. They still count.", set.Unanswerable, len(set.Queries)))
	}
	if set.Disagreeing > 0 {
		imported.Notes = append(imported.Notes, fmt.Sprintf("In %d of the %d test queries, doc_id is not the table's docid for query_id. They are judged by query_id; "+
			"check that the table is the checkpoint's own.", set.Disagreeing, len(set.Queries)))
	}
	if workdir.Textless(im.Settings) {
		imported.Notes = append(imported.Notes, NoTextCaveat)
	}
	if len(set.Queries) == 0 {
		return nil
	}
	if m.Settings.Model.OutputScaling != "auto" {
		scaled = m.Settings.Model.OutputScaling == "on"
	}
	return im.compareScalings(ctx, m, scaled, set, imported, k.options.Progress)
}

// compareScalings measures a model under its own output scaling, and then under the other.
func (im Importer) compareScalings(ctx context.Context, own *retriever.Model, scaled bool, set interchange.TestSet, imported *exchange.Imported, report progress.Reporter) error {
	scalings := []string{"off", "on"}
	if scaled {
		slices.Reverse(scalings)
	}
	other := *own
	other.Settings.Model.OutputScaling = scalings[1]
	for i, m := range []*retriever.Model{own, &other} {
		m.Label = "output scaling " + scalings[i]
		rankings, err := m.Retrieve(ctx, set.Queries, retriever.TopK, report)
		if err != nil {
			return err
		}
		evaluator := evaluate.Evaluator{Corpus: im.Corpus, Cache: im.Dir.Cache()}
		if err := evaluator.Remember(m, set.Queries, retriever.TopK, rankings); err != nil {
			return err
		}
		system, err := eval.Score(m.Label, rankings, set.Qrels, eval.Options{})
		if err != nil {
			return err
		}
		system.Settings, _ = m.Describe(retriever.TopK)
		imported.Systems = append(imported.Systems, system)
	}
	if imported.Systems[1].Metrics["MRR@10"] > imported.Systems[0].Metrics["MRR@10"]+scalingGain {
		imported.Notes = append(imported.Notes, fmt.Sprintf("It scores better with output scaling %s, which is not how it was imported. "+
			"If that is how it was trained, import it again with --set model.output_scaling=%[1]s.", scalings[1]))
	}
	return nil
}
