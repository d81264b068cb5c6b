package engine

import (
	"context"
	"slices"

	"ddro/engine/config"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/search"
)

// tryGuide repeats a model's search with terms as its guide, and has the explanation of a miss say if
// that finds the document. It starts no long work, since nobody has asked for a guide.
func (s *systems) tryGuide(ctx context.Context, m *retriever.Model, query string, doc int, options search.Options, e *search.Explanation) error {
	if e.Verdict == search.Found || workdir.Textless(s.settings.today()) {
		return nil
	}
	guided, err := s.shelf.GuidedByTerms(m, s.settings.today())
	if err != nil || !guided.Quick() {
		return err
	}
	options.Trace = false
	answer, err := guided.Search(ctx, query, options)
	if rank := answer.Rank(doc); rank > 0 {
		e.FoundBy(m.Label+config.FusionSign+retriever.Terms, rank)
	}
	return err
}

// besideGuided puts the model alone and the guide alone before each guided row, unless they have rows
// already, and tells that row which is its guide's.
func (s *systems) besideGuided(rows []evaluate.Row, resolve func(name string) (evaluate.Row, error)) ([]evaluate.Row, error) {
	var table []evaluate.Row
	for _, row := range rows {
		if guided, ok := row.Systems[0].Retriever.(retriever.Guided); ok {
			parts, _ := config.SplitSystem(row.Name)
			_, guide := guided.Names()
			for _, name := range []string{parts[0], guide} {
				alone, err := resolve(name)
				if err != nil {
					return nil, err
				}
				others := slices.Concat(table, rows)
				if at := s.place(others, alone); at >= 0 {
					alone = others[at]
				} else {
					table = append(table, alone)
				}
				row.Guide = alone.Name
			}
		}
		table = append(table, row)
	}
	return table, nil
}

// guidedMeanRow guides each run of a model's row over seeds. Each has weights of its own.
func (s *systems) guidedMeanRow(model evaluate.Row, guide string) (evaluate.Row, error) {
	row := evaluate.Row{Name: model.Name + config.FusionSign + guide, Mean: true}
	for _, system := range model.Systems {
		name := retriever.ModelOf(system.Retriever).Label + config.FusionSign + guide
		guided, err := s.named(name)
		if err != nil {
			return row, err
		}
		row.Systems = append(row.Systems, evaluate.System{Name: name, Retriever: guided})
	}
	return row, nil
}
