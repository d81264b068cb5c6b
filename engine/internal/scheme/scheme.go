// Package scheme gives a corpus its docids. A scheme is one file here, and one line in the table below.
package scheme

import (
	"context"
	"fmt"

	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/progress"
	"ddro/engine/text"
)

// schemes are the values of docid.kind.
var schemes = map[string]Scheme{
	"tu":      tu{},
	"pq":      pq{},
	"rq":      rq{},
	"branch":  branch{},
	"cluster": cluster{},
	"atomic":  atomic{},
}

// A Scheme is one way of naming documents by tokens. The settings that shape it say so in config, as in shapes:"docids:pq".
type Scheme interface {
	// Embeds reports whether Fit will ask for the documents' vectors.
	Embeds(c config.Config) bool
	// Check refuses settings that Fit is sure to fail on, before anything is trained.
	Check(c config.Config) error
	// Fit gives every document of the corpus a docid.
	Fit(ctx context.Context, c config.Config, from Material) (Fitted, error)
	// Extend gives one to each document that has none in an earlier table, and moves no other.
	Extend(ctx context.Context, c config.Config, from Material, earlier *prepared.Docids) (Fitted, error)
}

// Material is what a scheme may be fitted to.
type Material struct {
	Corpus  *corpus.Corpus
	Report  progress.Reporter
	Stemmer analysis.Stemmer // for key terms
	// Tokenizer gives the model's tokenizer, and the first token id that is free for the scheme's own
	// use. One that is built from the corpus has every word of keep as a token.
	Tokenizer func(keep []string) (tokenizer *text.Tokenizer, firstFree int, err error)
	// Vectors gives each document's embedding, end to end. An encoder's width is put to accept first.
	Vectors func(accept func(width int) error) ([]float32, error)
}

// Fitted is a scheme's result. Its manifest counts and labels any tokens that the scheme adds.
type Fitted struct {
	prepared.Manifest
	Tokenizer *text.Tokenizer
	Docids    [][]int32         // in the corpus's order
	Files     map[string][]byte // whatever else is to be stored with the table, such as a codebook
}

// Check refuses an unknown scheme, and settings that the chosen one cannot work with.
func Check(c config.Config) error {
	s, known := schemes[c.Docid.Kind]
	if !known {
		return fmt.Errorf("this ddro has no docids of the kind %q: upgrade ddro", c.Docid.Kind)
	}
	return s.Check(c)
}

// Embeds reports whether the docids come from the documents' vectors.
func Embeds(c config.Config) bool {
	s, known := schemes[c.Docid.Kind]
	return known && s.Embeds(c)
}

// EncoderRun gives the settings of the SFT run, on TU docids, whose encoder embeds the documents. One
// is needed by a scheme that wants vectors, where the settings name neither an encoder nor a file.
func EncoderRun(c config.Config) (settings config.Config, needed bool) {
	needed = Embeds(c) && c.Docid.Encoder == "" && c.Docid.Embeddings == ""
	c.Docid.Kind = "tu"
	return c, needed
}
