// Package train is the pane that shows runs as they learn.
package train

import (
	"slices"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/chart"
	"ddro/views/layout"
)

const (
	runsBox  = "runs"
	aboutBox = "about"
)

// Pane is the Train pane.
type Pane struct {
	views.Base
	world *views.World

	list   layout.Cursor
	chosen string          // the ID of the run under the list's cursor
	stay   bool            // the user chose it, so the cursor no longer follows the trainer
	pinned map[string]bool // the IDs of the runs that are overlaid
	about  layout.Scroll

	oldDefaults []Change
	updates     []string // the IDs of those that were started here, until they are done
	measured    Measure  // the last that was asked
	updated     *Updated // its answer, once that has come

	curves    map[curveKey]*chart.Curve
	smoothing int // an index into smoothings
	log       bool
	cursor    *int
	window    *[2]int // the steps in view, if not all
	page      int
	pages     int
	drawn     map[string][2]int // the size at which each chart was last drawn
}

// New returns the pane.
func New(world *views.World) *Pane {
	return &Pane{
		Base: views.Base{Focused: runsBox}, world: world, smoothing: 1,
		pinned: map[string]bool{}, curves: map[curveKey]*chart.Curve{}, drawn: map[string][2]int{},
	}
}

// runs returns the runs that were or will be trained here.
func (p *Pane) runs() []views.Run {
	return slices.DeleteFunc(slices.Clone(p.world.Runs), func(r views.Run) bool {
		return !r.Run.Kind.TrainedHere()
	})
}

func (p *Pane) selected() (views.Run, bool) { return p.world.Find(p.chosen) }

// shown returns the runs in the charts, the selected one last. Until the user overlays some, a
// DDRO run and its control are shown together.
func (p *Pane) shown() []views.Run {
	selected, ok := p.selected()
	if !ok {
		return nil
	}
	var shown []views.Run
	for _, r := range p.world.Runs {
		partner := r.Run.Matches == p.chosen || selected.Run.Matches == r.Run.ID
		if r.Run.ID != p.chosen && (p.pinned[r.Run.ID] || len(p.pinned) == 0 && partner) {
			shown = append(shown, r)
		}
	}
	return append(shown, selected)
}

// Update takes a message of package views.
func (p *Pane) Update(msg any) views.Intent {
	switch msg := msg.(type) {
	case views.Opened, views.Changed:
		p.follow()
		if again := p.teachAgain(); again != nil {
			return views.Batch{p.measureUpdate(), again}
		}
		return p.measureUpdate()
	case views.Shown:
		return FindOldDefaults{}
	case views.Done:
		return p.done(msg)
	case views.Open:
		if r, ok := p.world.Find(msg.System); ok {
			p.choose(r.Run.ID)
			p.stay = true
		}
	case views.Click:
		if size, ok := p.drawn[msg.Box]; ok && msg.Y >= 0 {
			step := p.chart(panelNamed(msg.Box)).StepAt(msg.X, size[0], size[1])
			p.cursor = &step
		} else if msg.Box == runsBox && p.list.Click(msg.Y-1, len(p.runs())) {
			p.chooseAtCursor()
		}
	case views.Wheel:
		switch msg.Box {
		case runsBox:
			return p.move(msg.Key)
		case aboutBox:
			p.about.Move(msg.Key)
		default:
			p.magnify(msg.Key == "up")
		}
	}
	return nil
}

func (p *Pane) done(msg views.Done) views.Intent {
	if _, ok := msg.Intent.(FindOldDefaults); ok {
		p.oldDefaults, _ = msg.Value.([]Change) // the app reports a faulty ddro.toml itself
		return nil
	}
	if msg.Err != nil {
		return views.Say{Text: msg.Err.Error(), Failed: true}
	}
	switch in := msg.Intent.(type) {
	case PlanRemoval:
		return msg.Value.(Removal).confirm()
	case Removal:
		return in.done()
	case Update:
		p.stay, p.updates = false, msg.Value.([]string)
		return views.Start{IDs: p.updates}
	case TeachAgain:
		return msg.Value.(Retaught).say()
	case Measure:
		p.updated = new(msg.Value.(Updated))
	case Upgrade:
		p.oldDefaults, p.stay = nil, false
		return views.Start{}
	}
	return nil
}

// follow keeps the cursor on what matters most: the run in training once it has curves, else one
// that has failed, else DDRO.
func (p *Pane) follow() {
	runs := p.runs()
	if _, ok := p.selected(); ok && p.stay || len(runs) == 0 {
		p.choose(p.chosen)
		return
	}
	for _, wanted := range []func(views.Run) bool{
		func(r views.Run) bool { return r.State == run.Running && r.Step > 0 },
		func(r views.Run) bool { return r.Failed() && r.Today() },
		func(r views.Run) bool { return r.Run.ID == p.chosen && (p.training() && r.Step > 0 || r.Interrupted()) },
		func(r views.Run) bool { return r.State == run.Running },
		func(r views.Run) bool { return r.Run.ID == p.chosen && p.world.Working },
		func(r views.Run) bool { return r.Today() && r.State != run.Done },
		func(r views.Run) bool { return r.Label == "ddro" },
		func(views.Run) bool { return true },
	} {
		if i := slices.IndexFunc(runs, wanted); i >= 0 {
			p.choose(runs[i].Run.ID)
			return
		}
	}
}

func (p *Pane) choose(id string) {
	if id != p.chosen {
		p.chosen, p.about, p.cursor, p.window = id, layout.Scroll{}, nil, nil
	}
	p.list.Index = max(slices.IndexFunc(p.runs(), func(r views.Run) bool { return r.Run.ID == id }), 0)
	shown := p.shown()
	for key := range p.curves {
		if !slices.ContainsFunc(shown, func(r views.Run) bool { return r.Run.ID == key.run }) {
			delete(p.curves, key)
		}
	}
}

func (p *Pane) move(key string) views.Intent {
	if p.list.Move(key, len(p.runs())) {
		p.chooseAtCursor()
	}
	return p.measureUpdate()
}

// chooseAtCursor keeps the user's choice. Choosing the run in training makes the cursor follow the trainer again.
func (p *Pane) chooseAtCursor() {
	if runs := p.runs(); p.list.Index < len(runs) {
		r := runs[p.list.Index]
		p.choose(r.Run.ID)
		p.stay = r.State != run.Running
	}
}

// Layout puts the runs, and words about the selected one, above as many charts as have room.
func (p *Pane) Layout(w, h int) layout.Node {
	runs := p.runs()
	if len(runs) == 0 {
		return layout.Leaf(layout.Box{ID: runsBox, Title: "Runs", Draw: p.drawNoRuns})
	}
	list := layout.Leaf(layout.Box{ID: runsBox, Title: "Runs", Right: p.summary(), Draw: p.drawRuns})
	about := layout.Leaf(p.aboutBox())
	listHeight := 1 + min(len(runs), max(h/5, 3))
	if len(runs) >= listHeight {
		list.Title += " " + p.list.Position(len(runs))
	}
	failed := p.failure() != ""

	if w >= 140 {
		height := max(listHeight, 6)
		if failed {
			height = max(height, h/4)
		}
		top := layout.Columns(list.Weighted(5), about.Weighted(3)).Sized(height)
		return layout.Rows(top, p.charts(w, h-height-1))
	}
	height := max(h/9, 1) // however much there is to say, so that the charts keep still
	if failed {
		height = max(min(len(p.aboutLines(w-4)), h/3), height)
	}
	return layout.Rows(list.Sized(listHeight), about.Sized(height), p.charts(w, h-listHeight-height-2))
}
