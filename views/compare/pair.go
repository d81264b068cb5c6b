package compare

import (
	"cmp"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/systems"
)

// pair gives the two systems. Until the user chooses, they are DDRO and the run that it started from,
// or else the best there is and BM25.
func (p *Pane) pair() (pair [2]systems.Checkpoint) {
	exists := func(name string) string {
		if p.world.Has(name) {
			return name
		}
		return ""
	}
	second := cmp.Or(exists(p.chosen[system]), systems.Ready(p.world, "ddro", "sft"))
	first := exists(p.chosen[baseline])
	if first == "" || first == second {
		first = systems.BM25
		if parent, ok := p.parent(second); ok {
			first = parent.Label
		} else if alone := systems.Alone(p.world, second); alone != second {
			first = alone
		} else if p.world.IsBaseline(second) {
			first = systems.Ready(p.world, "sft")
		}
	}
	if first == second {
		first, second = systems.BM25, "sft"
	}
	return [2]systems.Checkpoint{systems.Current(p.world, first), systems.Current(p.world, second)}
}

// unguidedPair is the pair without its guides, which have no part in a token's probability.
func (p *Pane) unguidedPair() [2]systems.Checkpoint {
	pair := p.pair()
	for side, c := range pair {
		pair[side] = systems.Current(p.world, systems.Alone(p.world, c.System))
	}
	return pair
}

// parent gives the run from whose checkpoint a DDRO run or a control started.
func (p *Pane) parent(name string) (views.Run, bool) {
	r, ok := p.world.Find(name)
	if !ok || r.Guide != "" || r.Run.Kind != run.DDRO && r.Run.Kind != run.Control {
		return views.Run{}, false
	}
	parent, ok := p.world.Find(r.Run.Parent)
	return parent, ok && parent.Saved
}

// choose puts a system on one side. If it was on the other, the two change places.
func (p *Pane) choose(side int, name string) views.Intent {
	pair := p.pair()
	p.chosen = [2]string{pair[baseline].System, pair[system].System}
	if p.chosen[1-side] == name {
		p.chosen[1-side] = p.chosen[side]
	}
	p.chosen[side] = name
	return p.refresh()
}
