package evaluate

import (
	"fmt"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/internal/retriever"
	"ddro/engine/run"
	"ddro/eval"
)

func trainedRuns(r retriever.Retriever) []*run.Run {
	if trained, ok := r.(retriever.Trained); ok {
		return trained.Runs()
	}
	return nil
}

// LeftOut gives the wordings that one system's figures on a split must not count.
func (e Evaluator) LeftOut(r retriever.Retriever, split string) (corpus.Wordings, error) {
	runs := trainedRuns(r)
	if split == corpus.Train || len(runs) == 0 {
		return nil, nil
	}
	learnt, err := e.Learnt(runs...)
	return learnt.Wordings, err
}

// unlearnt gives the qrels of the report's split, without the queries whose wording any system of the
// table was trained on, and has the report say so. On train, whose point is what was learnt, all stay.
func (e Evaluator) unlearnt(rows []Row, report *eval.Report) (eval.Qrels, error) {
	qrels := e.Corpus.Qrels(report.Split)
	if report.Split == corpus.Train {
		return qrels, nil
	}
	var runs []*run.Run
	for _, row := range rows {
		for _, system := range row.Systems {
			runs = append(runs, trainedRuns(system.Retriever)...)
		}
	}
	learnt, err := e.Learnt(runs...)
	if err != nil {
		return nil, err
	}
	queries := e.Corpus.Split(report.Split)
	for _, query := range queries {
		if learnt.Wordings.Has(query.Text) {
			delete(qrels, query.ID)
			report.LeftOut++
		}
	}
	switch {
	case report.LeftOut > 0 && len(qrels) == 0:
		return nil, fmt.Errorf("every %s query was learnt by one of these runs, so none is left to score: choose runs that were trained on today's split, or run \"ddro train\" to make them", report.Split)
	case report.LeftOut > 0:
		report.Notes = append(report.Notes, fmt.Sprintf("Left out for every system, because a run here was trained on their wording: %d of the %d queries.", report.LeftOut, len(queries)))
	}
	if len(learnt.Uncertain) > 0 {
		var ids []string
		for _, r := range learnt.Uncertain {
			ids = append(ids, r.ID)
		}
		report.Notes = append(report.Notes, "The training queries have changed, and there is no record of those of "+strings.Join(ids, ", ")+": some of these may have been learnt.")
	}
	return qrels, nil
}
