package compare

import (
	"slices"

	"ddro/views"
	"ddro/views/systems"
)

// refreshSplit scores the pair, and every run on today's documents that is not training.
func (p *Pane) refreshSplit() views.Intent {
	pair := p.pair()
	if p.study == nil || p.study.choices != (choices{pair, p.metric}) {
		p.restudy()
	}
	if !pair[baseline].Saved || !pair[system].Saved {
		return nil
	}
	in := Evaluate{Split: p.split, Labels: p.world.Config.TUI.Slices}
	for _, r := range p.world.Runs {
		today := !r.Run.Kind.HasModel() || r.Run.Data.Documents == p.query.Collection.Fingerprint().Documents || r.Today()
		if r.Saved && (today && !r.Active() || r.Label == pair[baseline].System || r.Label == pair[system].System) {
			in.Systems = append(in.Systems, systems.Current(p.world, r.Label))
		}
	}
	for _, c := range pair {
		if c.System != systems.BM25 && !slices.Contains(in.Systems, c) {
			in.Systems = append(in.Systems, c)
		}
	}
	in.Systems = append(in.Systems, systems.Current(p.world, systems.BM25))
	// If only a checkpoint has moved, let the scoring finish: frequent checkpoints would otherwise keep restarting it.
	same := func(a, b systems.Checkpoint) bool { return a.Run == b.Run && a.System == b.System }
	if j := p.scoring; (j.busy || j.cancelled) && j.asked.Split == in.Split && slices.EqualFunc(j.asked.Systems, in.Systems, same) {
		return nil
	}
	return p.scoring.start(in)
}

func (p *Pane) wantedCauses() []Cause {
	var wanted []Cause
	for _, c := range p.pair() {
		if systems.Generative(p.world, c.System) {
			wanted = append(wanted, Cause{c, p.scores.Report.Split})
		}
	}
	return wanted
}

func (p *Pane) diagnosed(done views.Done) views.Intent {
	found, _ := done.Value.(map[Cause]Misses)
	for cause, misses := range found {
		p.causes[cause] = misses
	}
	p.restudy()
	return nil
}
