package compare

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"ddro/internal/table"
	"ddro/views"
)

// Exportables returns the tables, runs and trees that are on the screen, the focused one first.
func (p *Pane) Exportables() []views.Exportable {
	if p.single {
		exports := map[string][]views.Exportable{tokensBox: p.tokenExports()}
		for side := range p.sides {
			exports[rankingBoxes[side]], exports[treeBoxes[side]] = p.sides[side].RankingExports(), p.sides[side].TreeExports()
		}
		return views.FocusedFirst(exports, p.Focused, slices.Concat(rankingBoxes, treeBoxes, []string{tokensBox})...)
	}
	s := p.study
	if s == nil {
		return nil
	}
	split := s.report.Split
	var systems []views.Exportable
	for _, format := range [][3]string{{"Markdown", "markdown", ".md"}, {"CSV", "csv", ".csv"}, {"LaTeX", "latex", ".tex"}} {
		systems = append(systems, views.Exportable{Label: "Systems", Format: format[0], File: "systems-" + split + format[2], Write: func(w io.Writer) error {
			return s.report.Write(w, format[1])
		}})
	}
	for _, c := range s.pair {
		systems = append(systems, views.Exportable{Label: "Rankings of " + table.Plain(c.System), Format: "TREC run", File: views.FileName(c.System, split) + ".trec", Write: func(w io.Writer) error {
			return p.scores.Rankings[c.System].Write(w, c.System)
		}})
	}
	exports := map[string][]views.Exportable{
		systemsBox: systems, slicesBox: views.TableExports("Slices", "slices-"+split, s.slicesTable),
		gainsBox: views.TableExports("Queries", "queries-"+split, s.queriesTable),
	}
	if len(s.causes) > 0 {
		exports[causesBox] = views.TableExports("Causes of misses", "causes-"+split, s.causesTable)
	}
	return views.FocusedFirst(exports, p.Focused, systemsBox, gainsBox, slicesBox, causesBox)
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', 4, 64) }

func (s *study) caption() string {
	return fmt.Sprintf("%s of %s against %s on %s", s.metric, s.pair[system].System, s.pair[baseline].System, s.report.Split)
}

func (s *study) queriesTable() table.Table {
	a, b := s.pair[baseline].System, s.pair[system].System
	t := table.Table{Caption: s.caption(), Header: []string{"id", "query", a, b, "delta", a + " rank", b + " rank"}}
	t.Notes = []string{"A rank is that of the first document with the query's best grade, within the top ten."}
	if s.causes != nil {
		t.Header = append(t.Header, a+" causes", b+" causes")
	}
	for _, o := range s.listed {
		row := []string{o.ID, o.Text, decimal(o.values[baseline]), decimal(o.values[system]), decimal(o.gain()), "", ""}
		for side, rank := range o.ranks {
			if rank > 0 {
				row[5+side] = strconv.Itoa(rank)
			}
		}
		for _, miss := range o.misses {
			var names []string
			for _, cause := range miss.Causes {
				names = append(names, cause.Describe().Name)
			}
			row = append(row, strings.Join(names, ", "))
		}
		t.Rows = append(t.Rows, row[:len(t.Header)])
	}
	return t
}

func (s *study) slicesTable() table.Table {
	t := table.Table{
		Caption: s.caption(), Header: []string{"slice", "queries", s.pair[baseline].System, s.pair[system].System, "delta", "wins", "losses"},
		Notes: []string{"A query is seen if its answer had a training query."},
	}
	if s.causes != nil {
		t.Notes = append(t.Notes, "A cause's slice holds the queries that either system missed for that cause.")
	}
	for _, each := range slices.Concat(s.slices, s.causes) {
		row := []string{each.name, strconv.Itoa(len(each.outcomes))}
		if len(each.outcomes) > 0 {
			row = append(row, decimal(each.means[baseline]), decimal(each.means[system]), decimal(each.means[system]-each.means[baseline]),
				strconv.Itoa(each.wins), strconv.Itoa(each.losses))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (s *study) causesTable() table.Table {
	t := table.Table{
		Caption: "Causes of misses on " + s.report.Split, Header: []string{"cause", s.pair[baseline].System, s.pair[system].System, "example", "remedy"},
		Notes: []string{"A miss may have several causes. Only a model's misses are counted."},
	}
	for _, c := range s.causes {
		t.Rows = append(t.Rows, []string{c.name, strconv.Itoa(c.misses[baseline]), strconv.Itoa(c.misses[system]), c.outcomes[0].Text, c.cause.Remedy})
	}
	return t
}

func (p *Pane) tokenExports() []views.Exportable {
	before, after, ok := p.scorers()
	a, b := p.tokenScores.Tokens[before], p.tokenScores.Tokens[after]
	if !ok || !sameDocid(a, b) {
		return nil
	}
	id := p.query.Collection.ID(p.tokenScores.Doc)
	return views.TableExports("Tokens", views.FileName("tokens", id), func() table.Table {
		t := table.Table{Caption: fmt.Sprintf("Log-probabilities of %s, for “%s”", id, p.sides[system].Shown.Query), Header: []string{"token", before, after, "delta"}}
		for i := range a {
			t.Rows = append(t.Rows, []string{strings.TrimSpace(a[i].Text), decimal(a[i].LogProb), decimal(b[i].LogProb), decimal(b[i].LogProb - a[i].LogProb)})
		}
		return t
	})
}
