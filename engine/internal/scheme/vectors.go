package scheme

import (
	"context"
	"fmt"

	"ddro/engine/internal/encoder"
	"ddro/engine/internal/interchange"
	"ddro/engine/progress"
)

// vectors gives each document's embedding, end to end: from the file or the encoder that the settings
// name, or else from the encoder of the recipe's run.
func (s *Store) vectors(ctx context.Context, recipe Recipe, accept func(width int) error, report progress.Reporter) ([]float32, error) {
	switch c := recipe.Settings.Docid; {
	case c.Embeddings != "":
		vectors, err := s.readVectors(ctx, c.Embeddings, report)
		return vectors, blame("docid.embeddings", err)
	case c.Encoder != "":
		dir, err := s.Dir.Encoder(ctx, c.Encoder, report)
		if err != nil {
			return nil, blame("docid.encoder", err)
		}
		vectors, err := s.embed(ctx, dir, recipe, accept, report)
		return vectors, blame("docid.encoder", err)
	}
	return s.embed(ctx, recipe.EncoderRun, recipe, accept, report)
}

func blame(setting string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", setting, err)
}

func (s *Store) readVectors(ctx context.Context, name string, report progress.Reporter) ([]float32, error) {
	path, err := s.Dir.File(ctx, name, report)
	if err != nil {
		return nil, err
	}
	report.Begin("reading embeddings")
	return interchange.ReadEmbeddings(path, interchange.NewIDs(s.Corpus))
}

func (s *Store) embed(ctx context.Context, dir string, recipe Recipe, accept func(width int) error, report progress.Reporter) ([]float32, error) {
	// A run that was trained here has seen nothing but lower case.
	e, err := encoder.Open(dir, encoder.Options{Hardware: recipe.Hardware, LowerCase: dir == recipe.EncoderRun, Cache: s.Dir.Cache()})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	if err := accept(e.Width()); err != nil {
		return nil, err
	}
	return encoder.Documents(ctx, e, s.Corpus, s.Dir.Cache(), report)
}
