package bm25

// Term gives the number of a word's term, if any document has it. The word is one of analysis.Words.
func (x *Index) Term(word []byte) (term uint32, found bool) { return x.term(word) }

// Postings lists the documents that have a term, in ascending order. The caller must not change them.
func (x *Index) Postings(term uint32) []uint32 { return x.docs[x.starts[term]:x.starts[term+1]] }
