package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/config"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/internal/table"
)

func searchCommand(c *call) *cobra.Command {
	var q queryFlags
	var format string
	var correct bool
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Rank documents for a query, or for a file of them",
		Example: `  ddro search "on which moon does it rain methane"
  ddro search --run sft --beams exact -k 3 largest cat
  ddro search --queries topics.tsv -k 1000 --format trec > ddro.run`,
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, args []string) error {
			system, options, err := q.resolve(c, w)
			if err != nil {
				return err
			}
			review, err := reviewQuery(ctx, c, w, strings.Join(args, " "), correct)
			if err != nil {
				return err
			}
			answer, err := w.Search(ctx, system, review.query, options)
			if err != nil {
				return err
			}
			ms := float64(answer.Elapsed.Microseconds()) / 1000
			result := map[string]any{"run": system, "results": append([]search.Result{}, answer.Results...), "ms": ms}
			t := table.Table{Header: []string{"rank", "score", "doc", "title"}, Notes: []string{fmt.Sprintf("%s, %.1f ms", system, ms)}}
			if len(answer.Results) > 0 && answer.Results[0].Docid != "" {
				result["beams"] = options.Beams
				t.Header = append(t.Header, "docid")
				t.Notes[0] = fmt.Sprintf("%s, %s, %.1f ms", system, width(options.Beams), ms)
			}
			guided := result["beams"] != nil && answer.Method != ""
			if guided {
				t.Header = append(t.Header, "model", "guide")
			}
			if answer.Method != "" {
				result["search"] = answer.Method
				t.Notes = append(t.Notes, "Search: "+answer.Method+".")
			}
			for _, r := range answer.Results {
				row := []string{strconv.Itoa(r.Rank), fmt.Sprintf("%.3f", r.Score), r.Doc, r.Title, r.Docid, fmt.Sprintf("%.3f", r.Score-r.Guide), fmt.Sprintf("%.3f", r.Guide)}
				t.Rows = append(t.Rows, row[:len(t.Header)])
			}
			if len(t.Rows) == 0 {
				t.Notes = append(t.Notes, "No document matches.")
			}
			t.Notes = append(t.Notes, review.addTo(result)...)
			return c.print(result, func(out io.Writer) error { return writeFitted(out, t, format, "title", "docid") })
		}),
	}
	q.add(c, cmd, engine.Baselines()...)
	cmd.Flags().BoolVar(&correct, "correct", false, "spell and complete words as the corpus has them")
	choiceFlag(cmd, &format, "format", "the table's format, or a TREC run", slices.Concat(table.Formats, []string{trecFormat})...)
	addBatch(c, cmd, &q, &format, &correct)
	return cmd
}

func width(beams config.Beams) string {
	switch beams {
	case config.Exact:
		return "exact search"
	case 1:
		return "1 beam"
	}
	return beams.String() + " beams"
}

// queryFlags are what search and explain share.
type queryFlags struct {
	cmd    *cobra.Command
	system string
	beams  beamsFlag
	k      int
}

type beamsFlag struct{ config.Beams }

func (b *beamsFlag) Type() string { return "N|exact" }

func (b *beamsFlag) Set(text string) (err error) {
	b.Beams, err = config.ParseBeams(text)
	return err
}

func (q *queryFlags) add(c *call, cmd *cobra.Command, otherSystems ...string) {
	q.cmd = cmd
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if strings.TrimSpace(strings.Join(args, "")) == "" {
			return wrong("%s needs a query", cmd.Name())
		}
		if q.k < 1 || q.k > int(config.MaxBeams) {
			return wrong("-k must be from 1 to %d, not %d", config.MaxBeams, q.k)
		}
		return nil
	}
	cmd.Flags().StringVar(&q.system, "run", "", "the `name` of the run to search (default: ddro, or else sft)")
	cmd.Flags().Var(&q.beams, "beams", "the beam width (default: search.beams, or -k if that is more)")
	cmd.Flags().IntVarP(&q.k, "top", "k", 10, "how many documents to rank")
	c.completeRuns(cmd, "run", otherSystems...)
}

func (q *queryFlags) resolve(c *call, w *engine.Workspace) (system string, options search.Options, err error) {
	system, err = systemOrDefault(w, q.system)
	if err != nil {
		return "", options, err
	}
	c.warnOfChanges(w, system)
	options = w.SearchOptions(system)
	options.K = q.k
	options.Progress = func(nodes int) { c.progress.task(progress.Update{Task: "Exact search, nodes expanded", Done: nodes}) }
	options.Loading = func(task string, done, total int) {
		c.progress.task(progress.Update{Task: task, Done: done, Total: total})
	}
	setByCall := slices.ContainsFunc(c.set, func(s string) bool { return strings.HasPrefix(s, "search.beams") })
	if q.beams.Beams != 0 {
		options.Beams = q.beams.Beams
	} else if q.cmd.Flags().Changed("top") && options.Beams != config.Exact && !setByCall {
		options.Beams = max(options.Beams, config.Beams(q.k)) // A beam finishes no more docids than its width.
	}
	return system, options, nil
}

func systemOrDefault(w *engine.Workspace, system string) (string, error) {
	if system != "" {
		return system, nil
	}
	return defaultRun(w)
}

// defaultRun is today's DDRO run, or else today's SFT run, or else the newest imported checkpoint.
func defaultRun(w *engine.Workspace) (string, error) {
	runs, _ := w.Runs() // Run, below, reports one that cannot be read.
	names := []string{"ddro", "sft"}
	for _, r := range slices.Backward(runs) {
		if r.Kind == run.Imported {
			names = append(names, w.Label(r))
		}
	}
	for _, name := range names {
		if r, err := w.Run(name); err == nil {
			if _, saved := r.Best(); saved {
				return w.Label(r), nil
			}
		}
	}
	_, err := w.Run("sft")
	return "sft", err
}
