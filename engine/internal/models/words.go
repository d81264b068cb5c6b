package models

import (
	"strings"

	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/terms"
)

// Documents seldom have words such as "what" and "did", so their idf is high. Training queries show that they say
// little. Where there are too few to show it, the language's function words keep only a share of their weight.
const (
	enoughQuestions = 50
	functionShare   = 0.3
)

// countWords gives each token its term, and counts the terms in each document.
func countWords(from Content, docids *prepared.Docids, c config.Config) (termOf []int32, counts *terms.Counts) {
	from.Report.Begin("counting words")
	termOf, vocabulary := tokenTerms(docids, from.Corpus, c.Stemmer())
	var questions []terms.Question
	if c.Model.Start == "content" {
		questions = terms.Questions(from.Corpus, func(text string) []int32 { return asTerms(termOf, docids.Encode(text)) })
	}
	counts = terms.Count(vocabulary, from.Documents.Len(), func(doc int) []int32 {
		tokens, _ := from.Documents.Text(doc)
		return asTerms(termOf, tokens)
	}, questions)
	if len(questions) < enoughQuestions {
		for term := range functionTerms(docids, termOf, c.Language) {
			counts.Weights[term] *= functionShare
		}
	}
	return termOf, counts
}

func functionTerms(docids *prepared.Docids, termOf []int32, language string) map[int32]bool {
	found := map[int32]bool{}
	for word := range analysis.FunctionWordsOf(language) {
		if tokens := docids.Encode(word); len(tokens) == 1 {
			found[termOf[tokens[0]]] = true
		}
	}
	return found
}

func asTerms(termOf, tokens []int32) []int32 {
	mapped := make([]int32, len(tokens))
	for i, token := range tokens {
		mapped[i] = termOf[token]
	}
	return mapped
}

// tokenTerms gives each of the tokenizer's tokens a term. Words of one stem share theirs, and so start alike.
func tokenTerms(docids *prepared.Docids, c *corpus.Corpus, stemmer analysis.Stemmer) (termOf []int32, vocabulary int) {
	// Tokens have lost their accents, which the other languages' stemmers need. The documents still have them.
	lexicon := analysis.NewLexicon(stemmer)
	if stemmer != "" && stemmer != analysis.English {
		for i := range c.Len() {
			doc := c.Document(i)
			lexicon.Add(doc.Title, doc.Text)
		}
	}
	termOf, numbers := make([]int32, docids.Tokenizer.Size()), map[string]int32{}
	for token := range termOf {
		piece := strings.ReplaceAll(docids.Tokenizer.Piece(int32(token)), "▁", " ")
		if word, startsWord := strings.CutPrefix(piece, " "); startsWord {
			if term := lexicon.Term([]byte(word)); term != analysis.Unknown {
				word = lexicon.Spellings[term]
			}
			piece = " " + string(stemmer.Term([]byte(word)))
		}
		if _, seen := numbers[piece]; !seen {
			numbers[piece] = int32(len(numbers))
		}
		termOf[token] = numbers[piece]
	}
	return termOf, len(numbers)
}
