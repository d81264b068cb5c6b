package engine

import (
	"context"
	"errors"
	"fmt"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/tokens"
	"ddro/engine/run"
	"ddro/engine/train"
)

// supervised plans SFT or its control. The task reads a mapped file until it is released.
func (a *attempt) supervised(ctx context.Context) (task train.Task, release func() error, err error) {
	documents, err := a.documents(ctx, a.settings, a.docids, a.report)
	if err != nil {
		return nil, nil, err
	}
	c := a.settings
	if a.run.Kind == run.Control && c.SFT.Order == "staged" && c.SFT.QueryEpochs > 0 && len(a.corpus.Split(corpus.Train)) > 0 {
		c.SFT.PseudoEpochs = 0 // it continues the last stage alone, so none need be generated
	}
	sources, err := a.sources(ctx, c, a.docids, documents, a.report)
	if err == nil && a.run.Kind == run.SFT {
		err = a.notePseudoFile(ctx)
	}
	if err == nil && a.run.Kind == run.Control {
		task, err = a.control(ctx, sources)
	} else if err == nil {
		task = train.NewSFT(sources, a.docids.Table, a.settings.SFT, a.settings.Seed)
		if train.Steps(task) == 0 {
			err = errors.New("SFT has no examples: raise sft.indexing_epochs, sft.pseudo_epochs or sft.query_epochs")
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, documents.Close())
	}
	return task, documents.Close, nil
}

// control takes as many steps as its DDRO run did, and is given a teacher's queries too, each with
// the teacher's first choice as its label.
func (a *attempt) control(ctx context.Context, sources train.Sources) (train.Task, error) {
	matched, err := a.Run(a.run.Matches)
	if err != nil {
		return nil, err
	}
	last, ok := matched.Latest()
	if !ok {
		return nil, fmt.Errorf("%s %w", matched.ID, ErrNoCheckpoint)
	}
	fromTeacher, err := a.teacherLists(ctx)
	if err != nil {
		return nil, err
	}
	examples := make([]train.Example, len(fromTeacher))
	for i, list := range fromTeacher {
		examples[i] = train.Example{Input: list.Input[:len(list.Input)-1], Doc: list.Docs[0]}
	}
	settings := a.settings.SFT
	settings.LearningRate = a.settings.Control.LearningRate
	extra := []train.Source{train.Fixed("teacher's query", examples, a.settings.Model.InputTokens)}
	return train.NewControl(sources, extra, a.docids.Table, settings, a.settings.Seed, last.Step), nil
}

// documents opens the corpus as these docids' tokenizer spells it.
func (w *Workspace) documents(ctx context.Context, c config.Config, docids *prepared.Docids, report reporter) (*tokens.Store, error) {
	index, err := w.bm25(c.BM25, report)
	if err != nil {
		return nil, err
	}
	vocabulary, err := cache.Digest(w.cache(), docids.TokenizerFile())
	if err != nil {
		return nil, err
	}
	key := cache.Key(w.corpus.Fingerprint().Documents, vocabulary, c.BM25.Stem)
	return tokens.Open(ctx, w.cache(), key, w.corpus, index, docids.Encode, report.Task("tokenising documents", w.corpus.Len()))
}

// sources gathers the material of SFT's three stages.
func (w *Workspace) sources(ctx context.Context, c config.Config, docids *prepared.Docids, documents train.Documents, report reporter) (train.Sources, error) {
	var real []train.Example
	for _, query := range w.corpus.Split(corpus.Train) {
		input := docids.Encode(query.Text)
		for _, doc := range query.Best() {
			real = append(real, train.Example{Input: input, Doc: int32(doc)})
		}
	}
	pseudo, err := w.pseudoQueries(ctx, c, docids, documents, report)
	limit := c.SFT.PassageTokens
	return train.Sources{
		Indexing: []train.Source{train.Passages(documents, c.SFT.Passages, limit), train.Terms(documents, limit), train.Docids(docids.Table, limit)},
		Pseudo:   []train.Source{pseudo},
		Queries:  []train.Source{train.Fixed("query", real, c.Model.InputTokens)},
	}, err
}
