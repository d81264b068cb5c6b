package cli

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"ddro/engine/diagnosis"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/internal/table"
)

// trecFormat is the --format of a TREC run.
const trecFormat = "trec"

// A rankedQuery is one query's part of what search --queries and rerank print.
type rankedQuery struct {
	ID        string                `json:"id"`
	Query     string                `json:"query"`
	Corrected *diagnosis.Correction `json:"corrected,omitempty"`
	Results   []hit                 `json:"results"`
}

type hit struct {
	Rank  int     `json:"rank"`
	Doc   string  `json:"doc"`
	Title string  `json:"title"`
	Score float64 `json:"score"`
}

func hitsOf(results []search.Result) []hit {
	hits := make([]hit, len(results))
	for i, r := range results {
		hits[i] = hit{r.Rank, r.Doc, r.Title, r.Score}
	}
	return hits
}

// printRankings keeps the order of the queries.
func (c *call) printRankings(system string, queries []rankedQuery, format string) error {
	return c.print(map[string]any{"run": system, "queries": queries}, func(out io.Writer) error {
		if format == trecFormat {
			return writeTREC(out, system, queries)
		}
		t := table.Table{Header: []string{"query", "rank", "score", "doc", "title"}}
		for _, query := range queries {
			for _, h := range query.Results {
				t.Rows = append(t.Rows, []string{query.ID, strconv.Itoa(h.Rank), fmt.Sprintf("%.3f", h.Score), h.Doc, h.Title})
			}
		}
		return writeFitted(out, t, format, "title")
	})
}

func writeTREC(out io.Writer, system string, queries []rankedQuery) error {
	buffered := bufio.NewWriter(out)
	for _, query := range queries {
		hits := make([]eval.Hit, len(query.Results))
		for i, h := range query.Results {
			hits[i] = eval.Hit{Doc: h.Doc, Score: h.Score}
		}
		if err := (eval.Run{query.ID: hits}).Write(buffered, system); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
