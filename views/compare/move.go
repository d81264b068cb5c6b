package compare

import (
	"slices"

	"ddro/views"
)

// rows counts the rows of one of the split's lists.
func (p *Pane) rows(box string) int {
	s := p.study
	if s == nil {
		return 0
	}
	return map[string]int{systemsBox: len(s.report.Systems), queriesBox: len(s.listed), slicesBox: len(s.slices), causesBox: len(s.causes)}[box]
}

func (p *Pane) move(box, key string) views.Intent {
	if box == gainsBox {
		box = queriesBox
	}
	ranking, tree := slices.Index(rankingBoxes, box), slices.Index(treeBoxes, box)
	switch cursor := p.cursors[box]; {
	case cursor != nil && cursor.Move(key, p.rows(box)):
		p.takeSlice(box)
	case ranking >= 0 && p.sides[ranking].Cursor.Move(key, len(p.sides[ranking].Rows)):
		p.sides[ranking].Point()
		return p.chose(ranking)
	case tree >= 0 && p.sides[tree].Tree != nil:
		p.sides[tree].Tree.Move(key)
		return p.treeMoved(tree)
	case box == notesBox:
		p.notes.Move(key)
	case box == tokensBox:
		p.tokens.Move(key)
	}
	return nil
}

// click chooses a row. A second click on a query opens it.
func (p *Pane) click(c views.Click) views.Intent {
	ranking, tree := slices.Index(rankingBoxes, c.Box), slices.Index(treeBoxes, c.Box)
	before := p.cursors[queriesBox].Index
	switch cursor := p.cursors[c.Box]; {
	case cursor != nil && cursor.Click(c.Y-1, p.rows(c.Box)):
		if c.Box == queriesBox && cursor.Index == before {
			return p.openOutcome()
		}
		p.takeSlice(c.Box)
		if c.Box == systemsBox {
			return p.choose(system, p.study.report.Systems[cursor.Index].Name)
		}
	case ranking >= 0 && p.sides[ranking].Cursor.Click(c.Y, len(p.sides[ranking].Rows)):
		p.sides[ranking].Point()
		return p.chose(ranking)
	case tree >= 0 && p.sides[tree].Tree != nil:
		p.sides[tree].Tree.Click(c.Y)
		return p.treeMoved(tree)
	case c.Box == gainsBox && p.study != nil:
		p.chooseGain(c.X)
	}
	return nil
}

// takeSlice lists the queries of the slice under a box's cursor, if it is a box of slices.
func (p *Pane) takeSlice(box string) {
	if p.study == nil {
		return
	}
	if of := map[string][]slice{slicesBox: p.study.slices, causesBox: p.study.causes}[box]; len(of) > 0 {
		p.slice, p.cursors[queriesBox].Index = of[min(p.cursors[box].Index, len(of)-1)].name, 0
		p.list()
	}
}

func (p *Pane) openOutcome() views.Intent {
	o, _ := p.chosenOutcome()
	p.query.Remember()
	p.query.Set(o.Judged)
	return p.showQuery()
}
