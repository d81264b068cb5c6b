package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ddro/engine/diagnosis"
	"ddro/engine/internal/retriever"
	"ddro/engine/search"
)

const (
	// mostPulls of the rival's training queries are named.
	mostPulls = 3
	// A word pulls towards the rival if it has this share of the influence of the one that pulls hardest.
	leastPull = 0.2
)

// Explain adds the query's side to the verdict on a document: how the model read the query, and what each
// word does for the document against its rival among the results.
func (d *Diagnoser) Explain(ctx context.Context, m retriever.Searcher, query string, doc int, verdict search.Explanation, options search.Options) (diagnosis.Explanation, error) {
	l, err := d.lexicon(nil)
	if err != nil {
		return diagnosis.Explanation{}, err
	}
	options.K, options.Trace = 2, false
	answer, err := m.Search(ctx, query, options)
	if err != nil {
		return diagnosis.Explanation{}, err
	}
	bm25Rank := l.bm25Ranks(query)
	e := diagnosis.Explanation{Explanation: verdict, BM25Rank: bm25Rank(doc), Notice: d.support(l, query).Notice()}
	e.TrainingQueries = len(d.QueriesFor(doc))
	err = retriever.ModelOf(m).Probe(ctx, func(p retriever.Probe) error {
		r := read(p, query, l.inCollection)
		e.Reading = r.Reading
		at := slices.IndexFunc(answer.Results, func(r search.Result) bool { return r.Index != doc })
		if at < 0 || verdict.Verdict == search.NoDocid {
			return nil
		}
		rival := answer.Results[at]
		inputs := [][]int32{r.input}
		for word := range r.Words {
			inputs = append(inputs, r.without(word))
		}
		leads, err := p.Leads(ctx, inputs, doc, rival.Index, options.LengthPenalty)
		if err != nil {
			return err
		}
		for i, without := range leads[1:] {
			e.Words[i].Influence, e.Words[i].ForkInfluence = leads[0].Whole-without.Whole, leads[0].AtFork-without.AtFork
		}
		e.Rival = &diagnosis.Rival{
			Doc: rival.Doc, Title: rival.Title, Rank: rival.Rank, BM25Rank: bm25Rank(rival.Index),
			Lead: leads[0].Whole, Fork: p.Index().Fork(doc, rival.Index),
		}
		if e.Rival.Fork != nil {
			e.Rival.Fork.Lead = leads[0].AtFork
		}
		if guided, ok := m.(retriever.Guided); ok {
			err = addGuide(ctx, guided, query, &e, doc, rival.Index)
		}
		e.Rival.Pulls = d.pulls(l, e.Words, rival.Index)
		return err
	})
	return e, err
}

// addGuide adds what a guide makes of each word. Its scores are of whole documents, so the fork stays the model's.
func addGuide(ctx context.Context, g retriever.Guided, query string, e *diagnosis.Explanation, doc, rival int) error {
	var words []string
	for _, word := range e.Words {
		words = append(words, word.Text)
	}
	words = append(words, e.Cut)
	texts := []string{query, strings.Join(words, " ")}
	for i := range e.Words {
		texts = append(texts, strings.Join(slices.Concat(words[:i], words[i+1:]), " "))
	}
	leads, err := g.GuideLeads(ctx, texts, doc, rival)
	if err != nil {
		return err
	}
	e.Rival.Lead += leads[0]
	for i, without := range leads[2:] {
		e.Words[i].Influence += leads[1] - without
	}
	return nil
}

// pulls ranks the rival's training queries by the influence, in its favour, of the words that they share with the query.
func (d *Diagnoser) pulls(l *lexicon, words []diagnosis.Word, rival int) []diagnosis.Pull {
	hardest := 0.0
	for _, word := range words {
		hardest = max(hardest, -word.Influence)
	}
	pulls, strength := []diagnosis.Pull{}, map[string]float64{}
	for _, query := range d.QueriesFor(rival) {
		pull := diagnosis.Pull{ID: query.ID, Text: query.Text}
		for _, word := range words {
			if -word.Influence > leastPull*hardest && l.Shares(word.Text, query.Text) {
				pull.Words = append(pull.Words, word.Text)
				strength[query.ID] -= word.Influence
			}
		}
		if len(pull.Words) > 0 {
			pulls = append(pulls, pull)
		}
	}
	slices.SortStableFunc(pulls, func(a, b diagnosis.Pull) int {
		return cmp.Or(cmp.Compare(strength[b.ID], strength[a.ID]), len(a.Text)-len(b.Text))
	})
	return pulls[:min(len(pulls), mostPulls)]
}
