package eval

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ddro/internal/table"
)

// Report is the table of systems that the commands print and the TUI exports.
type Report struct {
	Split string `json:"split,omitempty"`
	// Pseudo says that the queries were drawn from the documents, not asked by anyone.
	Pseudo bool `json:"pseudo,omitempty"`
	// LeftOut counts the queries that no system is scored on, because one of them learnt their wording.
	LeftOut     int          `json:"left_out,omitempty"`
	Systems     []System     `json:"systems"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
	// Notes are whatever else a reader must know. They stand beneath the table.
	Notes []string `json:"notes,omitempty"`
}

// Write writes one row for each system as "text", "markdown", "csv" or "latex".
// A system with several comparisons has a row for each. In CSV, what the
// caption and the notes would say stands in columns, and no figure is rounded.
func (r Report) Write(w io.Writer, format string) error {
	if isCSV(format) {
		return r.records().Write(w, format)
	}
	metrics := r.metrics()
	steps := slices.ContainsFunc(r.Systems, func(s System) bool { return s.Step != nil })
	mixed := slices.ContainsFunc(r.Comparisons, func(c Comparison) bool {
		return c.Baseline != r.Comparisons[0].Baseline || c.Metric != r.Comparisons[0].Metric
	})

	t := table.Table{Caption: r.caption(), Header: []string{"system"}, Notes: r.notes()}
	if steps {
		t.Header = append(t.Header, "best step")
	}
	if r.hasMeans() {
		t.Header = append(t.Header, "seeds")
	}
	t.Header = append(t.Header, metrics...)
	if mixed {
		t.Header = append(t.Header, "against", "Δ", "95% CI", "W/T/L", "p")
	} else if len(r.Comparisons) > 0 {
		t.Header = append(t.Header, "Δ "+r.Comparisons[0].Metric, "95% CI", "W/T/L", "p")
	}
	for system, c := range r.rows {
		row := []string{system.Name}
		if steps {
			row = append(row, system.step())
		}
		if r.hasMeans() {
			row = append(row, system.seeds())
		}
		for _, metric := range metrics {
			row = append(row, system.Figure(metric))
		}
		if c != nil && mixed {
			row = append(row, c.Baseline+", "+c.Metric)
		}
		if c != nil {
			delta, interval, tally, p := c.Cells()
			row = append(row, delta, interval, tally, p)
		}
		t.Rows = append(t.Rows, row)
	}
	return t.Write(w, format)
}

// WritePerQuery writes one row for each query and system, in the formats of Write.
func (r Report) WritePerQuery(w io.Writer, format string) error {
	queries := map[string]bool{}
	for _, system := range r.Systems {
		for query := range system.PerQuery {
			queries[query] = true
		}
	}
	metrics, spell := r.metrics(), rounded
	if isCSV(format) {
		spell = exact
	}
	t := table.Table{Caption: r.caption(), Header: append([]string{"query", "system"}, metrics...), Notes: r.conditions()}
	for _, query := range slices.Sorted(maps.Keys(queries)) {
		for _, system := range r.Systems {
			if values, ok := system.PerQuery[query]; ok {
				t.Rows = append(t.Rows, append([]string{query, system.Name}, cells(values, metrics, spell)...))
			}
		}
	}
	return t.Write(w, format)
}

// records is the table for programs: one value a cell, since a spreadsheet
// would take a tally such as 3/10/12 for a date.
func (r Report) records() table.Table {
	metrics := r.metrics()
	t := table.Table{Header: slices.Concat([]string{"system"}, metrics, []string{"split", "pseudo", "queries", "absent", "step", "search"})}
	if r.hasMeans() {
		t.Header = append(t.Header, "seeds")
		for _, metric := range metrics {
			t.Header = append(t.Header, metric+" sd")
		}
	}
	if len(r.Comparisons) > 0 {
		t.Header = append(t.Header, "baseline", "metric", "delta", "low", "high", "wins", "ties", "losses", "p", "p_holm")
	}
	for system, c := range r.rows {
		row := append([]string{system.Name}, cells(system.Metrics, metrics, exact)...)
		row = append(row, r.Split, strconv.FormatBool(r.Pseudo), strconv.Itoa(system.Queries), strconv.Itoa(system.Absent), system.step(), system.Settings)
		if r.hasMeans() {
			row = append(append(row, system.seeds()), cells(system.Spread, metrics, exact)...)
		}
		if c != nil && c.pairs() > 0 {
			row = append(row, c.Baseline, c.Metric, exact(c.Delta), exact(c.Low), exact(c.High),
				strconv.Itoa(c.Wins), strconv.Itoa(c.Ties), strconv.Itoa(c.Losses), exact(c.P), exact(c.PHolm))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// rows yields each system with each of its comparisons, or once with nil.
func (r Report) rows(yield func(System, *Comparison) bool) {
	for _, system := range r.Systems {
		compared := false
		for _, c := range r.Comparisons {
			if c.System != system.Name {
				continue
			}
			compared = true
			if !yield(system, &c) {
				return
			}
		}
		if !compared && !yield(system, nil) {
			return
		}
	}
}

// metrics lists the metrics that any system has.
func (r Report) metrics() []string {
	var names []string
	for _, system := range r.Systems {
		names = slices.AppendSeq(names, maps.Keys(system.Metrics))
	}
	slices.SortFunc(names, byMeasure)
	return slices.Compact(names)
}

func (s System) step() string {
	if s.Step == nil {
		return ""
	}
	return strconv.Itoa(*s.Step)
}

func cells(values map[string]float64, metrics []string, spell func(float64) string) []string {
	row := make([]string, len(metrics))
	for i, name := range metrics {
		if value, ok := values[name]; ok {
			row[i] = spell(value)
		}
	}
	return row
}

func isCSV(format string) bool { return strings.EqualFold(format, "csv") }

// rounded has the four places of trec_eval.
func rounded(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }

func exact(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
