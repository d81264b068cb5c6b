package engine

import (
	"context"
	"fmt"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
)

func (w *Workspace) preparePQ(ctx context.Context, dir string, c config.Config, report reporter) error {
	tokenizer, first, err := w.vocabulary(ctx, c, nil, report)
	if err != nil {
		return err
	}
	vectors, err := w.embeddings(ctx, c, report)
	if err != nil {
		return err
	}
	report.Task("clustering embeddings", 0)(0)
	codebook, err := docid.TrainPQ(vectors, len(vectors)/w.corpus.Len(), c.Docid.Parts, c.Docid.Codes, uint64(c.Seed))
	if err != nil {
		return fmt.Errorf("docid.parts and docid.codes: %w", err)
	}
	stored, err := codebook.MarshalBinary()
	if err != nil {
		return err
	}
	docids := codebook.Docids(vectors, int32(first))
	numbered := 0
	if c.Docid.Unique {
		numbered, docids = colliding(docids), docid.UniquePQ(docids, int32(first), c.Docid.Codes)
	}
	m := prepared.Manifest{Vocabulary: first + c.Docid.Codes*len(docids[0]), FirstCode: first, Codes: c.Docid.Codes, Numbered: numbered}
	return w.writeDocids(dir, m, docids, tokenizer, map[string][]byte{"codebook.bin": stored})
}

// encoderRun is the TU run whose encoder embeds the documents where the settings name no other.
func (w *Workspace) encoderRun(c config.Config) (*run.Run, error) {
	r, err := w.catalog.Find(run.Manifest{Kind: run.SFT, Settings: asTU(c)})
	if r == nil && err == nil {
		err = errNoEncoder
	}
	return r, err
}

var errNoEncoder = fmt.Errorf("PQ docids come from the encoder of a TU run, which %w: run \"ddro train\"", ErrNoCheckpoint)
