// Package diagnosis is the plain data that says why a query went wrong, and puts it into words. The
// commands and the panes share it.
package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"ddro/engine/search"
)

// BM25Depth is how far down BM25's ranking a document is looked for.
const BM25Depth = 1000

// An Explanation adds the query's side to the verdict on a search.
type Explanation struct {
	search.Explanation
	Reading
	Rival    *Rival `json:"rival"`     // nil if the search returned no other document, or this one has no docid
	BM25Rank int    `json:"bm25_rank"` // 0 below BM25Depth, or with no word in common
	Notice   string `json:"notice,omitempty"`
}

// A Reading is a query as a model read it.
type Reading struct {
	Words []Word `json:"words"`
	Cut   string `json:"cut"` // the end of the query, which did not fit into model.input_tokens
}

// A Word is one word of a Reading. Its influences are what the document's lead over its rival loses, in
// nats, when the word is left out. So a positive one speaks for the document.
type Word struct {
	Text    string   `json:"text"`
	Tokens  []string `json:"tokens"`  // none if the tokenizer drops the word
	Unknown bool     `json:"unknown"` // the tokenizer cannot spell it, or spells it in pieces and the collection lacks it

	Influence     float64 `json:"influence"`      // on the whole docids
	ForkInfluence float64 `json:"fork_influence"` // on the two tokens at which they part
}

// A Rival is the first result, or the second where the explained document is the first.
type Rival struct {
	Doc      string       `json:"doc"`
	Title    string       `json:"title"`
	Rank     int          `json:"rank"`
	BM25Rank int          `json:"bm25_rank"`
	Lead     float64      `json:"lead"` // the explained document's score minus the rival's
	Fork     *search.Fork `json:"fork"` // nil if the two share a docid
	Pulls    []Pull       `json:"training_queries"`
}

// A Pull is a training query of the rival, with the words that it shares with the query and that speak for the rival.
type Pull struct {
	ID    string   `json:"id"`
	Text  string   `json:"text"`
	Words []string `json:"words"`
}

// UnknownWords lists them in the query's order.
func (r Reading) UnknownWords() (words []string) {
	for _, word := range r.Words {
		if word.Unknown {
			words = append(words, word.Text)
		}
	}
	return words
}

// Spelling shows where the word was split, as in "jup·it·or".
func (w Word) Spelling() string {
	if len(w.Tokens) == 0 {
		return w.Text
	}
	return strings.Join(w.Tokens, "·")
}

// ForkTells reports whether the place where the docids part is worth showing. It is not where their first
// choice names the document, and makes all the difference between the two.
func (r Rival) ForkTells() bool {
	return r.Fork != nil && (!r.Fork.First || !r.Fork.Last || math.Abs(r.Fork.Lead-r.Lead) >= 0.005)
}

// Sentence says how the explained document stands to the rival, and where their docids part.
func (r Rival) Sentence() string {
	name := shorten(cmp.Or(strings.TrimSpace(r.Title), r.Doc))
	if r.Fork == nil {
		return fmt.Sprintf("It has the same docid as %s (#%d), so no word can tell them apart.", name, r.Rank)
	}
	stands := "leads"
	if r.Lead < 0 {
		stands = "trails"
	}
	sentence := fmt.Sprintf("It %s %s (#%d) by %.2f nats.", stands, name, r.Rank, math.Abs(r.Lead))
	if r.ForkTells() {
		sentence += fmt.Sprintf(" They part at token %d: “%s” against “%s”.", r.Fork.Step, shorten(r.Fork.Token), shorten(r.Fork.RivalToken))
	}
	return sentence
}

// shorten fits a title or a token into a sentence. It drops the sign that leads a narrower branch's label.
func shorten(name string) string {
	const longest = 40
	letters := []rune(strings.TrimLeft(name, " ›"))
	if len(letters) <= longest {
		return string(letters)
	}
	return strings.TrimSpace(string(letters[:longest])) + "…"
}
