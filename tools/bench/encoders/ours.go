package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
	"ddro/engine/hub"
	"ddro/engine/sentence"
	"ddro/engine/tensor"
)

// A sample says which of a collection's texts are used.
type sample struct {
	data                      string
	documents, queries, depth int
}

// fill fetches the job's models, and chooses its texts.
func (j *job) fill(ctx context.Context, s sample) (err error) {
	for _, name := range []*string{&j.Encoder, &j.CrossEncoder} {
		*name, err = hub.Encoder(ctx, *name, nil)
		if err != nil {
			return err
		}
	}
	cache := filepath.Join("bin", "bench", "cache-"+filepath.Base(s.data))
	c, err := corpus.Open(corpus.Source{Path: s.data}, cache, nil)
	if err != nil {
		return err
	}
	defer func() { _ = c.Close() }()
	index, err := bm25.Open(c, cache, bm25.Options{K1: 0.9, B: 0.4, Stemmer: "english"}, nil)
	if err != nil {
		return err
	}
	defer func() { _ = index.Close() }()
	text := func(i int) string { return strings.TrimSpace(c.Document(i).Title + " " + c.Document(i).Text) }
	documents := min(s.documents, c.Len())
	for i := range documents {
		j.Documents = append(j.Documents, text(i*c.Len()/documents))
	}
	test := c.Split(corpus.Test)
	if len(test) < s.queries {
		return fmt.Errorf("%s has only %d test queries", s.data, len(test))
	}
	for i := range s.queries {
		l := list{Query: test[i*len(test)/s.queries].Text}
		for _, hit := range index.Search(l.Query, s.depth) {
			l.Documents = append(l.Documents, text(hit.Doc))
		}
		j.Lists = append(j.Lists, l)
	}
	return nil
}

// ours loads the models anew for each round, so that no round finds its words in the tokenizer's cache.
func (j job) ours(ctx context.Context) (results, error) {
	best := results{}
	for range j.Rounds {
		for task, measure := range map[string]func(context.Context) (result, error){"embed": j.embed, "rerank": j.rerank} {
			r, err := measure(ctx)
			if err != nil {
				return nil, err
			}
			if earlier, measured := best[task]; !measured || r.Seconds < earlier.Seconds {
				best[task] = r
			}
		}
	}
	return best, nil
}

var options = sentence.Options{Device: tensor.CPU, Precision: tensor.Float32}

func (j job) embed(ctx context.Context) (r result, err error) {
	embedder, err := sentence.LoadEmbedder(j.Encoder, options)
	if err != nil {
		return r, err
	}
	defer embedder.Close()
	began := time.Now()
	r.Values, err = embedder.Encode(ctx, sentence.Document, j.Documents)
	r.Seconds = time.Since(began).Seconds()
	return r, err
}

func (j job) rerank(ctx context.Context) (r result, err error) {
	cross, err := sentence.LoadCrossEncoder(j.CrossEncoder, options)
	if err != nil {
		return r, err
	}
	defer cross.Close()
	began := time.Now()
	for _, l := range j.Lists {
		scores, err := cross.Score(ctx, l.Query, l.Documents)
		if err != nil {
			return r, err
		}
		r.Values = append(r.Values, scores...)
	}
	r.Seconds = time.Since(began).Seconds()
	return r, nil
}
