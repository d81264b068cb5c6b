package evaluate

import (
	"context"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/internal/retriever"
	"ddro/engine/train"
)

const mostProbes = 200

// Probe counts the marked documents that a system puts first for a pseudo-query from their own text. It
// serves where they have no judged queries. Of many it tries a sample.
func (e Evaluator) Probe(ctx context.Context, r retriever.Retriever, marked []bool) (found, probed int, err error) {
	var queries []corpus.Query
	for i, wanted := range marked {
		if !wanted {
			continue
		}
		doc := e.Corpus.Document(i)
		if words := corpus.SampleSpan(strings.Fields(doc.Title+" "+doc.Text), train.Random(0, "probe", i)); len(words) > 0 {
			queries = append(queries, corpus.Query{ID: doc.ID, Text: strings.Join(words, " ")})
		}
	}
	queries = Sample(queries, mostProbes)
	if len(queries) == 0 {
		return 0, 0, nil
	}
	rankings, err := r.Retrieve(ctx, queries, retriever.TopK, nil)
	for id, hits := range rankings {
		if len(hits) > 0 && hits[0].Doc == id {
			found++
		}
	}
	return found, len(queries), err
}
