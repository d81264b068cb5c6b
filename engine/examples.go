package engine

import (
	"context"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/trainset"
	"ddro/engine/internal/workdir"
)

// Examples shows what SFT trains on for a document under today's settings, as the model's tokenizer
// spells it. Of the pseudo-queries that are drawn afresh in each epoch it gives a few.
func (w *Workspace) Examples(ctx context.Context, doc int) ([]diagnosis.Example, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) ([]diagnosis.Example, error) {
		c := w.Config()
		if err := checkDoc(w.corpus, doc); err != nil || workdir.Textless(c) {
			return nil, err
		}
		docids, err := w.tables.ofToday(ctx)
		if err != nil {
			return nil, err
		}
		return w.supervised.Examples(ctx, c, docids, doc)
	})
}

// TrainingQueries counts the real queries that SFT teaches to give this document.
func (w *Workspace) TrainingQueries(doc int) int { return len(w.supervised.QueriesFor(doc)) }

// TeacherQueries lists the fresh pseudo-queries that a teacher grades under today's settings. A closed
// workspace has none.
func (w *Workspace) TeacherQueries() []corpus.Query {
	queries, _ := whileOpen(context.Background(), w.calls, func(context.Context) ([]corpus.Query, error) {
		return trainset.TeacherQueries(w.corpus, w.Config().DDRO), nil
	})
	return queries
}
