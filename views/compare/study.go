package compare

import (
	"cmp"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/views/collection"
	"ddro/views/systems"
)

// A study is two systems' scores on a split, paired by query.
type study struct {
	choices
	report   eval.Report // every system against the baseline, as ddro eval prints it
	sides    [2]eval.System
	verdicts []eval.Comparison
	outcomes []outcome // from the greatest gain to the greatest loss
	slices   []slice
	causes   []slice // nil until the misses have been explained
	listed   []outcome
	cause    diagnosis.Description // of the listed queries, if they are a cause's
}

// choices are the user's choices that a study depends on.
type choices struct {
	pair   [2]systems.Checkpoint
	metric string
}

// An outcome is what the two systems made of one query.
type outcome struct {
	collection.Judged
	values [2]float64
	ranks  [2]int            // of the first answer, which is a document with the query's best grade; 0 if the top ten hold none
	answer int               // the one that the row names, or −1
	misses [2]diagnosis.Miss // with no causes where the side has not missed, or has not been explained
}

func (o outcome) gain() float64 { return o.values[system] - o.values[baseline] }

func (p *Pane) scored(name string) (eval.System, bool) {
	i := slices.IndexFunc(p.scores.Report.Systems, func(s eval.System) bool { return s.Name == name })
	if i < 0 {
		return eval.System{}, false
	}
	return p.scores.Report.Systems[i], true
}

// against tests every other system against one, as ddro eval --baseline does.
func (p *Pane) against(base eval.System) []eval.Comparison {
	others := slices.DeleteFunc(slices.Clone(p.scores.Report.Systems), func(s eval.System) bool { return s.Name == base.Name })
	return eval.Compare(base, others, p.metric)
}

// restudy pairs the scores afresh. It leaves no study unless both sides have been scored.
func (p *Pane) restudy() {
	s := &study{choices: choices{p.pair(), p.metric}, report: p.scores.Report}
	for side, c := range s.pair {
		var ok bool
		s.sides[side], ok = p.scored(c.System)
		if !ok {
			p.study = nil
			return
		}
	}
	s.report.Comparisons = p.against(s.sides[baseline])
	s.verdicts, s.outcomes = p.verdicts(s), p.outcomes(s)
	s.slices = slicesOf(s.outcomes, p.scores)
	if wanted := p.wantedCauses(); len(wanted) > 0 && !slices.ContainsFunc(wanted, func(c Cause) bool { return p.causes[c] == nil }) {
		s.causes = byCause(s.outcomes)
	}
	p.study = s
	p.list()
}

// verdicts are the pair's, then those that decide whether DDRO was worth it: against its start and its control.
// A guided model is held against its guide alone and its model alone.
func (p *Pane) verdicts(s *study) []eval.Comparison {
	var verdicts []eval.Comparison
	add := func(name, base string) {
		scored, ok := p.scored(base)
		if !ok {
			return
		}
		for _, c := range p.against(scored) {
			if c.System == name && !slices.Contains(verdicts, c) {
				verdicts = append(verdicts, c)
			}
		}
	}
	add(s.pair[system].System, s.pair[baseline].System)
	ddro, ok := p.world.Find(s.pair[system].System)
	if ddro.Guide != "" {
		add(ddro.Label, ddro.Guide)
		add(ddro.Label, ddro.Alone)
		return verdicts
	}
	if !ok || ddro.Run.Kind != run.DDRO {
		ddro, ok = p.world.Find("ddro")
		if !ok {
			return verdicts
		}
	}
	for _, r := range p.world.Runs {
		if r.Run.ID == ddro.Run.Parent || r.Run.Matches == ddro.Run.ID {
			add(ddro.Label, r.Label)
		}
	}
	return verdicts
}

func (p *Pane) outcomes(s *study) []outcome {
	c, split := p.query.Collection, s.report.Split
	var outcomes []outcome
	for i, q := range c.Queries[split] {
		o := outcome{Judged: collection.Judged{Query: q, Split: split, Index: i}}
		for side, checkpoint := range s.pair {
			o.values[side] = s.sides[side].PerQuery[q.ID][s.metric]
			o.misses[side] = p.causes[Cause{checkpoint, split}][q.ID]
			o.ranks[side], o.answer = firstAnswer(c, q, p.scores.Rankings[checkpoint.System][q.ID])
		}
		if best := q.Best(); len(best) > 0 && o.answer < 0 {
			o.answer = best[0]
		}
		if s.sides[system].PerQuery[q.ID] != nil {
			outcomes = append(outcomes, o)
		}
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int {
		return cmp.Or(cmp.Compare(b.gain(), a.gain()), cmp.Compare(a.values[system], b.values[system]))
	})
	return outcomes
}

// firstAnswer finds the first document in a top ten that has the query's best grade. With none it gives 0 and −1.
func firstAnswer(c *collection.Collection, q corpus.Query, hits []eval.Hit) (rank, doc int) {
	best := q.Best()
	for i, hit := range hits[:min(len(hits), 10)] {
		if doc, ok := c.Index(hit.Doc); ok && slices.Contains(best, doc) {
			return i + 1, doc
		}
	}
	return 0, -1
}

// list picks the queries of the chosen slice, in the chosen order.
func (p *Pane) list() {
	s := p.study
	all := slices.Concat(s.slices, s.causes)
	i := slices.IndexFunc(all, func(s slice) bool { return s.name == p.slice })
	if i <= 0 {
		i, p.slice = 0, ""
	}
	s.listed, s.cause = slices.Clone(all[i].outcomes), all[i].cause
	if p.losses {
		slices.SortStableFunc(s.listed, func(a, b outcome) int { return cmp.Compare(a.gain(), b.gain()) })
	}
}
