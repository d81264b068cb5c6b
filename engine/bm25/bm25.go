// Package bm25 is the lexical baseline, and the source of hard negatives.
//
// As in Lucene, each word of the query adds to a document's score
//
//	idf · tf / (tf + k1 · (1 − b + b · length / mean length))
//	idf = ln(1 + (N − df + ½) / (df + ½))
package bm25

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"sync"

	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/corpus/mapped"
)

// The version rises when the layout changes.
var format = mapped.Format{Kind: "bm25", Version: 2}

// Options are BM25's parameters.
type Options struct {
	K1, B   float64
	Stemmer analysis.Stemmer // empty for none
}

// Index is an inverted index of the documents' titles and texts. It is safe for concurrent use.
type Index struct {
	corpus    *corpus.Corpus
	file      *mapped.File
	stemmer   analysis.Stemmer
	terms     vocabulary
	spellings vocabulary // the documents' words, without accents
	termOf    []uint32   // by spelling
	starts    []uint64   // where each term's postings start, then the end
	docs      []uint32   // the postings' documents, ascending within a term
	counts    []uint16   // and their term frequencies
	idRanks   []uint32   // each document's place in ascending order of id
	damping   []float64  // each document's k1 · (1 − b + b · length / mean length)
	scratch   sync.Pool
}

// Open maps the corpus's index in cacheDir, first building it if the documents have changed.
// K1 and B need no new index. During a build, progress, which may be nil, is told how many
// documents are done. The corpus must stay open while the index is in use.
func Open(c *corpus.Corpus, cacheDir string, options Options, progress func(documents int)) (*Index, error) {
	if !(options.K1 >= 0 && options.K1 <= 1000 && options.B >= 0 && options.B <= 1) {
		return nil, fmt.Errorf("BM25 needs k1 from 0 to 1000 and b from 0 to 1, not k1 %g and b %g", options.K1, options.B)
	}
	if progress == nil {
		progress = func(int) {}
	}
	name := "bm25-" + cmp.Or(string(options.Stemmer), "words") + ".index"
	key := fmt.Sprint(c.Fingerprint().Documents, "-", analysis.Version)
	file, err := mapped.Open(filepath.Join(cacheDir, name), format, key, func(w *mapped.Writer) error {
		build(w, c, options.Stemmer, progress)
		return nil
	})
	if err != nil {
		return nil, err
	}
	x := &Index{
		corpus: c, file: file, stemmer: options.Stemmer,
		terms:     mapVocabulary(file, "term"),
		spellings: mapVocabulary(file, "spelling"),
		termOf:    mapped.Section[uint32](file, "term of"),
		starts:    mapped.Section[uint64](file, "starts"),
		docs:      mapped.Section[uint32](file, "docs"),
		counts:    mapped.Section[uint16](file, "counts"),
		idRanks:   mapped.Section[uint32](file, "id ranks"),
		damping:   damping(mapped.Section[uint32](file, "lengths"), options),
	}
	x.scratch.New = func() any { return &accumulator{scores: make([]float64, len(x.damping))} }
	return x, nil
}

// Close releases the index. No other call may be running.
func (x *Index) Close() error {
	x.terms, x.starts, x.docs, x.counts, x.idRanks = vocabulary{}, nil, nil, nil, nil
	x.spellings, x.termOf = vocabulary{}, nil
	return x.file.Close()
}

func damping(lengths []uint32, options Options) []float64 {
	total := 0.0
	for _, length := range lengths {
		total += float64(length)
	}
	mean := max(total, 1) / float64(len(lengths))
	values := make([]float64, len(lengths))
	for doc, length := range lengths {
		values[doc] = options.K1 * (1 - options.B + options.B*float64(length)/mean)
	}
	return values
}

// term returns the number of a word's term, if any document has it.
func (x *Index) term(word []byte) (uint32, bool) {
	if spelling, found := x.spellings.find(analysis.Fold(word)); found {
		return x.termOf[spelling], true
	}
	return x.terms.find(x.stemmer.Term(word))
}

func (x *Index) idf(term uint32) float64 {
	df := float64(x.starts[term+1] - x.starts[term])
	return math.Log(1 + (float64(len(x.damping))-df+0.5)/(df+0.5))
}
