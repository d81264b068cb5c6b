package retriever

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/policy"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/train"
	"ddro/eval"
)

// A Model is a run's best checkpoint under some settings. It is loaded when it is first needed, and
// again when the best checkpoint moves.
type Model struct {
	Run      *run.Run
	Label    string
	Settings config.Config // the run's [model], with the search and hardware to use
	Docids   func(context.Context, progress.Reporter) (*prepared.Docids, error)
	Title    func(doc int) string
	Pool     *Pool
}

// Key leaves out the hardware, so what a cluster's GPU has ranked is not ranked again on a login node.
func (m *Model) Key() (key string, err error) {
	c := m.Settings
	err = m.Run.LoadBest(func(best run.Checkpoint) error {
		weights, err := best.WeightsKey()
		key = cache.Key(m.Run.ID, m.Run.Created.UnixNano(), filepath.Base(best.Dir), weights, c.Search, c.Precision, c.Model)
		return err
	})
	return key, err
}

// Runs gives the one run.
func (m *Model) Runs() []*run.Run { return []*run.Run{m.Run} }

// Options are those of its settings.
func (m *Model) Options() search.Options { return DefaultOptions(m.Settings) }

// optionsAt widens the beam for rankings deeper than usual, since it finishes no more docids than its width.
func (m *Model) optionsAt(depth int) search.Options {
	options := m.Options()
	options.K = depth
	if depth > TopK && options.Beams != config.Exact {
		options.Beams = max(options.Beams, config.Beams(depth))
	}
	return options
}

// Describe reads like "15 beams, length penalty 1, vocabulary scoring".
func (m *Model) Describe(depth int) (settings string, step *int) {
	options := m.optionsAt(depth)
	switch options.Beams {
	case config.Exact:
		settings = "exact search"
	case 1:
		settings = "1 beam"
	default:
		settings = options.Beams.String() + " beams"
	}
	if options.LengthPenalty != 0 {
		settings += fmt.Sprintf(", length penalty %g", options.LengthPenalty)
	}
	if m.Settings.Search.Precision == "int8" {
		settings += ", int8"
	}
	if best, saved := m.Run.Best(); saved {
		step = &best.Step
	}
	return settings + ", " + m.Settings.Model.Scoring + " scoring", step
}

// Retrieve searches in batches.
func (m *Model) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	l, err := m.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer m.Pool.release(l)
	done := report.Task("ranking with "+m.Label, len(queries))
	done(0)
	answers, err := l.Search(ctx, l.index, models.Inputs(l.docids, m.Settings, queries), m.optionsAt(depth), done)
	return AsRun(queries, answers), err
}

// Score gives each docid's log-probability, after the length penalty. It is −∞ for a document without one.
func (m *Model) Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error) {
	if len(docs) == 0 {
		return nil, nil
	}
	scores, err := m.scoreEach(ctx, []corpus.Query{query}, [][]int{docs})
	if err != nil {
		return nil, err
	}
	return scores[0], nil
}

// scoreEach is Score for several queries at once, each with its own documents.
func (m *Model) scoreEach(ctx context.Context, queries []corpus.Query, docs [][]int) ([][]float64, error) {
	l, err := m.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer m.Pool.release(l)
	lists := make([]train.List, len(queries))
	for i, query := range queries {
		lists[i].Input = models.Input(l.docids, m.Settings, query.Text)
		for _, doc := range docs[i] {
			lists[i].Docs = append(lists[i].Docs, int32(doc))
		}
	}
	logProbs, err := train.Score(ctx, l.Policy, lists, nil)
	if err != nil {
		return nil, err
	}
	scores := make([][]float64, len(queries))
	for i := range scores {
		for j, doc := range docs[i] {
			score, table := math.Inf(-1), l.docids.Table
			if table.Has(doc) {
				score = float64(logProbs[i][j]) / math.Pow(float64(len(table.Docid(doc))), m.Settings.Search.LengthPenalty)
			}
			scores[i] = append(scores[i], score)
		}
	}
	return scores, nil
}

// Search answers one query.
func (m *Model) Search(ctx context.Context, query string, options search.Options) (search.Answer, error) {
	return withQuery(ctx, m, query, func(index *search.Index, scorer *policy.Scorer) (search.Answer, error) {
		answers, err := search.Search(ctx, index, scorer, 1, options)
		if err != nil {
			return search.Answer{}, err
		}
		return answers[0], nil
	})
}

// Explain says why a search for a query did or did not return a document.
func (m *Model) Explain(ctx context.Context, query string, doc int, options search.Options) (search.Explanation, error) {
	if err := checkQuery(query, options); err != nil {
		return search.Explanation{}, err
	}
	return withQuery(ctx, m, query, func(index *search.Index, scorer *policy.Scorer) (search.Explanation, error) {
		return search.Explain(ctx, index, scorer, doc, options)
	})
}

// Tokens scores a document's docid for a query, token by token.
func (m *Model) Tokens(ctx context.Context, query string, doc int) ([]search.Token, error) {
	return withQuery(ctx, m, query, func(index *search.Index, scorer *policy.Scorer) ([]search.Token, error) {
		return search.Tokens(ctx, index, scorer, doc)
	})
}

// withQuery calls use once the model has read the query.
func withQuery[T any](ctx context.Context, m *Model, query string, use func(*search.Index, *policy.Scorer) (T, error)) (result T, err error) {
	l, err := m.acquire(ctx)
	if err != nil {
		return result, err
	}
	defer m.Pool.release(l)
	scorer := l.Scorer([][]int32{models.Input(l.docids, m.Settings, query)})
	defer scorer.Close()
	return use(l.index, scorer)
}

// Unload frees the model's memory until it is next needed.
func (m *Model) Unload() { m.Pool.unload(m.Run.ID) }

func (m *Model) acquire(ctx context.Context) (l *loaded, err error) {
	c := m.Settings
	err = m.Run.LoadBest(func(best run.Checkpoint) error {
		key := fmt.Sprint(m.Run.Created.UnixNano(), best.Dir, c.Device, c.Precision, c.Search.Precision, c.Model)
		l, err = m.Pool.acquire(key, func() (*loaded, error) { return m.load(ctx, best) })
		return err
	})
	return l, err
}

func (m *Model) load(ctx context.Context, checkpoint run.Checkpoint) (*loaded, error) {
	docids, err := m.Docids(ctx, nil)
	if err != nil {
		return nil, err
	}
	options, err := models.ForSearch(m.Settings)
	if err != nil {
		return nil, err
	}
	model, err := models.Load(checkpoint.Dir, docids, m.Settings, options)
	if err != nil {
		return nil, err
	}
	return &loaded{Policy: models.Policy(model, docids, m.Settings), docids: docids, index: docids.Index(m.Title), run: m.Run.ID}, nil
}
