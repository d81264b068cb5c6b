package engine

import (
	"context"
	"errors"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/train"
)

// pseudoQueries is the material of SFT's second stage.
func (w *Workspace) pseudoQueries(_ context.Context, c config.Config, docids *prepared.Docids, documents train.Documents, _ reporter) (train.Source, error) {
	if c.Pseudo.Generator != "" || c.Pseudo.File != "" {
		return train.Source{}, errors.New("pseudo.generator and pseudo.file are not supported yet")
	}
	return spans(c, docids, documents), nil
}

func spans(c config.Config, docids *prepared.Docids, documents train.Documents) train.Source {
	startsWord := make([]bool, docids.Tokenizer.Size())
	for token := range startsWord {
		startsWord[token] = strings.HasPrefix(docids.Piece(int32(token)), " ")
	}
	return train.Spans(documents, c.Pseudo.PerDocument, c.Model.InputTokens, startsWord)
}
