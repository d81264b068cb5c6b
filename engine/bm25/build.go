package bm25

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/corpus/mapped"
)

const progressEvery = 1000

// batchPostings bounds how many postings are unpacked in memory at once.
const batchPostings = 32 << 20

// builder reads the documents into a packed forward index, of about three bytes
// a posting, and then inverts that a range of terms at a time.
type builder struct {
	stemmer   analysis.Stemmer
	terms     vocabulary
	spellings vocabulary // the words met, without accents
	stems     []uint32   // each spelling's term
	df        []uint32   // by term
	tf        []uint16   // by term, in the current document
	present   []uint32   // the current document's terms
	packed    []byte
	forward   [][]byte // by document: varints of each term and its frequency
	lengths   []uint32
}

func build(w *mapped.Writer, c *corpus.Corpus, stemmer analysis.Stemmer, progress func(int)) {
	b := builder{stemmer: stemmer}
	ids := make([]string, c.Len())
	for doc := range c.Len() {
		document := c.Document(doc)
		ids[doc] = document.ID
		b.add(document)
		if done := doc + 1; done%progressEvery == 0 || done == c.Len() {
			progress(done)
		}
	}
	starts := make([]uint64, len(b.df)+1)
	for term, df := range b.df {
		starts[term+1] = starts[term] + uint64(df)
	}
	b.terms.put(w, "term")
	b.spellings.put(w, "spelling")
	mapped.Put(w, "term of", b.stems)
	mapped.Put(w, "starts", starts)
	mapped.Put(w, "lengths", b.lengths)
	mapped.Put(w, "id ranks", ranks(ids))

	w.Begin("docs")
	invert(b.forward, starts, batchPostings, func(doc int, _ uint64) uint32 { return uint32(doc) },
		func(docs []uint32) { mapped.Append(w, docs) })
	w.Begin("counts")
	invert(b.forward, starts, batchPostings, func(_ int, tf uint64) uint16 { return uint16(tf) },
		func(counts []uint16) { mapped.Append(w, counts) })
}

func (b *builder) add(document corpus.Document) {
	length := uint32(0)
	b.present, b.packed = b.present[:0], b.packed[:0]
	for word := range analysis.Words(document.Title, document.Text) {
		term := b.term(word)
		if int(term) == len(b.df) {
			b.df, b.tf = append(b.df, 0), append(b.tf, 0)
		}
		if b.tf[term] == 0 {
			b.present = append(b.present, term)
		}
		if b.tf[term] < math.MaxUint16 {
			b.tf[term]++
		}
		length++
	}
	for _, term := range b.present {
		b.packed = binary.AppendUvarint(binary.AppendUvarint(b.packed, uint64(term)), uint64(b.tf[term]))
		b.df[term]++
		b.tf[term] = 0
	}
	b.forward = append(b.forward, slices.Clone(b.packed))
	b.lengths = append(b.lengths, length)
}

func (b *builder) term(word []byte) uint32 {
	spelling, added := b.spellings.add(analysis.Fold(word))
	if added {
		term, _ := b.terms.add(b.stemmer.Term(word))
		b.stems = append(b.stems, term)
	}
	return b.stems[spelling]
}

// invert writes one value for each posting, in order of term and then of document.
func invert[T any](forward [][]byte, starts []uint64, batch uint64, value func(doc int, tf uint64) T, write func([]T)) {
	next := slices.Clone(starts)
	terms := uint64(len(starts) - 1)
	var values []T
	for first, end := uint64(0), uint64(0); first < terms; first = end {
		for end++; end < terms && starts[end+1]-starts[first] <= batch; {
			end++
		}
		size := int(starts[end] - starts[first])
		values = slices.Grow(values[:0], size)[:size]
		for doc, packed := range forward {
			for len(packed) > 0 {
				term, n := binary.Uvarint(packed)
				tf, m := binary.Uvarint(packed[n:])
				packed = packed[n+m:]
				if first <= term && term < end {
					values[next[term]-starts[first]] = value(doc, tf)
					next[term]++
				}
			}
		}
		write(values)
	}
}

// ranks returns each id's place in ascending order.
func ranks(ids []string) []uint32 {
	order := make([]int, len(ids))
	for doc := range order {
		order[doc] = doc
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(ids[a], ids[b]) })
	places := make([]uint32, len(ids))
	for place, doc := range order {
		places[doc] = uint32(place)
	}
	return places
}
