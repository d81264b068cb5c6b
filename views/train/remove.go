package train

import (
	"fmt"
	"strings"

	"ddro/internal/table"
	"ddro/views"
)

// PlanRemoval asks what would go with the run of this ID, as a Removal. It deletes nothing.
type PlanRemoval struct{ ID string }

// Removal is a run that may be deleted. As an intent, it asks for that to be done.
type Removal struct {
	Label      string
	Dependents []string // the labels of the runs that go with it
	Bytes      int64    // that they all hold
	Apply      func() error
}

// Lane lets one deletion report its end though another has begun.
func (r Removal) Lane() string { return r.Label }

// namedDependents is the most that the question names; it counts the rest.
const namedDependents = 12

// confirm asks before a removal. The cursor starts on the answer that keeps the run.
func (r Removal) confirm() views.Menu {
	text, action := "No other run depends on it.", "Delete it"
	if n := len(r.Dependents); n > 0 {
		names := strings.Join(r.Dependents[:min(n, namedDependents)], ", ")
		if n > namedDependents {
			names += fmt.Sprintf(" and %d more", n-namedDependents)
		}
		text = "What depends on it is deleted too: " + table.Plain(names) + "."
		action = fmt.Sprintf("Delete these %d runs", n+1)
	}
	return views.Menu{Title: "Delete " + table.Plain(r.Label) + "?", Text: text + " This cannot be undone.", Items: []views.Item{
		{Key: "n", Label: "Keep it", Do: func() views.Intent { return nil }},
		{Key: "y", Label: action, Aside: fmt.Sprintf("frees %.1f MB", float64(r.Bytes)/1e6), Do: func() views.Intent { return r }},
	}}
}

func (r Removal) done() views.Say {
	return views.Say{Text: "Deleted " + strings.Join(append([]string{r.Label}, r.Dependents...), ", ")}
}
