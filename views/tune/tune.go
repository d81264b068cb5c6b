// Package tune is the pane that trains DDRO at several values of β and sets the trials side by side.
package tune

import (
	"slices"
	"time"

	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
	"ddro/views"
	"ddro/views/layout"
)

const (
	trialsBox = "trials"
	formBox   = "form"
	notesBox  = "notes"
)

// The intents that the app has jobs for. A trial is its assignments, such as "ddro.beta=0.2".
type (
	// Queue trains trials. Its value is the IDs of their runs, as []string.
	Queue struct{ Trials [][]string }
	// Estimate asks how long trials would take: a time.Duration, which is 0 if that is not known.
	Estimate struct{ Trials [][]string }
	// TrainControls trains the controls of the DDRO runs with these IDs.
	TrainControls struct{ IDs []string }
	// Adopt writes settings into ddro.toml.
	Adopt struct{ Assignments []string }
	// Score asks for the eval.Report, on dev, of the runs with these IDs, in their order.
	Score struct{ IDs []string }
)

// Pane is the Tune pane.
type Pane struct {
	views.Base
	world   *views.World
	visible bool

	form   form
	arms   []arm
	list   layout.Cursor
	chosen string // the id of the arm under the cursor
	stay   bool   // the user chose it, so the cursor no longer follows the trainer
	notes  layout.Scroll
	drawn  map[string][2]int // the size at which each chart was last drawn

	standing

	written string // what Adopt last changed, in words

	scored     []string // the runs that were last asked to be scored
	testErr    error
	scoreNotes []string // such as the queries that were left out
}

// New returns the pane.
func New(world *views.World) *Pane {
	return &Pane{Base: views.Base{Focused: formBox}, world: world, form: newForm(world), drawn: map[string][2]int{}}
}

// Typing returns the setting that is being edited, if any.
func (p *Pane) Typing() *layout.Input { return p.form.input }

// SetFocus moves the focus, and keeps what was being typed if it is valid.
func (p *Pane) SetFocus(id string) {
	p.form.commit()
	p.form.input, p.Focused = nil, id
}

// Update takes a message of package views.
func (p *Pane) Update(msg any) views.Intent {
	switch msg := msg.(type) {
	case views.Opened, views.Changed:
		p.arms = armsOf(p.world)
		p.judge()
		p.follow()
	case views.Shown:
		p.visible = true
	case views.Hidden:
		p.visible = false
	case views.Click:
		p.click(msg)
	case views.Wheel:
		switch msg.Box {
		case formBox:
			p.form.move(msg.Key)
		case notesBox:
			p.notes.Move(msg.Key)
		default:
			p.move(msg.Key)
		}
	case views.Done:
		return p.done(msg)
	}
	return p.refresh()
}

// refresh asks for whatever on the screen has gone stale.
func (p *Pane) refresh() views.Intent {
	if !p.visible {
		return nil
	}
	return views.Batch{p.form.estimate(p.arms), p.score()}
}

func (p *Pane) done(msg views.Done) views.Intent {
	switch intent := msg.Intent.(type) {
	case Estimate:
		p.form.takes, _ = msg.Value.(time.Duration)
		return nil
	case Score:
		p.testErr = msg.Err
		if msg.Err == nil {
			report := msg.Value.(eval.Report)
			p.scoreNotes = report.Notes
			p.takeScores(sweep.ScoresOf(intent.IDs, report))
			p.follow()
		}
		return nil
	}
	if msg.Err != nil {
		return views.Say{Text: msg.Err.Error(), Failed: true}
	}
	switch msg.Intent.(type) {
	case Adopt:
		return views.Say{Text: "Wrote to ddro.toml: " + p.written}
	case Queue:
		if !slices.ContainsFunc(msg.Value.([]string), func(id string) bool { r, _ := p.world.Find(id); return r.History == nil || r.State != run.Done }) {
			return views.Say{Text: "Those trials are in the table already; b changes β"}
		}
	}
	return nil
}

func (p *Pane) selected() (arm, bool) {
	if p.list.Index >= len(p.arms) {
		return arm{}, false
	}
	return p.arms[p.list.Index], true
}

// follow keeps the cursor on what matters most: the trial in training, else the winner.
func (p *Pane) follow() {
	for _, wanted := range []func(arm) bool{
		func(a arm) bool { return p.stay && a.id == p.chosen },
		func(a arm) bool { return a.kind == run.DDRO && a.lead().State == run.Running },
		func(a arm) bool { return p.world.Working && a.id == p.chosen },
		func(a arm) bool { return a.id == p.winner },
		func(a arm) bool { return a.kind == run.DDRO },
	} {
		if i := slices.IndexFunc(p.arms, wanted); i >= 0 {
			p.list.Index, p.chosen = i, p.arms[i].id
			return
		}
	}
	p.list.Index = 0
}

func (p *Pane) choose(i int) {
	p.list.Index, p.chosen, p.stay, p.notes = i, p.arms[i].id, true, layout.Scroll{}
}

func (p *Pane) move(key string) {
	if p.list.Move(key, len(p.arms)) {
		p.choose(p.list.Index)
	}
}

func (p *Pane) click(c views.Click) {
	switch c.Box {
	case formBox:
		p.form.click(c.Y)
	case trialsBox:
		if p.list.Click(c.Y-1, len(p.arms)) {
			p.choose(p.list.Index)
		}
	case scoreChart, driftChart:
		if family := p.family(); len(family) > 0 {
			size := p.drawn[c.Box]
			nearest := family[min(p.chart(c.Box).StepAt(c.X, size[0], size[1])/slot, len(family)-1)]
			p.choose(slices.IndexFunc(p.arms, func(a arm) bool { return a.id == nearest.id }))
		}
	}
}

// Layout puts the table of trials, the form for new ones and the charts against β on one screen.
func (p *Pane) Layout(w, h int) layout.Node {
	form := layout.Leaf(p.form.box(p.Focused == formBox))
	trials := layout.Leaf(p.trialsBox())
	notes := layout.Leaf(layout.Box{ID: notesBox, Title: "What it shows", Draw: p.drawNotes})
	score, drift := p.chartBox(scoreChart), p.chartBox(driftChart)
	if w < 120 || h < 28 {
		rows := max(min(len(p.arms)+1, h/3+1), 4)
		return layout.Rows(
			trials.Sized(rows),
			notes.Sized(max(h/11, 1)),
			layout.Columns(form.Sized(min(max(w/4, 30), w/2)), score.Weighted(3), drift.Weighted(2)),
		)
	}
	top := max(min(len(p.arms)+7, h/2), len(fields)+3+h/20)
	table := layout.Columns(form.Sized(38), layout.Rows(trials.Sized(min(max(len(p.arms)+1, 6), top-5)), notes)).Sized(top)
	if h-top < 24 {
		return layout.Rows(table, layout.Columns(score.Weighted(4), drift.Weighted(3), p.chartBox(scoreCurves).Weighted(4)))
	}
	return layout.Rows(
		table,
		layout.Columns(score.Weighted(3), drift.Weighted(2)).Weighted(5),
		layout.Columns(p.chartBox(scoreCurves).Weighted(3), p.chartBox(driftCurves).Weighted(2)).Weighted(4),
	)
}
