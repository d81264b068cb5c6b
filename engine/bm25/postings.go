package bm25

// Term gives the number of a word's term, if any document has it. The word is one of analysis.Words.
func (x *Index) Term(word []byte) (term uint32, found bool) { return x.term(word) }

// Postings lists the documents that have a term, in ascending order, and how often each has it. The caller
// must not change them.
func (x *Index) Postings(term uint32) (docs []uint32, counts []uint16) {
	start, end := x.starts[term], x.starts[term+1]
	return x.docs[start:end], x.counts[start:end]
}

// Saturate gives the share of a term's idf that a document earns by having it count times.
func (x *Index) Saturate(doc uint32, count float64) float64 { return count / (count + x.damping[doc]) }
