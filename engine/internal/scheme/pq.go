package scheme

import (
	"context"
	"fmt"

	"ddro/docid"
	"ddro/engine/config"
)

// pq cuts a document's embedding into parts, and names each part by its nearest centroid.
type pq struct{}

func (pq) Embeds(config.Config) bool { return true }

func (pq) Check(c config.Config) error {
	if _, own := EncoderRun(c); own && c.Model.Base == "" && c.Model.Width%c.Docid.Parts != 0 {
		return fmt.Errorf("docid.parts must divide the embedding's width, and %d does not divide model.width, %d", c.Docid.Parts, c.Model.Width)
	}
	return nil
}

func (pq) Fit(_ context.Context, c config.Config, from Material) (Fitted, error) {
	accept := func(width int) error {
		if width%c.Docid.Parts != 0 {
			return fmt.Errorf("docid.parts must divide the embedding's width, and %d does not divide %d", c.Docid.Parts, width)
		}
		return nil
	}
	return quantise(c, from, accept, func(vectors []float32, width int) (codebook, error) {
		from.Report.Begin("clustering embeddings")
		return docid.TrainPQ(vectors, width, c.Docid.Parts, c.Docid.Codes, uint64(c.Seed))
	})
}

// A codebook names a vector by docid.parts codes, each one of docid.codes.
type codebook interface {
	Docids(vectors []float32, first int32) [][]int32
	MarshalBinary() ([]byte, error)
}

// quantise fits a codebook to the documents' vectors, and adds its codes to the vocabulary.
func quantise(c config.Config, from Material, accept func(width int) error, train func(vectors []float32, width int) (codebook, error)) (Fitted, error) {
	tokenizer, first, err := from.Tokenizer(nil)
	if err != nil {
		return Fitted{}, err
	}
	vectors, err := from.Vectors(accept)
	if err != nil {
		return Fitted{}, err
	}
	codebook, err := train(vectors, len(vectors)/from.Corpus.Len())
	if err != nil {
		return Fitted{}, fmt.Errorf("docid.parts and docid.codes: %w", err)
	}
	stored, err := codebook.MarshalBinary()
	if err != nil {
		return Fitted{}, err
	}
	fitted := Fitted{Tokenizer: tokenizer, Docids: codebook.Docids(vectors, int32(first)), Files: map[string][]byte{"codebook.bin": stored}}
	if c.Docid.Unique {
		fitted.Numbered = colliding(fitted.Docids)
		fitted.Docids = docid.UniquePQ(fitted.Docids, int32(first), c.Docid.Codes)
	}
	fitted.FirstCode, fitted.Codes = first, c.Docid.Codes
	fitted.Vocabulary = first + c.Docid.Codes*len(fitted.Docids[0])
	return fitted, nil
}
