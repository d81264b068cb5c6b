package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/internal/progress"
	"ddro/engine/internal/retriever"
	"ddro/engine/run"
	"ddro/eval"
)

// A System is a retriever under the name that it was asked for by.
type System struct {
	Name string
	retriever.Retriever
}

// A Row is one line of a table: a system, or the mean of several.
type Row struct {
	Name     string
	Systems  []System
	Mean     bool
	Baseline bool // the other rows are tested against this one
}

// Options say what a table measures.
type Options struct {
	Split    string            // empty for dev
	Metric   string            // that rows are tested on; empty for MRR@10
	Progress progress.Reporter // may be nil
}

func (o Options) metric() (string, error) {
	at := slices.IndexFunc(eval.Metrics, func(name string) bool { return strings.EqualFold(name, cmp.Or(o.Metric, "MRR@10")) })
	if at < 0 {
		return "", fmt.Errorf("there is no metric %q: choose from %s", o.Metric, strings.Join(eval.Metrics, ", "))
	}
	return eval.Metrics[at], nil
}

// Table measures each row's top ten over a split.
func (e Evaluator) Table(ctx context.Context, rows []Row, o Options) (eval.Report, error) {
	o.Split = cmp.Or(o.Split, corpus.Dev)
	report := eval.Report{Split: o.Split, Pseudo: e.Corpus.IsPseudo(o.Split)}
	metric, err := o.metric()
	if err != nil {
		return report, err
	}
	qrels, err := e.unlearnt(rows, &report)
	if err != nil {
		return report, err
	}
	for _, row := range rows {
		measured, err := e.measureRow(ctx, row, qrels, o)
		if err != nil {
			return report, err
		}
		report.Systems = append(report.Systems, measured)
	}
	for i, row := range rows {
		if row.Baseline {
			others := slices.Delete(slices.Clone(report.Systems), i, i+1)
			report.Comparisons = append(report.Comparisons, eval.Compare(report.Systems[i], others, metric)...)
		}
	}
	if note := run.ControlNote(runsOf(rows)...); note != "" {
		report.Notes = append(report.Notes, note)
	}
	return report, nil
}

// runsOf lists the runs whose models are in the rows.
func runsOf(rows []Row) (runs []*run.Run) {
	for _, row := range rows {
		for _, system := range row.Systems {
			if m, ok := system.Retriever.(*retriever.Model); ok {
				runs = append(runs, m.Run)
			}
		}
	}
	return runs
}

func (e Evaluator) measureRow(ctx context.Context, row Row, qrels eval.Qrels, o Options) (eval.System, error) {
	measured := make([]eval.System, len(row.Systems))
	for i, system := range row.Systems {
		rankings, err := e.Rankings(ctx, system.Retriever, o.Split, retriever.TopK, o.Progress)
		if err != nil {
			return eval.System{}, err
		}
		measured[i], err = eval.Score(system.Name, rankings, qrels, eval.Options{})
		if err != nil {
			return eval.System{}, err
		}
		if d, ok := system.Retriever.(retriever.Describer); ok {
			measured[i].Settings, measured[i].Step = d.Describe(retriever.TopK)
		}
	}
	if row.Mean {
		return eval.Mean(row.Name, measured), nil
	}
	return measured[0], nil
}
