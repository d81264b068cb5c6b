// Package data is the pane that browses the collection: its documents, their docids, queries and
// training examples, and the trie that the docids make.
package data

import (
	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/documents"
	"ddro/views/layout"
)

// Docids asks for the *Shape of a run's docids, or with no System of today's.
type Docids struct{ System string }

// Examples asks for what SFT trains on for a document, as a []Example.
type Examples struct{ Doc int }

// Example is an input from which SFT learns to write a document's docid.
type Example struct{ Kind, Text string }

const (
	filterBox     = "filter"
	documentsBox  = "documents"
	documentBox   = "document"
	queriesBox    = "queries"
	examplesBox   = "examples"
	trieBox       = "trie"
	collisionsBox = "collisions"
)

// Pane is the Data pane.
type Pane struct {
	views.Base
	world   *views.World
	visible bool
	loadErr error
	opening string // the id of a document to show once the collection is loaded

	list    documents.List
	group   bool // the list is one collision group
	chosen  int
	reader  documents.Reader
	page    int // of the boxes beside the list, on a small screen
	small   bool
	cursors map[string]*layout.Cursor

	system    string
	surveyed  survey
	surveying bool
	progress  views.Progress
	shape     *Shape
	shapeErr  error

	asked, shown int // the documents whose examples were last asked for, and are at hand; or −1
	making       bool
	examples     []Example
	examplesErr  error
	scroll       layout.Scroll
	wrapped      wrapped
}

// survey is what the docids depend on. Those of PQ and RQ may have to wait for an SFT run,
// so while there are none, each newly finished run is a reason to ask again.
type survey struct {
	system string
	config config.Config
	done   int
}

// New returns the pane.
func New(world *views.World) *Pane {
	p := &Pane{
		Base: views.Base{Focused: documentsBox}, world: world, asked: -1, shown: -1,
		cursors: map[string]*layout.Cursor{queriesBox: {}, trieBox: {}, collisionsBox: {}},
	}
	p.list.Input.Placeholder = "Words of a title, id, URL, docid or text"
	return p
}

// Typing returns the filter, if it has the focus.
func (p *Pane) Typing() *layout.Input {
	if p.Focused == filterBox {
		return &p.list.Input
	}
	return nil
}

// Update takes a message of package views.
func (p *Pane) Update(msg any) views.Intent {
	var intent views.Intent
	switch msg := msg.(type) {
	case views.Opened:
		return collection.Load{}
	case views.Shown:
		p.visible = true
	case views.Hidden:
		p.visible = false
	case views.Open:
		p.opening = msg.Doc
	case views.Edited:
		p.group, intent = false, p.list.Edited()
	case views.Click:
		intent = p.click(msg)
	case views.Wheel:
		p.move(msg.Box, msg.Key)
	case views.Progress:
		if _, ok := msg.Intent.(Docids); ok {
			p.progress = msg
		}
		p.list.Update(msg)
	case views.Done:
		intent = p.done(msg)
	}
	return views.Batch{intent, p.refresh()}
}

func (p *Pane) done(msg views.Done) views.Intent {
	switch in := msg.Intent.(type) {
	case collection.Load:
		p.list.Collection, _ = msg.Value.(*collection.Collection)
		p.loadErr = msg.Err
		return p.list.Edited()
	case Docids:
		p.surveying, p.shape, p.shapeErr, p.list.Index = false, nil, msg.Err, nil
		if msg.Err == nil {
			p.shape = msg.Value.(*Shape)
			p.list.Index = p.shape.Index
		}
	case Examples:
		p.examples, _ = msg.Value.([]Example)
		p.shown, p.making, p.examplesErr, p.scroll.Top, p.wrapped = in.Doc, false, msg.Err, 0, wrapped{}
	}
	return p.list.Update(msg)
}

// refresh asks for whatever the screen lacks: the docids, and the chosen document's examples.
func (p *Pane) refresh() views.Intent {
	c := p.list.Collection
	if !p.visible || c == nil {
		return nil
	}
	var intents views.Batch
	if doc, ok := c.Index(p.opening); ok {
		intents = append(intents, p.list.Clear())
		p.list.Cursor.Index, p.opening, p.group, p.Focused = doc, "", false, documentsBox
	}
	now := survey{p.system, p.world.Config, p.surveyed.done}
	if p.shape == nil && !p.surveying {
		now.done = 1
		for _, r := range p.world.Runs {
			if r.State == run.Done {
				now.done++
			}
		}
	}
	if now != p.surveyed {
		p.surveyed, p.surveying, p.progress, p.asked = now, true, views.Progress{}, -1
		intents = append(intents, Docids{p.system})
	}
	doc, ok := p.list.Chosen()
	if doc != p.chosen {
		p.chosen, p.cursors[queriesBox].Index = doc, 0
	}
	// The first examples wait for the whole corpus to be tokenised, which a newer job would start afresh.
	if ok && doc != p.asked && !p.making {
		p.asked, p.making = doc, true
		intents = append(intents, Examples{doc})
	}
	return intents
}

// docid spells a document's docid, if there are docids yet.
func (p *Pane) docid(doc int) string {
	if p.shape == nil {
		return ""
	}
	return p.shape.Index.Spell(doc)
}
