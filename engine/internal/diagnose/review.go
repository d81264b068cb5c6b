package diagnose

import (
	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/spelling"
	"ddro/engine/progress"
)

// Support says whether anything in the collection seems to answer a query.
func (d *Diagnoser) Support(query string, report progress.Reporter) (diagnosis.Support, error) {
	l, err := d.lexicon(report)
	if err != nil {
		return diagnosis.Support{}, err
	}
	return d.support(l, query), nil
}

// Correct spells and completes a query's words as the collection has them. A query that has been taught stays as it is.
func (d *Diagnoser) Correct(query string, report progress.Reporter) (diagnosis.Correction, error) {
	l, err := d.lexicon(report)
	if err != nil || l.textless {
		return diagnosis.Correction{Query: query}, err
	}
	dictionary, err := d.dictionary.Get(struct{}{}, func() (spelling.Dictionary, error) {
		return cache.Value(d.Cache, "dictionary", cache.Key(analysis.Version, d.Corpus.Fingerprint()), func() (spelling.Dictionary, error) {
			return d.listWords(report), nil
		})
	})
	if err != nil {
		return diagnosis.Correction{Query: query}, err
	}
	correction := dictionary.Correct(query, l)
	if len(correction.Changes) > 0 && d.Taught(query) {
		return diagnosis.Correction{Query: query}, nil
	}
	correction.Doubtful = len(correction.Changes) > 0 && d.support(l, correction.Query).Unanswered
	return correction, nil
}

func (d *Diagnoser) listWords(report progress.Reporter) spelling.Dictionary {
	done := report.Task("listing words", d.Corpus.Len())
	return spelling.NewDictionary(func(yield func(string) bool) {
		for i := range d.Corpus.Len() {
			doc := d.Corpus.Document(i)
			if !yield(doc.Title) || !yield(doc.Text) {
				return
			}
			done(i + 1)
		}
		for _, query := range d.realQueries(corpus.Train) {
			if !yield(query.Text) {
				return
			}
		}
	})
}
