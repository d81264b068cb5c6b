package models

import (
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/train"
)

// Input is a query as a model reads it.
func Input(docids *prepared.Docids, c config.Config, query string) []int32 {
	if input, given := docids.Inputs[query]; given {
		return input
	}
	return train.TruncateWithEOS(docids.Encode(query), c.Model.InputTokens)
}

// Inputs is Input for each query.
func Inputs(docids *prepared.Docids, c config.Config, queries []corpus.Query) [][]int32 {
	inputs := make([][]int32, len(queries))
	for i, query := range queries {
		inputs[i] = Input(docids, c, query.Text)
	}
	return inputs
}

// Texts gives the documents from one number up to another, as a pretrained model reads them.
func Texts(c *corpus.Corpus, from, to int) (texts []string) {
	for i := from; i < to; i++ {
		doc := c.Document(i)
		texts = append(texts, strings.TrimSpace(doc.Title+" "+doc.Text))
	}
	return texts
}
