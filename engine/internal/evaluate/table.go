package evaluate

import (
	"context"
	"maps"
	"math"
	"slices"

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
	Baseline bool   // the other rows are tested against this one
	Guide    string // of a guided model: the row of its guide alone
}

// Table measures each row over a split.
func (e Evaluator) Table(ctx context.Context, rows []Row, o Options) (eval.Report, error) {
	o, err := o.Complete()
	if err != nil {
		return eval.Report{}, err
	}
	report := eval.Report{Split: o.Split, Pseudo: e.Corpus.IsPseudo(o.Split)}
	qrels, err := e.unlearnt(rows, &report)
	if err != nil {
		return report, err
	}
	var baselines []int
	for i, row := range rows {
		measured, err := e.measureRow(ctx, row, qrels, o)
		if err != nil {
			return report, err
		}
		report.Systems = append(report.Systems, measured)
		if row.Baseline {
			baselines = append(baselines, i)
		}
	}
	report.Comparisons = eval.CompareAll(report.Systems, baselines, o.Metric)
	report.Notes = append(report.Notes, o.notes()...)
	report.Notes = append(report.Notes, guideNotes(rows, report.Systems, o.Metric)...)
	if note := run.ControlNote(runsOf(rows)...); note != "" {
		report.Notes = append(report.Notes, note)
	}
	return report, nil
}

// guideNotes say whether each guided model adds anything to its guide.
func guideNotes(rows []Row, measured []eval.System, metric string) (notes []string) {
	for i, row := range rows {
		if guide := slices.IndexFunc(rows, func(other Row) bool { return other.Name == row.Guide }); guide >= 0 {
			notes = append(notes, "Against its guide alone, "+eval.Compare(measured[guide], measured[i:i+1], metric)[0].Verdict()+".")
		}
	}
	return notes
}

// runsOf lists the runs whose models are in the rows.
func runsOf(rows []Row) (runs []*run.Run) {
	for _, row := range rows {
		for _, system := range row.Systems {
			if m := retriever.ModelOf(system.Retriever); m != nil {
				runs = append(runs, m.Run)
			}
		}
	}
	return runs
}

func (e Evaluator) measureRow(ctx context.Context, row Row, qrels eval.Qrels, o Options) (_ eval.System, err error) {
	measured := make([]eval.System, len(row.Systems))
	for i, system := range row.Systems {
		measured[i], err = e.measure(ctx, system, qrels, o)
		if err != nil {
			return eval.System{}, err
		}
	}
	if row.Mean {
		mean := eval.Mean(row.Name, measured)
		if row.Guide != "" && len(measured) > 1 {
			mean.Settings += " for each seed; these are the first's"
		}
		return mean, nil
	}
	return measured[0], nil
}

func (e Evaluator) measure(ctx context.Context, system System, qrels eval.Qrels, o Options) (eval.System, error) {
	depth := o.depth()
	_, recorded := system.Retriever.(retriever.Recording)
	if recorded && o.Depth == 0 {
		depth = math.MaxInt // it costs nothing to read a run file to its end
	}
	rankings, err := e.Rankings(ctx, system.Retriever, o.Split, depth, o.Progress)
	if err != nil {
		return eval.System{}, err
	}
	maps.DeleteFunc(rankings, func(query string, _ []eval.Hit) bool { _, judged := qrels[query]; return !judged })
	scoring := eval.Options{Level: o.Level, Metrics: o.Metrics}
	measured, err := eval.Score(system.Name, rankings, qrels, scoring)
	if err != nil {
		return measured, err
	}
	// What we rank ourselves is as deep as was asked, and has the corpus's ids, so only the qrels can mislead.
	var foreign eval.Run
	if recorded {
		foreign = rankings
	}
	measured.Warnings = eval.Warnings(system.Name, foreign, qrels, scoring)
	if d, ok := system.Retriever.(retriever.Describer); ok {
		measured.Settings, measured.Step = d.Describe(depth)
	}
	if o.Keep != nil {
		err = o.Keep(system.Name, rankings)
	}
	return measured, err
}
