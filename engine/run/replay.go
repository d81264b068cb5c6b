package run

import (
	"maps"
	"slices"
	"time"
)

// replay folds events into a History. Snapshots share its slices, so it appends to them or copies
// them, and never writes within them.
type replay struct {
	History // its State is what the log alone says

	attempt      int
	previous     time.Time // of this attempt's last event
	earlierNotes int       // how many of the notes come from earlier attempts
	marks        []mark    // the last two of: the stage's first step, and its dev checks
}

type mark struct {
	step int
	time time.Time
}

func (p *replay) apply(e Event) {
	switch e.Kind {
	case cancelled:
		p.end(Halted, "")
		return
	case requeued:
		p.end(Queued, "")
		return
	case lost:
		p.end(Broken, e.Text)
		return
	}

	if e.Attempt != p.attempt {
		p.end(Running, "")
		p.attempt, p.earlierNotes, p.marks, p.StepsPerSecond = e.Attempt, len(p.Notes), nil, 0
	} else if !p.previous.IsZero() {
		p.Elapsed += max(e.Time.Sub(p.previous), 0)
	}
	p.previous = e.Time

	switch e.Kind {
	case Started:
		p.State, p.Device, p.Step = Running, e.Text, e.Step
		p.supersede(e.Step)
		if e.Step != p.Starts.Step {
			p.Starts.Step, p.Starts.Count = e.Step, 0
		}
		p.Starts.Count++
	case Planned:
		p.Total, p.Plan = e.Total, slices.Clip(e.Plan)
		if e.Step == 0 {
			p.Setup = p.Elapsed
		}
	case Preparing:
		p.Preparing.Stage, p.Preparing.Done, p.Preparing.Total = e.Stage, e.Done, e.Total
		p.Prepared.Stage, p.Prepared.Done = e.Stage, e.Done
	case Stepped:
		if e.Stage != p.Stage || p.marks == nil {
			p.marks = []mark{{e.Step, e.Time}}
		}
		p.Stage, p.Preparing = e.Stage, History{}.Preparing
		p.advance(e)
	case Checked:
		if p.marks != nil {
			p.marks = []mark{p.marks[len(p.marks)-1], {e.Step, e.Time}}
		}
		if mrr, checked := e.Values[DevMRR]; checked && e.Best {
			e.Values = maps.Clone(e.Values)
			e.Values[BestMRR] = mrr
		}
		p.advance(e)
	case Noted:
		p.note(Note{e.Step, e.Text})
	case Finished:
		p.Step = max(p.Step, e.Step)
		p.end(Done, "")
	case Stopped:
		p.Step = max(p.Step, e.Step)
		p.end(Halted, "")
	case Failed:
		p.end(Broken, e.Text)
	}
}

func (p *replay) end(state State, failure string) {
	p.State, p.Failure, p.Preparing = state, failure, History{}.Preparing
}

// advance takes in a step or a check. The rate is measured from the check before last, so that it
// always spans one.
func (p *replay) advance(e Event) {
	p.Step = e.Step
	if p.marks != nil {
		from := p.marks[0]
		if seconds := e.Time.Sub(from.time).Seconds(); seconds > 0 && e.Step > from.step {
			p.StepsPerSecond = float64(e.Step-from.step) / seconds
		}
	}
	if p.Series == nil {
		p.Series = map[string][]Point{}
	}
	for name, value := range e.Values {
		points := cut(p.Series[name], func(step int) bool { return step >= e.Step })
		p.Series[name] = append(points, Point{e.Step, value})
	}
}

// note keeps a warning once, though every attempt may repeat it.
func (p *replay) note(n Note) {
	if !slices.Contains(p.Notes, n) {
		p.Notes = append(p.Notes, n)
	}
}

func (p *replay) supersede(resumed int) {
	for name, points := range p.Series {
		p.Series[name] = cut(points, func(step int) bool { return step > resumed })
		if len(p.Series[name]) == 0 {
			delete(p.Series, name)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(p.Notes[:p.earlierNotes]), func(n Note) bool { return n.Step > resumed })
	p.Notes, p.earlierNotes = append(kept, p.Notes[p.earlierNotes:]...), len(kept)
}

// cut drops the late points from the end. What is left is clipped, so that the next append copies it.
func cut(points []Point, late func(step int) bool) []Point {
	keep := len(points)
	for keep > 0 && late(points[keep-1].Step) {
		keep--
	}
	if keep == len(points) {
		return points
	}
	return points[:keep:keep]
}

func (p *replay) snapshot() *History {
	h := p.History
	h.Notes = slices.Clip(h.Notes)
	h.Series = make(map[string][]Point, len(p.Series))
	for name, points := range p.Series {
		h.Series[name] = slices.Clip(points)
	}
	return &h
}
