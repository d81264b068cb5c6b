package views

import (
	"slices"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/views/theme"
)

// World is what every pane knows of the workspace. The app writes it between updates, except for Question and History.
type World struct {
	Open      bool // until it is, the rest is empty
	Config    config.Config
	Hardware  string   // "cpu bf16"
	Caveat    string   // what a reader of these runs' figures must be told
	Runs      []Run    // oldest first
	Baselines []string // the systems that need no run, such as BM25
	Working   bool     // a trainer that the app started is alive, though it may not have taken a run yet
	Crash     *Crash   // of the last trainer, if it ended badly

	// Panes write these two, so that what the user asks follows them between Explore and Compare.
	Question Question // the current one
	History  History  // the earlier ones
}

// IsBaseline reports whether a system needs no run. It can then always be searched, and has no beam.
func (w *World) IsBaseline(system string) bool { return slices.Contains(w.Baselines, system) }

// Has reports whether a name is that of a run or of a baseline.
func (w *World) Has(system string) bool {
	_, isRun := w.Find(system)
	return isRun || w.IsBaseline(system)
}

// Crash is what is known of a trainer that died.
type Crash struct {
	How     string // "signal: killed"; empty if the app did not start it
	Excerpt []string
	Log     string // the file that holds all its output
}

// Run is a run as it stands now.
type Run struct {
	*run.History        // its State, Step and Series; its manifest is in Run
	Label        string // its name under today's settings, or else its ID; the engine takes either
	Ink          theme.Ink
	Saved        bool   // it has a checkpoint, or rankings from elsewhere, and so can be evaluated
	BestStep     int    // of that checkpoint: when it moves, results are stale
	LastStep     int    // of its last checkpoint
	Outdated     string // how the documents have changed since it was trained, if they have

	Alone, Guide string // the two parts of a label such as ddro+terms; empty for a model alone
}

// Active reports whether the run is training or waiting to.
func (r Run) Active() bool { return r.State == run.Running || r.State == run.Queued }

// Interrupted reports whether the run ended early, and so can be resumed.
func (r Run) Interrupted() bool { return !r.Active() && r.State != run.Done }

// Failed reports whether the run's trainer failed or died.
func (r Run) Failed() bool { return r.State == run.Broken || r.State == run.Died }

// Today reports whether the run is of the pipeline that today's settings describe.
func (r Run) Today() bool {
	return slices.Contains([]string{"tu-sft", "sft", "ddro", "control"}, r.Label)
}

// lastMarker tells a run's last checkpoint from its best, whose colour it shares.
const lastMarker = "»"

// Find returns the run with a label or an ID. After run.LastSuffix, its last checkpoint stands as its best.
// A guided model is its run under another label.
func (w *World) Find(system string) (Run, bool) {
	name, last := run.CutLast(system)
	for _, r := range w.Runs {
		if r.Label != name && r.Run.ID != name {
			continue
		}
		if last {
			r.Label, r.BestStep, r.Ink.Marker = r.Label+run.LastSuffix, r.LastStep, lastMarker
		}
		return r, true
	}
	return w.findGuided(system)
}

// Ink returns how a run or a baseline looks.
func (w *World) Ink(system string) theme.Ink {
	if r, ok := w.Find(system); ok {
		return r.Ink
	}
	if ink, ok := theme.Named(system); ok {
		return ink
	}
	if at := slices.Index(w.Baselines, system); at >= 0 {
		return theme.Nth(55 - at) // from the far end of the inks that differ, as runs take them from the near one
	}
	return theme.Ink{Style: theme.Dim, Marker: "·"}
}

// Training returns the run that a trainer is at work on, if any.
func (w *World) Training() (Run, bool) {
	for _, r := range w.Runs {
		if r.State == run.Running {
			return r, true
		}
	}
	return Run{}, false
}

// Stalled reports whether a run is unfinished, with no trainer or job that will come to it.
func (w *World) Stalled(r Run) bool {
	_, training := w.Training()
	return r.Interrupted() || r.State == run.Queued && r.Job.ID == "" && !w.Working && !training
}

// AssignInks gives each run its ink: the one reserved for its label, or else one chosen by its
// place in the list, which stays the same when the settings change and rename it.
func AssignInks(runs []Run) {
	for i, r := range runs {
		ink, ok := theme.Named(r.Label)
		if !ok {
			ink = theme.Nth(i)
		}
		runs[i].Ink = ink
	}
}
