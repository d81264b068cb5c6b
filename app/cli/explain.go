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
	"ddro/engine/diagnosis"
	"ddro/engine/search"
	"ddro/internal/table"
)

func explainCommand(c *call) *cobra.Command {
	var q queryFlags
	var id string
	cmd := &cobra.Command{
		Use:   "explain QUERY --doc ID",
		Short: "Say why a search missed a document, or did not rank it first",
		Long: `Gives a verdict in a sentence: where the document's docid left the beam and what
width keeps it, or that the model ranks it low even under exact search. The
docid's tokens follow, each with its log-probability. Then comes the query as the
model read it, and each word's influence on the document against the first result.`,
		Example: `  ddro explain "on which moon does it rain methane" --doc titan --beams 2`,
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, args []string) error {
			doc, found := w.Corpus().Index(id)
			if !found {
				return fmt.Errorf(`no document has the id %q: ids look like %q, and "ddro docids" lists them`, id, w.Corpus().ID(0))
			}
			system, options, err := q.resolve(c, w)
			if err != nil {
				return err
			}
			e, err := w.Explain(ctx, system, strings.Join(args, " "), doc, options)
			if err != nil {
				return err
			}
			result := struct {
				Run string `json:"run"`
				diagnosis.Explanation
			}{system, e}
			return c.print(result, func(out io.Writer) error {
				if err := writeFitted(out, evidence(system, e.Explanation), "text", "token"); err != nil {
					return err
				}
				fmt.Fprintln(out)
				return e.WordTable().Write(out, "text")
			})
		}),
	}
	q.add(c, cmd)
	cmd.Flags().StringVar(&id, "doc", "", "the document's `id`, as in the corpus")
	must(cmd.MarkFlagRequired("doc"))
	return cmd
}

func evidence(system string, e search.Explanation) table.Table {
	t := table.Table{Caption: e.Sentence, Header: []string{"step", "token", "log p", "total", "choices", ""}}
	for i, token := range e.Tokens {
		mark := ""
		if e.Drop != nil && e.Drop.Step == i+1 {
			mark = "← left the beam"
		}
		t.Rows = append(t.Rows, []string{strconv.Itoa(i + 1), strings.TrimSpace(token.Text),
			fmt.Sprintf("%.3f", token.LogProb), fmt.Sprintf("%.3f", token.Total), strconv.Itoa(token.Choices), mark})
	}
	if len(e.Tokens) == 0 {
		t.Header = nil
	} else if e.Guided {
		t.Header = slices.Insert(t.Header, 4, "guide")
		for i, token := range e.Tokens {
			t.Rows[i] = slices.Insert(t.Rows[i], 4, fmt.Sprintf("%.3f", token.Guide))
		}
	}
	t.Notes = []string{
		strings.TrimSpace(fmt.Sprintf("Document %s: %s", e.Doc, e.Title)),
		fmt.Sprintf("Training queries for it: %d", e.TrainingQueries),
		fmt.Sprintf("Searched: %s, %s, top %d", system, width(e.Beams), e.K),
	}
	if shared := e.SharedWith; len(shared) > 0 {
		const shown = 10
		list := strings.Join(shared[:min(shown, len(shared))], ", ")
		if len(shared) > shown {
			list += fmt.Sprintf(" and %d more", len(shared)-shown)
		}
		t.Notes = append(t.Notes, "Shares its docid with: "+list)
	}
	return t
}
