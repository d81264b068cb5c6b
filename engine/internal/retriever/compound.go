package retriever

import (
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/eval"
)

// mostParts bounds a fusion, whose weights are searched on a grid.
const mostParts = 4

// A part is a system inside another.
type part struct {
	name string
	Retriever
}

func runsOf(parts ...part) (runs []*run.Run) {
	for _, p := range parts {
		if trained, ok := p.Retriever.(Trained); ok {
			runs = append(runs, trained.Runs()...)
		}
	}
	return runs
}

// Compound gives the system that a name such as bm25+dense, ddro+terms or rerank:bm25 makes of others, which
// resolve finds. It gives nil for a plain name.
func (s *Shelf) Compound(name string, c config.Config, resolve func(name string) (Retriever, error)) (Retriever, error) {
	names, reranks := config.SplitSystem(name)
	switch {
	case names == nil:
		return nil, nil
	case slices.Contains(names, ""):
		return nil, fmt.Errorf("%.80q lacks a system's name: write it like bm25+dense or rerank:bm25", name)
	case len(names) > mostParts:
		return nil, fmt.Errorf("%.80q adds up %d systems, and the limit is %d", name, len(names), mostParts)
	}
	parts := make([]part, len(names))
	for i, partName := range names {
		if slices.Index(names, partName) < i {
			return nil, fmt.Errorf("%.80q names %s twice", name, partName)
		}
		r, err := resolve(partName)
		if err != nil {
			return nil, err
		}
		if _, isModel := r.(Searcher); isModel && i > 0 {
			return nil, fmt.Errorf("%s is a trained model, and a sum takes one only in first place, as in %[1]s+%s: the others guide its beam", partName, Terms)
		}
		parts[i] = part{partName, r}
	}
	if reranks {
		return reranker{s.Sources, c, parts[0]}, nil
	}
	sum := fusion{s.Sources, parts}
	if model, ok := parts[0].Retriever.(*Model); ok {
		return Guided{sum, model}, nil
	}
	return sum, nil
}

// Offered lists the built-in systems, then each sum of them, then each reranked: what a menu shows.
func Offered() []string {
	plain := BuiltIn()
	names := slices.Clone(plain)
	for i := 0; i < len(names); i++ {
		last := names[i][strings.LastIndex(names[i], config.FusionSign)+1:]
		for _, next := range plain[slices.Index(plain, last)+1:] {
			names = append(names, names[i]+config.FusionSign+next)
		}
	}
	for _, name := range plain {
		names = append(names, config.RerankPrefix+name)
	}
	return names
}

// inCorpus gives the documents and scores of the hits, without those that the corpus lacks, as a run file's may.
func inCorpus(c *corpus.Corpus, hits []eval.Hit) (docs []int, scores []float64) {
	for _, hit := range hits {
		if doc, known := c.Index(hit.Doc); known {
			docs, scores = append(docs, doc), append(scores, hit.Score)
		}
	}
	return docs, scores
}
