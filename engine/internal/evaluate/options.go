package evaluate

import (
	"cmp"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/eval"
)

const (
	// MaxDepth is the widest beam, and as deep as TREC's runs are. A metric without a cut-off reads this far.
	MaxDepth = int(config.MaxBeams)
	// keptDepth is the least depth of rankings that are kept, so that a reader can work out R@100.
	keptDepth = 100
)

// Options say what a table measures. The zero value gives the defaults.
type Options struct {
	Split   string   // empty for dev
	Metrics []string // in any spelling that eval.ParseMetrics reads
	Metric  string   // that rows are tested on; empty for the first of Metrics
	Level   int      // the least grade that counts as relevant
	Depth   int      // of the rankings; 0 for what the metrics need, and at least 100 with Keep
	// Keep, if set, is given the very rankings that each system is scored on.
	Keep     func(system string, rankings eval.Run) error
	Progress progress.Reporter // may be nil
}

// Complete fills in the defaults and the metrics' own names, and refuses a depth that would make a
// metric something other than its name says. A Metric that is not among the Metrics joins them.
func (o Options) Complete() (_ Options, err error) {
	o.Split = cmp.Or(o.Split, corpus.Dev)
	o.Metrics, err = eval.ParseMetrics(o.Metrics...)
	if err != nil {
		return o, err
	}
	tested, err := eval.ParseMetrics(cmp.Or(o.Metric, o.Metrics[0]))
	if err != nil {
		return o, err
	}
	o.Metric = tested[0]
	if !slices.Contains(o.Metrics, o.Metric) {
		o.Metrics = append(o.Metrics, o.Metric)
	}
	switch cut, _ := eval.Depth(o.Metrics); {
	case o.Depth < 0 || o.Depth > MaxDepth:
		return o, fmt.Errorf("the depth must be from 1 to %d, not %d", MaxDepth, o.Depth)
	case cut > MaxDepth:
		return o, fmt.Errorf("a metric has the cut-off %d, and rankings go no deeper than %d", cut, MaxDepth)
	case o.Depth > 0 && o.Depth < cut:
		return o, fmt.Errorf("a metric has the cut-off %d, which rankings of depth %d cannot give: raise the depth, or choose other metrics", cut, o.Depth)
	}
	return o, nil
}

func (o Options) depth() int {
	cut, uncut := eval.Depth(o.Metrics)
	switch {
	case o.Depth > 0:
		return o.Depth
	case uncut:
		return MaxDepth
	case o.Keep != nil:
		return max(cut, keptDepth)
	}
	return max(cut, retriever.TopK) // those of ten are saved already
}

// notes tell a reader what the metrics' names do not.
func (o Options) notes() (notes []string) {
	if o.Level > 1 {
		notes = append(notes, fmt.Sprintf("A document is relevant from grade %d.", o.Level))
	}
	if _, uncut := eval.Depth(o.Metrics); uncut && o.Depth > 0 {
		notes = append(notes, fmt.Sprintf("Metrics without a cut-off read the top %d.", o.Depth))
	} else if uncut {
		notes = append(notes, fmt.Sprintf("Metrics without a cut-off read the top %d, or all of an imported run file.", MaxDepth))
	}
	return notes
}
