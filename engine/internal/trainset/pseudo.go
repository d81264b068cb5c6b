package trainset

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/train"
)

// PseudoKind is the Kind of a pseudo-query's Example.
const PseudoKind = "pseudo-query"

// Pseudo supplies pseudo-queries: sampled from the text, read from a file, or written by a generator.
type Pseudo struct {
	Dir    workdir.Dir
	Corpus *corpus.Corpus
	Today  func() config.Config // which says where a generator computes
	// GeneratedName gives the folder under prepared/ for a generator's queries.
	GeneratedName func(config.Config) (string, error)

	files memo.Map[string, interchange.PseudoQueries]
}

// Source is the material of SFT's second stage.
func (p *Pseudo) Source(ctx context.Context, c config.Config, docids *prepared.Docids, documents train.Documents, report progress.Reporter) (train.Source, error) {
	switch {
	case c.Pseudo.PerDocument == 0 || c.SFT.PseudoEpochs == 0:
		return train.Source{}, nil
	case c.Pseudo.File != "":
		file, err := p.file(ctx, c, report)
		return readyQueries(c, docids, p.withoutHeldOut(file.ByDoc)), err
	case c.Pseudo.Generator != "":
		byDoc, err := p.Generate(ctx, c, report)
		return readyQueries(c, docids, p.withoutHeldOut(byDoc)), err
	}
	return spans(c, docids, documents), nil
}

// withoutHeldOut leaves out the queries that have a wording of dev or test.
func (p *Pseudo) withoutHeldOut(byDoc [][]string) [][]string {
	heldOut, kept := p.Corpus.HeldOut(), make([][]string, len(byDoc))
	for doc, queries := range byDoc {
		kept[doc] = slices.DeleteFunc(slices.Clone(queries), heldOut.Has)
	}
	return kept
}

func spans(c config.Config, docids *prepared.Docids, documents train.Documents) train.Source {
	return train.Spans(documents, c.Pseudo.PerDocument, c.Model.InputTokens, docids.Tokenizer.WordStarts())
}

// readyQueries serves each document's first pseudo.per_document queries.
func readyQueries(c config.Config, docids *prepared.Docids, byDoc [][]string) train.Source {
	starts := make([]int, len(byDoc)+1)
	for doc, queries := range byDoc {
		starts[doc+1] = starts[doc] + min(len(queries), c.Pseudo.PerDocument)
	}
	return train.Source{Name: PseudoKind, Len: starts[len(byDoc)], Limit: c.Model.InputTokens, Example: func(i int, _ *rand.Rand) train.Example {
		doc := sort.SearchInts(starts, i+1) - 1
		return train.Example{Input: docids.Encode(byDoc[doc][i-starts[doc]]), Doc: int32(doc)}
	}}
}

// file reads pseudo.file, if it is set.
func (p *Pseudo) file(ctx context.Context, c config.Config, report progress.Reporter) (interchange.PseudoQueries, error) {
	digest, err := p.Dir.Digest("pseudo.file", c.Pseudo.File)
	if err != nil || c.Pseudo.File == "" {
		return interchange.PseudoQueries{}, err
	}
	path, err := p.Dir.File(ctx, c.Pseudo.File, report)
	if err != nil {
		return interchange.PseudoQueries{}, fmt.Errorf("pseudo.file: %w", err)
	}
	file, err := p.files.Get(path+digest, func() (interchange.PseudoQueries, error) { // a hub file's path holds its commit
		return interchange.ReadPseudoQueries(path, interchange.NewIDs(p.Corpus))
	})
	if err != nil {
		return file, fmt.Errorf("pseudo.file: %w", err)
	}
	return file, nil
}

// CheckFile reads pseudo.file, if it is set, and says how far it and the corpus fail to match.
func (p *Pseudo) CheckFile(ctx context.Context, c config.Config, report progress.Reporter) (note string, err error) {
	file, err := p.file(ctx, c, report)
	without := 0
	for _, queries := range file.ByDoc {
		if len(queries) == 0 {
			without++
		}
	}
	if err != nil || without+file.Unknown == 0 {
		return "", err
	}
	return fmt.Sprintf("pseudo.file has no query for %d of the %d documents, and %d of its rows match no document.", without, p.Corpus.Len(), file.Unknown), nil
}

// examples shows a document's pseudo-queries from a file or a generator. It generates none.
func (p *Pseudo) examples(ctx context.Context, c config.Config, docids *prepared.Docids, doc int) ([]diagnosis.Example, error) {
	queries, ready, err := p.stored(ctx, c, doc)
	if err != nil {
		return nil, err
	}
	if !ready && c.Pseudo.PerDocument > 0 {
		return []diagnosis.Example{{Kind: PseudoKind, Text: fmt.Sprintf("(%s writes them when SFT begins)", c.Pseudo.Generator)}}, nil
	}
	var examples []diagnosis.Example
	for _, query := range queries[:min(len(queries), c.Pseudo.PerDocument)] {
		examples = append(examples, diagnosis.Example{Kind: PseudoKind, Text: docids.Spell(models.Input(docids, c, query))})
	}
	return examples, nil
}

func (p *Pseudo) stored(ctx context.Context, c config.Config, doc int) (queries []string, ready bool, err error) {
	if c.Pseudo.File == "" {
		store, err := p.generated(c)
		if err != nil {
			return nil, false, err
		}
		return store.Of(doc)
	}
	file, err := p.file(ctx, c, nil)
	if err != nil {
		return nil, false, err
	}
	return file.ByDoc[doc], true, nil
}
