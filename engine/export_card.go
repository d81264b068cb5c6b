package engine

import (
	_ "embed"
	"io"
	"os"
	"regexp"
	"text/template"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
)

//go:embed export_card.md
var cardText string

var (
	card = template.Must(template.New("card").Parse(cardText))
	// A base model is named on the card only by a hub name: a folder's path means nothing to others.
	hubName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
)

func (w *Workspace) writeCard(out io.Writer, r *run.Run, exported Exported, docids *prepared.Docids, c config.Config) error {
	h, err := r.History()
	if err != nil {
		return err
	}
	facts := map[string]any{
		"Run": r, "Step": exported.Step, "Documents": docids.Table.Len(), "Shared": len(docids.Table.Collisions()), "PQ": docids.Codes > 0,
		"Search": describeSearch(c), "Exact": c.Search.Beams == config.Exact, "ExactBeams": exactBeams, "InputTokens": c.Model.InputTokens,
		"Pseudo": w.corpus.Pseudo(), "DevQueries": len(w.devSample(r.Kind, r.Settings)),
	}
	if _, local := os.Stat(w.resolve(c.Model.Base)); local != nil && r.Settings.DDRO.Reference == "" && r.Kind != run.Imported && hubName.MatchString(c.Model.Base) {
		facts["Base"] = c.Model.Base
	}
	for _, check := range h.Series[run.DevMRR] {
		if check.Step == exported.Step {
			facts["Dev"] = check
		}
	}
	return card.Execute(out, facts)
}
