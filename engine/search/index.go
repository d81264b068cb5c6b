package search

import (
	"fmt"
	"strings"

	"ddro/docid"
)

// Index is the docids that a search walks, and the names by which a person knows them.
type Index struct {
	Table    *docid.Table
	Trie     *docid.Trie
	Kind     string                   // as docid.kind names it
	Codes    bool                     // the tokens are codes, as of PQ, which tell a person nothing
	Numbered int                      // documents whose docids collided, and were given an ending that tells them apart
	Title    func(doc int) string     // a document's title
	Piece    func(token int32) string // a token's text, led by a space where it starts a word
}

// Spell gives a document's docid as text.
func (x *Index) Spell(doc int) string {
	var text strings.Builder
	for _, token := range x.Table.Docid(doc) {
		text.WriteString(x.Piece(token))
	}
	return strings.TrimSpace(text.String())
}

// Path lists the nodes of a document's docid, from its first token to its last.
func (x *Index) Path(doc int) []docid.Node {
	node := x.Trie.Leaf(doc)
	path := make([]docid.Node, x.Trie.Depth(node))
	for i := len(path) - 1; i >= 0; i-- {
		path[i], node = node, x.Trie.Parent(node)
	}
	return path
}

// token gives the text of the token that leads to a node. EOS spells nothing, so it is named.
func (x *Index) token(node docid.Node) string {
	if piece := x.Piece(x.Trie.Token(node)); piece != "" {
		return piece
	}
	return " " + End
}

// End stands for a docid's closing token wherever tokens are shown one by one.
const End = "∎"

// beneath names the documents under a node by their first few titles.
func (x *Index) beneath(node docid.Node) string {
	const shown = 2
	docs := x.Trie.Docs(node)
	var titles []string
	for _, doc := range docs[:min(shown, len(docs))] {
		titles = append(titles, x.Title(int(doc)))
	}
	if len(docs) > shown {
		return fmt.Sprintf("%s +%d", strings.Join(titles, ", "), len(docs)-shown)
	}
	return strings.Join(titles, ", ")
}

func (x *Index) children(node docid.Node) int {
	first, end := x.Trie.Children(node)
	return int(end - first)
}

// ceiling is the best score that a document beneath a prefix could have. For a whole docid it is its score.
func (x *Index) ceiling(node docid.Node, logProb, guide, penalty float64) float64 {
	return penalise(logProb, x.Trie.Longest(node), penalty) + guide
}
