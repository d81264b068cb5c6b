package eval

import (
	"fmt"
	"slices"
	"strings"
)

func (r Report) caption() string {
	caption := "Results"
	if r.Split != "" {
		caption += " on " + r.Split
	}
	if counts := r.group(r.judged); len(counts) == 1 {
		caption += ", " + counts[0].value
	}
	return caption
}

// conditions says what a reader must know before comparing the figures.
func (r Report) conditions() []string {
	var notes []string
	if r.Pseudo {
		notes = append(notes, "These metrics are on pseudo-queries drawn from the documents, not on real queries.")
	}
	if r.hasMeans() {
		notes = append(notes, "Figures are means over seeds, ± one standard deviation; a query's value is its mean over seeds.")
	}
	if counts := r.group(r.judged); len(counts) > 1 {
		notes = append(notes, "The systems were scored on different queries: "+list(counts)+".")
	}
	for _, system := range r.Systems {
		if system.Absent > 0 {
			notes = append(notes, fmt.Sprintf("Absent from %s, and scored as 0: %d of %s.", system.Name, system.Absent, r.judged(system)))
		}
	}
	notes = append(notes, r.Warnings()...)
	switch settings := r.group(func(s System) string { return s.Settings }); {
	case len(settings) > 1:
		notes = append(notes, "Search settings differ: "+list(settings)+".")
	case len(settings) == 1:
		notes = append(notes, "Search: "+settings[0].value+".")
	}
	return append(notes, r.Notes...)
}

// Warnings returns those of the systems, each once.
func (r Report) Warnings() (warnings []string) {
	for _, system := range r.Systems {
		for _, warning := range system.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// notes adds to the conditions how the systems were compared, and the verdicts.
func (r Report) notes() []string {
	notes := r.conditions()
	if len(r.Comparisons) == 0 {
		return notes
	}
	method := "W/T/L counts queries won, tied and lost; p is from a two-sided paired t-test"
	if len(r.Comparisons) > 1 {
		method += ", with Holm's correction"
	}
	notes = append(notes, method+".")
	for _, c := range r.Comparisons {
		notes = append(notes, c.Verdict()+".")
	}
	return notes
}

func (r Report) judged(s System) string {
	noun := "queries"
	if s.Queries == 1 {
		noun = "query"
	}
	if r.Pseudo {
		noun = "pseudo-" + noun
	}
	return fmt.Sprintf("%d %s", s.Queries, noun)
}

type group struct {
	value   string
	systems []string
}

// group gathers the systems by a property, leaving out those for which it is empty.
func (r Report) group(property func(System) string) []group {
	var groups []group
	for _, system := range r.Systems {
		value := property(system)
		if i := slices.IndexFunc(groups, func(g group) bool { return g.value == value }); i >= 0 {
			groups[i].systems = append(groups[i].systems, system.Name)
		} else if value != "" {
			groups = append(groups, group{value, []string{system.Name}})
		}
	}
	return groups
}

func list(groups []group) string {
	parts := make([]string, len(groups))
	for i, g := range groups {
		parts[i] = g.value + " (" + strings.Join(g.systems, ", ") + ")"
	}
	return strings.Join(parts, "; ")
}
