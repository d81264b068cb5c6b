package explore

import (
	"strings"

	"ddro/engine/diagnosis"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/theme"
)

// Correct asks for the diagnosis.Correction of a typed query.
type Correct struct{ Query string }

// CheckSupport asks for the diagnosis.Support of a query that has been searched for.
type CheckSupport struct{ Query string }

const spellingKey = "ctrl+t"

// review is what the collection's words say of a typed query: how to spell it, and whether anything seems to
// answer it. A judged query needs neither.
type review struct {
	of         string // the typed query that correction is for
	correction diagnosis.Correction
	loaded     bool // a correction has come, so the next will take no time

	overruled string // the query at which the user turned the correction on or off
	wanted    bool   // and to which

	checked string // the query that support is for
	support diagnosis.Support
}

// offered reports whether there is a correction of the query in the box.
func (p *Pane) offered() bool {
	return p.query.Split == "" && p.review.of == p.query.Text && len(p.review.correction.Changes) > 0
}

// corrects reports whether the search uses the correction. The user's choice holds while they type on.
func (p *Pane) corrects() bool {
	r := p.review
	if r.overruled != "" {
		return p.offered() && r.wanted
	}
	return p.offered() && !r.correction.Doubtful
}

// searched is the query in the box, as it is searched for.
func (p *Pane) searched() collection.Judged {
	if p.corrects() {
		return p.query.Collection.Judge(views.Question{Text: p.review.correction.Query})
	}
	return p.query.Judged
}

// spellFirst gives the job that a new typed query needs, if any, and whether its search should wait for that.
// The first may have the whole collection to read, so nothing waits for it.
func (p *Pane) spellFirst() (job views.Intent, wait bool) {
	r := &p.review
	if !strings.HasPrefix(p.query.Text, r.overruled) {
		r.overruled = ""
	}
	if p.query.Split != "" || p.query.Blank() || r.of == p.query.Text {
		return nil, false
	}
	return Correct{p.query.Text}, r.loaded
}

// spelt takes a correction. If that job failed, the query is searched for as it stands.
func (p *Pane) spelt(in Correct, done views.Done) views.Intent {
	p.review.correction, _ = done.Value.(diagnosis.Correction)
	waited := p.review.loaded
	p.review.of, p.review.loaded = in.Query, true
	if in.Query != p.query.Text || !waited && !p.corrects() {
		return nil
	}
	return p.ask()
}

func (p *Pane) spellingKeys() []views.Binding {
	return []views.Binding{{Keys: []string{spellingKey}, Help: "search as typed, or with the corpus's spelling", When: p.offered, Do: func(string) views.Intent {
		p.review.wanted, p.review.overruled = !p.corrects(), p.query.Text
		return p.ask()
	}}}
}

// checkSupport follows a search, and so never holds one up.
func (p *Pane) checkSupport() views.Intent {
	if q := p.lookup.Query; q.Split == "" && !q.Blank() && q.Text != p.review.checked {
		return CheckSupport{q.Text}
	}
	return nil
}

func (p *Pane) supportChecked(in CheckSupport, done views.Done) views.Intent {
	p.review.checked = in.Query
	p.review.support, _ = done.Value.(diagnosis.Support)
	return nil
}

// unanswered reports whether nothing seems to answer the results' query. So that the notice does not blink
// at each key, the last check stands in while that query is typed on.
func (p *Pane) unanswered() bool {
	q := p.lookup.Query
	return p.review.support.Unanswered && q.Split == "" && strings.HasPrefix(q.Text, p.review.checked)
}

// remark stands beside the query.
func (p *Pane) remark(w int) string {
	words := theme.Accent.Strong(layout.Cut(table.Plain(p.review.correction.NewWords()), w/4))
	key := theme.Key.Paint(spellingKey)
	switch {
	case p.corrects():
		return theme.Dim.Paint("results for ") + words + theme.Dim.Paint(" · ") + key + theme.Dim.Paint(" undoes")
	case p.offered():
		return key + theme.Dim.Paint(" tries ") + words
	case p.unanswered():
		return theme.Warn.Paint("! nothing seems to answer")
	}
	return ""
}

// resultsRemark stands in the results' border.
func (p *Pane) resultsRemark() string {
	if p.unanswered() {
		return theme.Warn.Paint("! no answer")
	}
	return p.lookup.Outcome()
}

// noticeLines stand above the chosen document.
func (p *Pane) noticeLines(w int) []string {
	if !p.unanswered() {
		return nil
	}
	return layout.Note(theme.Warn, "!", p.review.support.Notice(), w)
}
