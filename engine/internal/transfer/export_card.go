package transfer

import (
	"bytes"
	_ "embed"
	"os"
	"regexp"
	"text/template"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

//go:embed export_card.md
var cardText string

var (
	card = template.Must(template.New("card").Parse(cardText))
	// A base model is named on the card only by a hub name: a folder's path means nothing to others.
	hubName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
)

var kindNames = map[string]string{
	"tu":      "Title and URL",
	"branch":  "A token for each branch of the trie of titles and URLs",
	"cluster": "Hierarchical k-means clusters",
	"atomic":  "One token a document",
	"pq":      "Product quantisation",
	"rq":      "Residual quantisation",
}

func modelCard(m *retriever.Model, step int, docids *prepared.Docids, collection *corpus.Corpus, workspace workdir.Dir) ([]byte, error) {
	r, c := m.Run, m.Settings
	searched, _ := m.Describe(retriever.TopK)
	h, err := r.History()
	if err != nil {
		return nil, err
	}
	facts := map[string]any{
		"Run": r, "Step": step, "Documents": docids.Table.Assigned(), "Shared": len(docids.Table.Collisions()),
		"Kind": kindNames[docids.Scheme()], "Labels": len(docids.Labels), "FirstLabel": docids.FirstLabel,
		"Search": searched, "Exact": c.Search.Beams == config.Exact, "ExactBeams": exactBeams, "InputTokens": c.Model.InputTokens,
		"Pseudo": collection.IsPseudo(corpus.Dev), "DevQueries": len(evaluate.DevSample(collection, r.Kind, r.Settings)),
	}
	_, notLocal := os.Stat(workspace.Resolve(c.Model.Base))
	if notLocal != nil && r.Settings.DDRO.Reference == "" && r.Kind != run.Imported && hubName.MatchString(c.Model.Base) {
		facts["Base"] = c.Model.Base
	}
	for _, check := range h.Series[run.DevMRR] {
		if check.Step == step {
			facts["Dev"] = check
		}
	}
	var written bytes.Buffer
	err = card.Execute(&written, facts)
	return written.Bytes(), err
}
