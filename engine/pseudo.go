package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sort"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/prepared"
	"ddro/engine/train"
)

const pseudoKind = "pseudo-query"

// pseudoQueries is the material of SFT's second stage.
func (w *Workspace) pseudoQueries(ctx context.Context, c config.Config, docids *prepared.Docids, documents train.Documents, report reporter) (train.Source, error) {
	switch {
	case c.Pseudo.PerDocument == 0 || c.SFT.PseudoEpochs == 0:
		return train.Source{}, nil
	case c.Pseudo.File != "":
		file, err := w.pseudoFile(ctx, c, report)
		return readyQueries(c, docids, file.ByDoc), err
	case c.Pseudo.Generator != "":
		byDoc, err := w.generateQueries(ctx, c, report)
		return readyQueries(c, docids, byDoc), err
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

// readyQueries serves each document's first pseudo.per_document queries.
func readyQueries(c config.Config, docids *prepared.Docids, byDoc [][]string) train.Source {
	starts := make([]int, len(byDoc)+1)
	for doc, queries := range byDoc {
		starts[doc+1] = starts[doc] + min(len(queries), c.Pseudo.PerDocument)
	}
	return train.Source{Name: pseudoKind, Len: starts[len(byDoc)], Limit: c.Model.InputTokens, Example: func(i int, _ *rand.Rand) train.Example {
		doc := sort.SearchInts(starts, i+1) - 1
		return train.Example{Input: docids.Encode(byDoc[doc][i-starts[doc]]), Doc: int32(doc)}
	}}
}

func (w *Workspace) pseudoFile(ctx context.Context, c config.Config, report reporter) (interchange.PseudoQueries, error) {
	digest, err := w.folder().Digest("pseudo.file", c.Pseudo.File)
	if err != nil || c.Pseudo.File == "" {
		return interchange.PseudoQueries{}, err
	}
	return w.pseudoFiles.Get(digest, func() (file interchange.PseudoQueries, err error) {
		path, err := w.file(ctx, c.Pseudo.File, report)
		if err == nil {
			file, err = interchange.ReadPseudoQueries(path, interchange.NewIDs(w.corpus))
		}
		if err != nil {
			err = fmt.Errorf("pseudo.file: %w", err)
		}
		return file, err
	})
}

// notePseudoFile says, once a run, how far a file of pseudo-queries and the corpus fail to match.
func (a *attempt) notePseudoFile(ctx context.Context) error {
	file, err := a.pseudoFile(ctx, a.settings, a.report)
	without := 0
	for _, queries := range file.ByDoc {
		if len(queries) == 0 {
			without++
		}
	}
	if err != nil || a.step > 0 || without+file.Unknown == 0 {
		return err
	}
	return a.note(fmt.Sprintf("pseudo.file has no query for %d of the %d documents, and %d of its rows match no document.", without, a.corpus.Len(), file.Unknown))
}

// pseudoExamples shows a document's pseudo-queries from a file or a generator. It generates none.
func (w *Workspace) pseudoExamples(ctx context.Context, c config.Config, docids *prepared.Docids, doc int) (examples []Example, err error) {
	var queries []string
	generated := true
	if c.Pseudo.File == "" {
		queries, generated, err = w.generated(c).Of(doc)
	} else if file, failure := w.pseudoFile(ctx, c, nil); failure == nil {
		queries = file.ByDoc[doc]
	} else {
		err = failure
	}
	if !generated && c.Pseudo.PerDocument > 0 {
		return []Example{{pseudoKind, fmt.Sprintf("(%s writes them when SFT begins)", c.Pseudo.Generator)}}, err
	}
	for _, query := range queries[:min(len(queries), c.Pseudo.PerDocument)] {
		examples = append(examples, Example{pseudoKind, docids.Spell(inputOf(docids, c, query))})
	}
	return examples, err
}
