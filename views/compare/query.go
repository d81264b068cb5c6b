package compare

import (
	"fmt"
	"slices"

	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/layout"
	"ddro/views/querybox"
	"ddro/views/ranking"
	"ddro/views/systems"
	"ddro/views/theme"
)

const tokensBox = "tokens"

// Each side's boxes.
var (
	rankingBoxes = []string{"baseline ranking", "system ranking"}
	treeBoxes    = []string{"baseline tree", "system tree"}
)

func (p *Pane) showQuery() views.Intent {
	p.single, p.trees, p.Focused = true, false, rankingBoxes[system]
	return p.ask()
}

// waits reports whether searches are slow enough to wait for enter.
func (p *Pane) waits() bool { return p.sides[baseline].Slow() || p.sides[system].Slow() }

// ask searches on both sides. Saved rankings stand in while a model loads.
func (p *Pane) ask() views.Intent {
	if p.query.Collection == nil || !p.visible {
		return nil
	}
	var intents views.Batch
	for side, c := range p.pair() {
		l := &p.sides[side]
		intents = append(intents, l.Ask(c, p.query.Judged, p.beams))
		if p.beams == 0 && p.query.Split == p.scores.Report.Split && slices.Contains(p.scoring.asked.Systems, c) && (l.Tree == nil || l.Slow()) {
			l.Recall(p.query.Collection, p.scores.Rankings[c.System][p.query.ID])
		}
	}
	return intents
}

func (p *Pane) refreshQuery() views.Intent {
	var intents views.Batch
	for side, c := range p.pair() {
		if l := &p.sides[side]; l.Stale(c) && (!p.player.Replaying() || l.Asked().System != c.System) {
			intents = append(intents, l.Ask(c, l.Asking(), p.beams))
		}
	}
	return intents
}

// answered chooses, once both sides have answered a new query, its relevant document or the system's first.
func (p *Pane) answered() views.Intent {
	p.player = beamtree.Player{Trees: []*beamtree.Tree{p.sides[baseline].Tree, p.sides[system].Tree}}
	if p.sides[baseline].Busy() || p.sides[system].Busy() {
		return nil
	}
	l := &p.sides[system]
	if r, ok := l.Relevant(); ok && l.Shown.Query != p.tokenJob.asked.Query {
		l.Choose(p.query.Collection, r.Index)
	}
	l.Point()
	return views.Batch{p.chose(system), p.refreshQuery()}
}

// chose takes the other side's cursors, and the tokens, to the document that is chosen on one side.
func (p *Pane) chose(side int) views.Intent {
	r, ok := p.sides[side].Chosen()
	if !ok {
		return nil
	}
	other := &p.sides[1-side]
	other.Choose(p.query.Collection, r.Index)
	other.Point()
	return p.scoreTokens(p.sides[side].Shown.Query, r.Index)
}

// queryLayout sets the rankings over their trees, with the tokens where there is room.
func (p *Pane) queryLayout(w, h int) layout.Node {
	status := p.versus()
	if how := p.sides[system].Status(); how != "" {
		status += theme.Dim.Paint(" · ") + how
	}
	query := p.query.Node(p.Focused == querybox.ID, status, p.waits() && p.query.Text != p.sides[system].Asked().Query)
	if p.sides[system].Asking().Blank() {
		return layout.Rows(query, layout.Leaf(layout.Box{ID: rankingBoxes[system], Title: "Rankings", Draw: func(w, h int) []string {
			return layout.Empty(w, h, "Type a question to see what each system makes of it.", "`ctrl+n` takes a judged one; `esc` goes back to the split.")
		}}))
	}
	rankings := layout.Columns(p.rankingBox(baseline), p.rankingBox(system))
	trees := layout.Columns(p.treeBox(baseline), p.treeBox(system))
	for side, c := range p.pair() {
		if !systems.Generative(p.world, c.System) && c.Saved {
			trees = p.treeBox(1 - side)
		}
	}
	switch p.small = h < 34; {
	case p.small && p.trees:
		return layout.Rows(query, trees)
	case p.small:
		return layout.Rows(query, rankings.Sized(min(10, (h-5)*3/5)), p.tokensBox())
	case w < 140:
		return layout.Rows(query, rankings.Sized(11), p.tokensBox().Sized(7), trees)
	}
	return layout.Rows(query, layout.Columns(rankings.Sized(w*3/5), p.tokensBox()).Sized(12), trees)
}

func (p *Pane) rankingBox(side int) layout.Node {
	l, other := &p.sides[side], &p.sides[1-side]
	var movement func(ranking.Row) string
	if side == system {
		movement = func(r ranking.Row) string {
			before := 1 + slices.IndexFunc(other.Rows, func(o ranking.Row) bool { return o.Doc == r.Doc && o.Rank > 0 })
			switch {
			case len(other.Rows) == 0 || other.Shown.Query != l.Shown.Query || before == r.Rank:
				return ""
			case before == 0:
				return theme.Accent.Paint("new")
			case r.Rank == 0:
				return theme.Bad.Paint("out")
			case before > r.Rank:
				return theme.Good.Paint(fmt.Sprintf("▲%d", before-r.Rank))
			}
			return theme.Bad.Paint(fmt.Sprintf("▼%d", r.Rank-before))
		}
	}
	return layout.Leaf(layout.Box{ID: rankingBoxes[side], Title: systems.Describe(p.world, p.pair()[side]), Right: l.Outcome(), Draw: func(w, h int) []string {
		return l.Lines(w, h, p.world, p.Focused == rankingBoxes[side], movement)
	}})
}

func (p *Pane) treeBox(side int) layout.Node {
	l := &p.sides[side]
	return layout.Leaf(layout.Box{ID: treeBoxes[side], Title: "Beam tree " + systems.Tag(p.world, p.pair()[side].System), Right: l.TreeStatus(), Draw: func(w, h int) []string {
		return l.TreeLines(w, h, p.world, p.Focused == treeBoxes[side])
	}})
}

func (p *Pane) focusedTree() *beamtree.Tree {
	if side := slices.Index(treeBoxes, p.Focused); side >= 0 {
		return p.sides[side].Tree
	}
	return nil
}

// treeMoved chooses the document under a tree's cursor, once there is only one beneath it.
func (p *Pane) treeMoved(side int) views.Intent {
	doc, only := p.sides[side].Tree.Doc()
	if !only {
		return nil
	}
	p.sides[side].Choose(p.query.Collection, doc)
	return p.chose(side)
}
