package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/eval"
)

func scoreCommand(c *call) *cobra.Command {
	var f reportFlags
	var options eval.Options
	var order string
	cmd := &cobra.Command{
		Use:   "score QRELS RUNFILE...",
		Short: "Measure anyone's TREC run files",
		Long: `Prints the table of "ddro eval" for run files, averaged over all judged queries.
It needs no workspace.`,
		Example: `  ddro score qrels.txt mine.run theirs.run --baseline theirs
  ddro score qrels.txt mine.run --level 2 --metrics MRR,nDCG@20 --per-query
  ddro score qrels.json faiss.run --order-by rank --metrics ndcg_cut_10,Recall@100`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return wrong("score needs a qrels file, and then one or more run files")
			}
			if options.Level < 1 {
				return wrong("--level must be 1 or more, not %d", options.Level)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			var err error
			options.Metrics, err = eval.ParseMetrics(options.Metrics...)
			if err != nil {
				return wrongCall{err}
			}
			if !cmd.Flags().Changed("metric") {
				f.metric = options.Metrics[0]
			}
			if err := f.spell(options.Metrics); err != nil {
				return err
			}
			report, err := score(args[0], args[1:], eval.Order(order), options, f)
			if err != nil {
				return err
			}
			return f.print(c, report)
		},
	}
	cmd.Flags().IntVar(&options.Level, "level", 1, "the least `grade` that counts as relevant")
	cmd.Flags().StringSliceVar(&options.Metrics, "metrics", append(slices.Clone(eval.Metrics), "MAP"), "the `list` of metrics; any cut-off will do")
	cmd.Flags().BoolVar(&options.IgnoreIdenticalIDs, "ignore-identical-ids", false, "leave out a hit whose id is its query's, as BEIR does")
	choiceFlag(cmd, &order, "order-by", "the column to trust, where a run's scores and ranks leave a doubt", string(eval.ByEither), string(eval.ByScore), string(eval.ByRank))
	f.add(cmd)
	return cmd
}

func score(qrelsPath string, paths []string, order eval.Order, options eval.Options, f reportFlags) (report eval.Report, err error) {
	names := systemNames(paths)
	var baselines []int
	for _, name := range f.baselines {
		baseline := slices.Index(names, name)
		if baseline < 0 {
			baseline = slices.IndexFunc(paths, func(path string) bool { return name == path || name == filepath.Base(path) })
		}
		if baseline < 0 {
			return report, wrong("--baseline must be one of %s, not %q", strings.Join(names, ", "), name)
		}
		baselines = append(baselines, baseline)
	}
	qrels, err := eval.ReadQrels(qrelsPath)
	if err != nil {
		return report, err
	}
	for i, path := range paths {
		rankings, err := eval.ReadRunBy(path, order)
		if err != nil {
			return report, err
		}
		system, err := eval.Score(names[i], rankings, qrels, options)
		if err != nil {
			return report, err
		}
		system.Warnings = eval.Warnings(names[i], rankings, qrels, options)
		report.Systems = append(report.Systems, system)
	}
	report.Comparisons = eval.CompareAll(report.Systems, baselines, f.metric)
	return report, nil
}

// systemNames names run files without their folders and endings, unless two would then be alike.
func systemNames(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		name := filepath.Base(path)
		for _, ending := range []string{".gz", ".txt", ".tsv", ".csv", ".json", ".jsonl", ".trec", ".run"} {
			name = strings.TrimSuffix(name, ending)
		}
		if name == "" || slices.Contains(names, name) {
			return paths
		}
		names[i] = name
	}
	return names
}
