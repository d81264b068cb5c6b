package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ddro/eval"
)

// reportFlags are what eval and score share.
type reportFlags struct {
	baselines      []string
	metric, format string
	perQuery       bool
}

func (f *reportFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.baselines, "baseline", nil, "test every other system against the one of this `name`; repeatable")
	flags.StringVar(&f.metric, "metric", eval.Metrics[0], "the `metric` of that test")
	flags.BoolVar(&f.perQuery, "per-query", false, "give each query's values")
	formatFlag(cmd, &f.format)
	must(cmd.RegisterFlagCompletionFunc("metric", cobra.FixedCompletions(eval.Metrics, cobra.ShellCompDirectiveNoFileComp)))
}

// spell gives --metric as it stands among the metrics that are measured.
func (f *reportFlags) spell(metrics []string) error {
	names, err := eval.ParseMetrics(f.metric)
	if err != nil || !slices.Contains(metrics, names[0]) {
		return wrong("--metric must be one of %s, not %q", strings.Join(metrics, ", "), f.metric)
	}
	f.metric = names[0]
	return nil
}

func (f *reportFlags) print(c *call, report eval.Report) error {
	if strings.EqualFold(f.format, "csv") { // It has no place for notes.
		for _, note := range slices.Concat(report.Warnings(), report.Notes) {
			c.progress.say("%s", note)
		}
	}
	if f.perQuery {
		return c.print(report, func(out io.Writer) error { return report.WritePerQuery(out, f.format) })
	}
	report = withoutQueries(report)
	return c.print(report, func(out io.Writer) error { return report.Write(out, f.format) })
}

func withoutQueries(report eval.Report) eval.Report {
	report.Systems = slices.Clone(report.Systems)
	for i := range report.Systems {
		report.Systems[i].PerQuery = nil
	}
	return report
}
