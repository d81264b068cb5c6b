package beamtree

import (
	"slices"
	"time"

	"ddro/engine/search"
	"ddro/views"
)

// A replay rests this long on each step.
const beat = 800 * time.Millisecond

// Player replays searches step by step, several in time with one another.
type Player struct {
	Trees   []*Tree // any may be nil
	playing bool
}

// Tick is the message that moves a replay on. Give it to Player.Tick.
type Tick struct{}

// Keys binds the replay, for a pane in which the trees are to be seen when shown is true.
func (p *Player) Keys(shown func() bool) []views.Binding {
	when := func() bool { _, steps := p.step(); return steps > 0 && shown() }
	return []views.Binding{
		{Keys: []string{" "}, Help: "replay the search, or pause", Hint: "replay", When: when, Do: func(string) views.Intent {
			p.playing = !p.playing
			if p.playing && !p.Replaying() {
				p.seek(1)
				return views.After{Delay: beat, Msg: Tick{}}
			}
			return p.Tick()
		}},
		{Keys: []string{",", "."}, Help: "a step back or forward in the search", When: when, Do: func(key string) views.Intent {
			step, steps := p.step()
			p.playing = false
			if key == "," {
				p.seek(step - 1)
			} else {
				p.seek(step%steps + 1)
			}
			return nil
		}},
		{Keys: []string{"esc"}, Help: "end the replay", When: func() bool { return when() && p.Replaying() }, Do: func(string) views.Intent {
			_, steps := p.step()
			p.playing = false
			p.seek(steps)
			return nil
		}},
	}
}

// Tick plays the next step at which a search had a choice.
func (p *Player) Tick() views.Intent {
	step, steps := p.step()
	p.playing = p.playing && step < steps
	if !p.playing {
		return nil
	}
	chose := func(t *Tree) bool { return t != nil && t.chose(step) }
	for step++; step < steps && !slices.ContainsFunc(p.Trees, chose); {
		step++
	}
	p.seek(step)
	if step == steps {
		p.playing = false
		return nil
	}
	return views.After{Delay: beat, Msg: Tick{}}
}

// Replaying reports whether a tree is shown as it stood before its search ended.
func (p *Player) Replaying() bool {
	step, steps := p.step()
	return step < steps
}

func (p *Player) step() (step, steps int) {
	for _, t := range p.Trees {
		if t != nil {
			step, steps = max(step, t.step), max(steps, t.trace.Steps)
		}
	}
	return step, steps
}

func (p *Player) seek(step int) {
	for _, t := range p.Trees {
		if t != nil {
			t.step, t.rows = max(1, min(t.trace.Steps, step)), nil
		}
	}
}

func (t *Tree) replaying() bool { return t.step < t.trace.Steps }

// chose reports whether a step did more than add its one possible token to each beam.
func (t *Tree) chose(step int) bool {
	return slices.ContainsFunc(t.recorded, func(b search.Branch) bool {
		return b.Step == step && b.Fate != search.Kept || b.Step == step-1 && len(b.Children)+b.Hidden > 1
	})
}

// tally counts the fates of the candidates of the steps from first to last.
func (t *Tree) tally(first, last int) (counts [search.Bounded + 1]int) {
	for i := range t.recorded {
		b := &t.recorded[i]
		if b.Step >= first && b.Step <= last {
			counts[b.Fate]++
		}
		if b.Step+1 >= first && b.Step+1 <= last {
			counts[t.unrecorded()] += b.Hidden
		}
	}
	return counts
}

// unrecorded is the fate of the candidates that were too far down to record.
func (t *Tree) unrecorded() search.Fate {
	if len(t.trace.Cuts) == 0 {
		return search.Bounded
	}
	return search.Pruned
}
