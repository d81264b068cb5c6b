package retriever

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
	"ddro/engine/search"
	"ddro/eval"
)

func TestAGuideThatRanksSomeDocumentsGivesTheRestItsLowestScore(t *testing.T) {
	f, queries := fuse(t, eval.Run{"1": hits("c 5 stranger 4 a -2")}, eval.Run{"1": hits("b 1 a 0"), "2": hits("a 3 b 2 c 1")})
	sums, err := weightedSum(t.Context(), f.summed, []float64{2, 10}, f.Corpus, queries[:2])
	if err != nil || !slices.Equal(sums[0], []float32{-4, 6, 10}) || !slices.Equal(sums[1], []float32{30, 20, 10}) {
		t.Errorf("got %v, %v", sums, err)
	}
}

func TestAModelKeepsTheWeightOfOneBesideABetterGuide(t *testing.T) {
	query := corpus.Query{Judgments: []corpus.Judgment{{Doc: 0, Grade: 1}}}
	pools := []pool{{query: query, docs: []int{0, 1, 2}, scores: [][]float64{{-9, 0, -9}, {1000, 999, 0}}}}
	if plain, guided := chooseWeights(pools, 2, false), chooseWeights(pools, 2, true); plain[0] != 0 || guided[0] != 1 {
		t.Errorf("a plain sum has %v, and a guided model %v", plain, guided)
	}
}

// indifferent is a model that costs nothing.
type indifferent struct {
	trie     *docid.Trie
	logProbs []float32
}

func (m indifferent) Renormalised() bool { return true }

func (m indifferent) Children(visits []search.Visit) (all [][]float32, _ error) {
	for _, visit := range visits {
		first, end := m.trie.Children(visit.Node)
		all = append(all, m.logProbs[:end-first])
	}
	return all, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// zipfCollection draws each word by Zipf's law from a million. A query is ten words of a document, and a
// docid is three random tokens, so that neighbours in the trie are far apart in memory.
func zipfCollection(documents int) (*corpus.Corpus, *search.Index, []corpus.Query) {
	random := rand.New(rand.NewPCG(1, 1))
	docs, ids, docids := make([]corpus.Document, documents), make([]string, documents), make([][]int32, documents)
	var queries []corpus.Query
	for i, place := range random.Perm(documents) {
		words := make([]string, 60)
		for j := range words {
			words[j] = "w" + strconv.Itoa(int(math.Exp(random.Float64()*math.Log(1e6))))
		}
		ids[i], docids[i] = fmt.Sprint("D", i), []int32{int32(place / 4900), int32(place / 70 % 70), int32(place % 70)}
		docs[i] = corpus.Document{ID: ids[i], Text: strings.Join(words, " ")}
		if i < 500 {
			queries = append(queries, corpus.Query{Text: strings.Join(words[:10], " ")})
		}
	}
	table := must(docid.NewTable(ids, docids))
	index := &search.Index{Table: table, Trie: must(docid.NewTrie(table)), Title: table.Doc, Piece: func(int32) string { return " token" }}
	return must(corpus.New(docs, nil)), index, queries
}

// The guide's time is that of a whole guided search, with a model that costs nothing.
func BenchmarkGuideAt320000Documents(b *testing.B) {
	c, index, queries := zipfCollection(320_000)
	dir, settings := workdir.Dir(b.TempDir()), must(config.Preset("tiny"))
	sources := Sources{Dir: dir, Corpus: c, Indexes: &Indexes{Corpus: c, Cache: dir.Cache()}}
	defer func() { _ = sources.Indexes.Close() }()
	bm25, guides := newBM25(sources, settings), []part{{Terms, newTerms(sources, settings)}}
	model := indifferent{index.Trie, slices.Repeat([]float32{-4}, 70)}

	var plain, guided time.Duration
	searchBoth := func(query []corpus.Query) {
		start := time.Now()
		must(bm25.Retrieve(b.Context(), query, TopK, nil))
		plain += time.Since(start)
		start = time.Now()
		guide := must(weightedSum(b.Context(), guides, []float64{1.5}, c, query))
		must(search.Search(b.Context(), index, search.Guided{Scorer: model, Guide: guide}, 1, DefaultOptions(settings)))
		guided += time.Since(start)
	}
	searchBoth(queries[:1]) // builds both indexes
	plain, guided = 0, 0
	for i := 0; b.Loop(); i++ {
		searchBoth(queries[i%len(queries):][:1])
	}
	b.ReportMetric(plain.Seconds()*1000/float64(b.N), "ms/bm25")
	b.ReportMetric(guided.Seconds()*1000/float64(b.N), "ms/guide")
	b.ReportMetric(guided.Seconds()/plain.Seconds(), "guide/bm25")
}
