// Package compare is the pane that sets two systems side by side: over a split, and on one query.
package compare

import (
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/eval"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/querybox"
	"ddro/views/ranking"
)

// The two sides, in the order in which they stand on the screen.
const baseline, system = 0, 1

// Pane is the Compare pane.
type Pane struct {
	views.Base
	world   *views.World
	visible bool
	loadErr error
	opening *views.Open // waits for the collection
	chosen  [2]string   // by the user, if at all
	single  bool        // one query is shown, not the split

	split, metric string
	scoring       job[Evaluate]
	diagnosing    job[Diagnose]
	scores        Scores
	causes        map[Cause]Misses
	study         *study // nil until both sides are scored
	losses        bool   // the queries are listed from the greatest loss
	slice         string // the name of the slice that they are from, if any
	cursors       map[string]*layout.Cursor
	notes         layout.Scroll
	gainsWidth    int

	query       *querybox.Box
	beams       config.Beams
	sides       [2]ranking.Lookup
	player      beamtree.Player
	trees       bool // on a small screen, they take the rankings' place
	small       bool
	tokenJob    job[ScoreTokens]
	tokenScores TokenScores
	tokens      layout.Scroll
}

// New returns the pane.
func New(world *views.World) *Pane {
	return &Pane{
		Base: views.Base{Focused: queriesBox}, world: world, query: querybox.New(world),
		split: corpus.Dev, metric: eval.Metrics[0], causes: map[Cause]Misses{},
		cursors: map[string]*layout.Cursor{systemsBox: {}, queriesBox: {}, slicesBox: {}, causesBox: {}},
		sides:   [2]ranking.Lookup{{Side: "baseline"}, {Side: "system"}},
	}
}

// Typing returns the query box, if it has the focus.
func (p *Pane) Typing() *layout.Input {
	if p.single && p.Focused == querybox.ID {
		return &p.query.Input
	}
	return nil
}

// Update takes a message of package views.
func (p *Pane) Update(msg any) views.Intent {
	switch msg := msg.(type) {
	case views.Replaces:
		earlier := msg.Earlier.(*Pane)
		p.chosen, p.metric, p.beams = earlier.chosen, earlier.metric, earlier.beams
	case views.Opened:
		return collection.Load{}
	case views.Shown:
		p.visible = true
		if p.query.Follow() {
			return p.showQuery()
		}
		return p.refresh()
	case views.Hidden:
		p.visible = false
	case views.Changed:
		return p.refresh()
	case views.Open:
		return p.open(msg)
	case views.Edited:
		p.query.Edited()
		if !p.waits() || p.query.Blank() {
			return p.ask()
		}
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
	done, _ := msg.(views.Done)
	if _, ok := done.Intent.(collection.Load); ok {
		return p.loaded(done)
	}
	switch {
	case p.scoring.receive(msg):
		p.scores, _ = done.Value.(Scores)
		p.study = nil
		return p.refresh()
	case p.diagnosing.receive(msg):
		return p.diagnosed(done)
	case p.tokenJob.receive(msg):
		p.tokenScores, _ = done.Value.(TokenScores)
		return nil
	}
	for side := range p.sides {
		if p.sides[side].Update(p.query.Collection, msg) {
			return p.answered()
		}
	}
	return nil
}

func (p *Pane) loaded(done views.Done) views.Intent {
	p.loadErr = done.Err
	if done.Err != nil {
		return nil
	}
	p.query.Collection = done.Value.(*collection.Collection)
	if p.opening != nil {
		return p.open(*p.opening)
	}
	return p.refresh()
}

func (p *Pane) open(o views.Open) views.Intent {
	p.opening = nil
	if p.query.Collection == nil {
		p.opening = &o
		return nil
	}
	if o.System != "" {
		p.chosen = [2]string{o.Against, o.System}
	}
	if o.Query == "" && o.QueryID == "" {
		return p.showSplit()
	}
	p.query.Set(p.query.Collection.Judge(views.Question{Text: o.Query, ID: o.QueryID}))
	return p.showQuery()
}

// refresh brings what is on the screen up to date with the runs and the user's choices.
func (p *Pane) refresh() views.Intent {
	switch {
	case !p.visible || p.query.Collection == nil:
		return nil
	case p.single:
		return p.refreshQuery()
	}
	return p.refreshSplit()
}

// Layout shows the split, or one query.
func (p *Pane) Layout(w, h int) layout.Node {
	if p.single {
		return p.queryLayout(w, h)
	}
	return p.splitLayout(w, h)
}
