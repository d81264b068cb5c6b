package models

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"ddro/docid"
	"ddro/engine/lowrank"
)

func near(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 0.02 })
}

// The last words and the last document are hidden from a start, and must get the vectors that it would have given them.
func TestAProjectionGivesWhatTheStartWould(t *testing.T) {
	const width, kept, documents, words, known = 6, 3, 9, 40, 36
	random := rand.New(rand.NewPCG(1, 2))
	all := lowrank.Vectors{Length: width}
	for range (words + documents) * width {
		all.Values = append(all.Values, float32(1+random.NormFloat64()))
	}
	e := Encoder{Width: width, Documents: all.Values[words*width:], Words: func(asked []string) (vectors []float32, _ error) {
		for _, word := range asked {
			i, _ := strconv.Atoi(word)
			vectors = append(vectors, all.At(i)...)
		}
		return vectors, nil
	}}
	spellings, idf := make([]string, words), make([]float32, words)
	for i := range words {
		spellings[i], idf[i] = strconv.Itoa(i), 0.5+random.Float32()
	}
	start, err := readMeaning(e, kept, spellings, func(term int) float32 { return idf[term] })
	if err != nil {
		t.Fatal(err)
	}

	p, err := fitProjection(e, spellings[:known], idf[:known], lowrank.Vectors{Length: kept, Values: slices.Clone(start.terms.Values[:known*kept])})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := p.words(spellings[known:], idf[known:]); err != nil || !near(got.Values, start.terms.Values[known*kept:]) {
		t.Errorf("the new words are %v (%v), not %v", got.Values, err, start.terms.Values[known*kept:])
	}

	docids, fresh := make([][]int32, documents), make([]bool, documents)
	for doc := range docids {
		docids[doc] = []int32{int32(10 + doc%3), int32(20 + doc), 1}
	}
	fresh[documents-1] = true
	table, err := docid.NewPartialTable(spellings[:documents], docids)
	if err != nil {
		t.Fatal(err)
	}
	trie, _ := docid.NewTrie(table)
	earlier, _ := trieWithout(fresh, table)
	_, rowOf := choices(trie)
	_, earlierRowOf := choices(earlier)
	rows := lowrank.Vectors{Length: kept, Values: make([]float32, len(rowOf)*kept)}
	for token, row := range earlierRowOf {
		copy(rows.At(rowOf[token]), start.byToken(earlier, earlierRowOf).At(row))
	}
	projected, err := p.documents()
	if err == nil {
		err = moveRows(rows, projected, table, trie, rowOf, fresh)
	}
	if want := start.byToken(trie, rowOf); err != nil || !near(rows.Values, want.Values) {
		t.Errorf("the rows are %v (%v), not %v", rows.Values, err, want.Values)
	}
}
