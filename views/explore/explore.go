// Package explore is the pane that searches as the user types, shows the beam tree, and says why a
// document was missed.
package explore

import (
	"ddro/engine/config"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/collection"
	"ddro/views/documents"
	"ddro/views/layout"
	"ddro/views/querybox"
	"ddro/views/ranking"
	"ddro/views/teaching"
)

const (
	resultsBox  = "results"
	documentBox = "document"
	treeBox     = "tree"
	whyBox      = "why"
	recentBox   = "recent"
	pickerBox   = "picker"
)

// Pane is the Explore pane.
type Pane struct {
	views.Base
	world   *views.World
	visible bool
	loadErr error
	opening *views.Open // waits for the collection

	query  *querybox.Box
	system string       // the user's choice, if any
	beams  config.Beams // the user's choice, or 0
	own    config.Beams // the run's own width, once a search has shown it
	lookup ranking.Lookup
	player beamtree.Player
	reader documents.Reader
	recent layout.Cursor

	moved  bool // the user has chosen a document in this answer
	picked int  // a document that stays chosen from query to query, or −1
	picker documents.List
	why    why
	review review

	teaching teaching.Screen
}

// New returns the pane.
func New(world *views.World) *Pane {
	p := &Pane{Base: views.Base{Focused: querybox.ID}, world: world, query: querybox.New(world), picked: -1}
	p.teaching.World = world
	p.picker.Input.Placeholder = "Type part of a title, an id or the text"
	return p
}

// Typing returns the query box or the document picker, if one has the focus.
func (p *Pane) Typing() *layout.Input {
	switch p.Focused {
	case pickerBox:
		return &p.picker.Input
	case querybox.ID:
		return &p.query.Input
	}
	return nil
}

// Update takes a message of package views.
func (p *Pane) Update(msg any) views.Intent {
	if intent, taken := p.teach(msg); taken {
		return intent
	}
	switch msg := msg.(type) {
	case views.Replaces:
		earlier := msg.Earlier.(*Pane)
		p.system, p.beams, p.own = earlier.system, earlier.beams, earlier.own
	case views.Opened:
		return collection.Load{}
	case views.Shown:
		p.visible = true
		if p.query.Follow() {
			p.Focused = resultsBox
			return p.ask()
		}
		return p.refresh()
	case views.Hidden:
		p.visible = false
		p.query.Remember()
	case views.Changed:
		return p.refresh()
	case views.Open:
		return p.open(msg)
	case views.Edited:
		return p.edited()
	case views.Click:
		return p.click(msg)
	case views.Wheel:
		return p.move(msg.Box, msg.Key)
	case beamtree.Tick:
		return p.player.Tick()
	default:
		return p.receive(msg)
	}
	return nil
}

// receive handles the Progress and the Done of jobs.
func (p *Pane) receive(msg any) views.Intent {
	if done, ok := msg.(views.Done); ok {
		switch in := done.Intent.(type) {
		case collection.Load:
			return p.loaded(done)
		case Correct:
			return p.spelt(in, done)
		case CheckSupport:
			return p.supportChecked(in, done)
		case Rankings:
			return p.stepToMiss(in, done)
		}
	}
	if p.lookup.Update(p.query.Collection, msg) {
		return p.answered()
	}
	p.why.update(msg)
	return views.Batch{p.picker.Update(msg), p.reportRanking(msg)}
}

func (p *Pane) loaded(done views.Done) views.Intent {
	p.loadErr = done.Err
	if done.Err != nil {
		return nil
	}
	c := done.Value.(*collection.Collection)
	p.query.Collection, p.picker.Collection, p.review = c, c, review{}
	if p.opening != nil {
		return p.open(*p.opening)
	}
	if !p.query.Blank() {
		p.query.Edited()
	} else if p.query.Follow() {
		p.Focused = resultsBox
	}
	return p.ask()
}

func (p *Pane) open(o views.Open) views.Intent {
	c := p.query.Collection
	p.opening = nil
	if c == nil {
		p.opening = &o
		return nil
	}
	if o.System != "" {
		p.system, p.own = o.System, 0
	}
	if o.Query != "" || o.QueryID != "" {
		p.query.Remember()
		p.query.Set(c.Judge(views.Question{Text: o.Query, ID: o.QueryID}))
		p.Focused, p.picked = resultsBox, -1
	}
	if doc, ok := c.Index(o.Doc); ok {
		return views.Batch{p.ask(), p.pick(doc)}
	}
	return p.ask()
}
