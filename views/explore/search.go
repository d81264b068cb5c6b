package explore

import (
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/systems"
)

func (p *Pane) edited() views.Intent {
	if p.Focused == pickerBox {
		return p.picker.Edited()
	}
	p.query.Edited()
	if p.waits() && !p.query.Blank() {
		return nil
	}
	return p.ask()
}

// waits reports whether searches are slow enough to wait for enter.
func (p *Pane) waits() bool { return p.lookup.Slow() }

func (p *Pane) checkpoint() systems.Checkpoint {
	if p.world.Has(p.system) {
		return systems.Current(p.world, p.system)
	}
	return systems.Current(p.world, systems.Ready(p.world, "ddro", "sft"))
}

func (p *Pane) ask() views.Intent {
	if p.query.Collection == nil || !p.visible {
		return nil
	}
	spelling, wait := p.spellFirst()
	if wait {
		return spelling
	}
	return views.Batch{p.lookup.Ask(p.checkpoint(), p.searched(), p.beams), spelling}
}

// refresh asks the last query again if the run's best checkpoint has moved, but not in mid-replay.
func (p *Pane) refresh() views.Intent {
	now := p.checkpoint()
	if !p.visible || p.query.Collection == nil || !p.lookup.Stale(now) || p.player.Replaying() {
		return nil
	}
	return p.lookup.Ask(now, p.lookup.Asking(), p.beams)
}

// answered chooses a document in a new answer: the same one as before if the query is the same.
func (p *Pane) answered() views.Intent {
	l := &p.lookup
	p.player = (beamtree.Player{Trees: []*beamtree.Tree{l.Tree}})
	if p.beams == 0 {
		p.own = l.Answer.Options.Beams
	}
	if p.why.open && !systems.Generative(p.world, l.Shown.System) {
		closed := p.closeWhy()
		return views.Batch{closed, p.answered()}
	}
	relevant, judged := l.Relevant()
	switch p.moved = p.moved && l.Kept(); {
	case p.moved:
	case p.picked >= 0 && (!judged || l.Query.Grade(p.picked) > 0):
		l.Choose(p.query.Collection, p.picked)
	case judged && p.why.open:
		l.Choose(p.query.Collection, relevant.Index)
	default:
		l.Cursor.Index = 0
	}
	l.Point()
	return views.Batch{p.follow(), p.refresh(), p.checkSupport()}
}
