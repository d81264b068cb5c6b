package explore

import (
	"ddro/engine/config"
	"ddro/engine/diagnosis"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/ranking"
)

// Explain asks for the diagnosis.Explanation of what became of a document in a search.
type Explain struct {
	Search ranking.Search
	Doc    int
}

// why is the verdict on the chosen document. While it is open it follows the query and the cursor.
type why struct {
	open, busy  bool
	late        bool
	asked       Explain
	shown       Explain
	explanation diagnosis.Explanation
	err         error
	progress    views.Progress
	scroll      layout.Scroll
}

type overdue struct{}

func (y *why) ask(in Explain) views.Intent {
	if in == y.asked && (y.busy || in == y.shown && y.err == nil) {
		return nil
	}
	y.asked, y.busy, y.progress = in, true, views.Progress{}
	return views.Batch{in, views.After{Delay: ranking.BusyDelay, Msg: overdue{}}}
}

func (y *why) cancel() views.Intent {
	y.busy, y.late = false, false
	return views.Cancel{Intent: Explain{}}
}

func (y *why) update(msg any) {
	switch msg := msg.(type) {
	case overdue:
		y.late = y.busy
	case views.Progress:
		if _, ok := msg.Intent.(Explain); ok {
			y.progress = msg
		}
	case views.Done:
		if in, ok := msg.Intent.(Explain); ok && in == y.asked {
			y.explanation, _ = msg.Value.(diagnosis.Explanation)
			y.shown, y.err, y.busy, y.late, y.scroll.Top = in, msg.Err, false, false, 0
		}
	}
}

// ready reports whether there is a verdict on the screen.
func (y *why) ready() bool { return y.open && y.err == nil && y.explanation.Verdict != "" && !y.late }

// remedy gives a beam width that is known to keep the document, or 0.
func (y *why) remedy() config.Beams {
	if !y.ready() {
		return 0
	}
	return y.explanation.KeptAt
}

// subject is what a verdict would be on just now.
func (p *Pane) subject() (Explain, bool) {
	r, ok := p.lookup.Chosen()
	return Explain{p.lookup.Shown, r.Index}, ok && p.lookup.Tree != nil
}

// follow keeps an open verdict on the chosen document, unless searches are slow.
func (p *Pane) follow() views.Intent {
	in, ok := p.subject()
	if !p.why.open || !ok || p.lookup.Busy() {
		return nil
	}
	if p.waits() && in != p.why.asked && in.Doc != p.picked {
		return p.why.cancel()
	}
	return p.why.ask(in)
}

// toggleWhy explains the document that the user chose, else the relevant one, else asks for one.
func (p *Pane) toggleWhy(key string) views.Intent {
	if in, _ := p.subject(); p.why.open && (in == p.why.shown || p.why.busy) {
		return p.closeWhy()
	}
	if !p.moved && !p.why.open {
		relevant, ok := p.lookup.Relevant()
		if !ok {
			return p.openPicker(key)
		}
		p.lookup.Choose(p.query.Collection, relevant.Index)
		p.lookup.Point()
	}
	p.why.open = true
	in, _ := p.subject()
	return p.why.ask(in)
}

func (p *Pane) closeWhy() views.Intent {
	p.why.open, p.picked = false, -1
	if p.Focused == whyBox {
		p.Focused = resultsBox
	}
	return p.why.cancel()
}

// pick explains a document, and goes on doing so as the query changes.
func (p *Pane) pick(doc int) views.Intent {
	p.picked, p.why.open, p.moved = doc, true, !p.lookup.Busy()
	p.lookup.Choose(p.query.Collection, doc)
	p.lookup.Point()
	return p.follow()
}
