package scheme

import (
	"slices"
	"sync"

	"ddro/docid"
	"ddro/engine/text"
)

// ownTokens builds docids from tokens beyond the tokenizer's. Each stands at one place in the trie,
// so the model's row for it can say what lies there, as a word that many titles share cannot.
type ownTokens struct {
	Fitted
	content func() content // read when first wanted
}

// newOwnTokens gives every document an empty docid. Every word of keep is a token of the tokenizer's.
func newOwnTokens(from Material, keep []string) (*ownTokens, error) {
	tokenizer, first, err := from.Tokenizer(keep)
	o := &ownTokens{content: sync.OnceValue(func() content { return readContent(from) })}
	o.Tokenizer, o.Docids = tokenizer, make([][]int32, from.Corpus.Len())
	o.FirstLabel, o.Vocabulary = first, first
	return o, err
}

// add appends one new token to some documents' docids.
func (o *ownTokens) add(docs []int, label string) {
	for _, doc := range docs {
		o.Docids[doc] = append(o.Docids[doc], int32(o.Vocabulary))
	}
	o.Labels = append(o.Labels, label)
	o.Vocabulary++
}

// tellApart gives each of some documents a token, shown as the words that set it apart from the rest.
func (o *ownTokens) tellApart(docs []int, lead string) {
	for i, words := range o.content().keyTerms(singly(docs), 2) {
		o.add(docs[i:i+1], lead+words)
	}
}

// finish ends with EOS every docid that does not yet.
func (o *ownTokens) finish() Fitted {
	for doc, tokens := range o.Docids {
		if len(tokens) == 0 || tokens[len(tokens)-1] != text.EOS {
			o.Docids[doc] = append(tokens, text.EOS)
		}
	}
	return o.Fitted
}

// everyDocument lists the numbers from 0 up to n.
func everyDocument(n int) []int {
	docs := make([]int, n)
	for i := range docs {
		docs[i] = i
	}
	return docs
}

// groupBy parts documents by a key. The groups are in the order of their first documents.
func groupBy[K comparable](docs []int, key func(doc int) K) (groups [][]int) {
	places := map[K]int{}
	for _, doc := range docs {
		k := key(doc)
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], doc)
	}
	return slices.Clip(groups)
}

// isBranch reports whether a node leads to further tokens of a scheme's own, and is not one document's last.
func isBranch(trie *docid.Trie, node docid.Node) bool {
	first, end := trie.Children(node)
	return first < end && trie.Token(first) != text.EOS
}
