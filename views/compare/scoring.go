package compare

import (
	"slices"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/pick"
)

// refreshSplit scores the pair, and every run that is at rest and knows today's documents.
func (p *Pane) refreshSplit() views.Intent {
	pair := p.pair()
	if p.study == nil || p.study.terms != (terms{pair, p.metric}) {
		p.restudy()
	}
	if !pair[baseline].Saved || !pair[system].Saved {
		return nil
	}
	in := Evaluate{Split: p.split}
	for _, r := range p.world.Runs {
		today := r.Run.Kind == run.External || r.Run.Data.Documents == p.query.Collection.Fingerprint().Documents
		if r.Saved && (today && !r.Active() || r.Label == pair[baseline].System || r.Label == pair[system].System) {
			in.Systems = append(in.Systems, pick.Current(p.world, r.Label))
		}
	}
	in.Systems = append(in.Systems, pick.Current(p.world, pick.BM25))
	// Scoring under way is let finish where only a checkpoint has moved, or frequent ones would starve it.
	same := func(a, b pick.Checkpoint) bool { return a.Run == b.Run }
	if j := p.scoring; (j.busy || j.cancelled) && j.asked.Split == in.Split && slices.EqualFunc(j.asked.Systems, in.Systems, same) {
		return nil
	}
	return p.scoring.start(in)
}

func (p *Pane) wantedCauses() []Cause {
	var wanted []Cause
	for _, c := range p.pair() {
		if pick.Generative(p.world, c.System) {
			wanted = append(wanted, Cause{c, p.scores.Report.Split})
		}
	}
	return wanted
}

func (p *Pane) diagnosed(done views.Done) views.Intent {
	found, _ := done.Value.(map[Cause]Verdicts)
	for cause, verdicts := range found {
		p.causes[cause] = verdicts
	}
	p.restudy()
	return nil
}
