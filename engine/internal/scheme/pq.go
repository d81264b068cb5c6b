package scheme

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/internal/prepared"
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
	return quantise(c, from, accept, func(vectors []float32, width int) (docid.Quantiser, error) {
		from.Report.Begin("clustering embeddings")
		return docid.TrainPQ(vectors, width, c.Docid.Parts, c.Docid.Codes, uint64(c.Seed))
	})
}

func (pq) Extend(_ context.Context, c config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	return requantise(c, from, earlier)
}

const codebookFile = "codebook.bin"

// quantise fits a codebook to the documents' vectors, and adds its codes to the vocabulary.
func quantise(c config.Config, from Material, accept func(width int) error, train func(vectors []float32, width int) (docid.Quantiser, error)) (Fitted, error) {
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
	fitted := Fitted{Tokenizer: tokenizer, Docids: codebook.Docids(vectors, int32(first)), Files: map[string][]byte{codebookFile: stored}}
	if c.Docid.Unique {
		fitted.Numbered = colliding(fitted.Docids)
		fitted.Docids = docid.UniquePQ(fitted.Docids, int32(first), c.Docid.Codes)
	}
	fitted.FirstCode, fitted.Codes = first, c.Docid.Codes
	fitted.Vocabulary = first + c.Docid.Codes*len(fitted.Docids[0])
	return fitted, nil
}

// requantise gives the new documents their codes by an earlier table's codebook.
func requantise(c config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	path := filepath.Join(earlier.Dir, codebookFile)
	stored, err := os.ReadFile(path)
	if err != nil {
		return Fitted{}, err
	}
	codebook, width, err := docid.ReadQuantiser(stored)
	if err != nil {
		return Fitted{}, fmt.Errorf("%s: %w", path, err)
	}
	o, err := continueOwnTokens(from, earlier, nil)
	if err != nil {
		return Fitted{}, err
	}
	o.Files = map[string][]byte{codebookFile: stored}
	vectors, err := from.Vectors(func(int) error { return nil })
	if err != nil {
		return Fitted{}, err
	}
	if len(vectors) != width*from.Corpus.Len() {
		return Fitted{}, fmt.Errorf("the embeddings now have width %d, and the docids were fitted to %d", len(vectors)/from.Corpus.Len(), width)
	}
	taken := map[string]bool{}
	for _, tokens := range o.Docids {
		taken[fmt.Sprint(tokens)] = c.Docid.Unique
	}
	for _, doc := range unassigned(earlier) {
		tokens := codebook.Docids(vectors[doc*width:][:width], int32(o.FirstCode))[0]
		for len(tokens) < earlier.Trie.Longest(docid.Root) { // the positions that number colliding docids
			tokens = append(tokens, int32(o.FirstCode+o.Codes*len(tokens)))
		}
		if taken[fmt.Sprint(tokens)] {
			o.Numbered++
		}
		for own := slices.Clone(tokens); taken[fmt.Sprint(tokens)]; {
			countUp(tokens, o.FirstCode, o.Codes)
			if slices.Equal(tokens, own) {
				return Fitted{}, errors.New(`every docid that the codes can spell is taken: run "ddro train" to make new runs`)
			}
		}
		o.Docids[doc], taken[fmt.Sprint(tokens)] = tokens, c.Docid.Unique
	}
	return o.Fitted, nil
}

// countUp makes a docid the next one, as if its codes were the digits of a number.
func countUp(tokens []int32, firstCode, codes int) {
	for position := len(tokens) - 1; position >= 0; position-- {
		zero := int32(firstCode + codes*position)
		tokens[position] = zero + (tokens[position]-zero+1)%int32(codes)
		if tokens[position] != zero {
			return
		}
	}
}
