package retriever

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/search"
)

// typedPrefix starts the IDs of a batch's queries. No file gives an id such a character, so none is taken for a judged query.
const typedPrefix = "\x00"

// isTyped reports whether a query comes from the user, and not from the collection.
func isTyped(query corpus.Query) bool {
	return query.ID == "" || strings.HasPrefix(query.ID, typedPrefix)
}

func typed(place int, text string) (corpus.Query, error) {
	if len(text) > longestQuery {
		return corpus.Query{}, fmt.Errorf("the query %.40q… has %d bytes, and the limit is %d", text, len(text), longestQuery)
	}
	return corpus.Query{ID: typedPrefix + strconv.Itoa(place), Text: text}, nil
}

// SearchAll ranks documents for many typed queries, as an evaluation would. An empty query finds nothing.
// The results have no docids. With Beams it changes the settings of the retriever's model.
func SearchAll(ctx context.Context, r Retriever, c *corpus.Corpus, texts []string, o search.BatchOptions) ([][]search.Result, error) {
	if o.K < 1 || o.K > int(config.MaxBeams) {
		return nil, fmt.Errorf("k must be from 1 to %d, not %d", config.MaxBeams, o.K)
	}
	if m := ModelOf(r); m != nil && o.Beams != 0 {
		m.Settings.Search.Beams = o.Beams
		if o.Beams != config.Exact {
			o.K = min(o.K, int(o.Beams))
		}
	}
	var queries []corpus.Query
	ids := make([]string, len(texts))
	for i, text := range texts {
		query, err := typed(i, text)
		if err != nil {
			return nil, err
		}
		ids[i] = query.ID
		if strings.TrimSpace(text) != "" {
			queries = append(queries, query)
		}
	}
	rankings, err := r.Retrieve(ctx, queries, o.K, o.Progress)
	if err != nil {
		return nil, err
	}
	results := make([][]search.Result, len(texts))
	for i, id := range ids {
		results[i] = asResults(c, rankings[id])
	}
	return results, nil
}

// ScoreAll gives each candidate the score that a search would. It is −∞ for a document that the corpus
// lacks or that the retriever cannot score, and for all of an empty query's.
func ScoreAll(ctx context.Context, r Retriever, c *corpus.Corpus, lists []search.Candidates, report progress.Reporter) ([][]float64, error) {
	if _, err := r.Retrieve(ctx, nil, 1, report); err != nil { // which only loads, and reports that
		return nil, err
	}
	all, done := make([][]float64, len(lists)), report.Task("scoring", len(lists))
	for i, list := range lists {
		done(i)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		query, err := typed(i, list.Query)
		if err != nil {
			return nil, err
		}
		all[i], err = scoreKnown(ctx, r, c, query, list.Docs)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func scoreKnown(ctx context.Context, r Retriever, c *corpus.Corpus, query corpus.Query, ids []string) ([]float64, error) {
	scores := make([]float64, len(ids))
	var docs, places []int
	for place, id := range ids {
		scores[place] = math.Inf(-1)
		if doc, known := c.Index(id); known {
			docs, places = append(docs, doc), append(places, place)
		}
	}
	if len(docs) == 0 || strings.TrimSpace(query.Text) == "" {
		return scores, nil
	}
	found, err := r.Score(ctx, query, docs)
	for i, score := range found {
		scores[places[i]] = score
	}
	return scores, err
}
