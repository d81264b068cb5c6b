package views

import (
	"ddro/engine/run"
	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/theme"
)

// Status says in a few painted words where the run stands.
func (r Run) Status() string {
	switch r.State {
	case run.Queued:
		if r.Job.ID != "" {
			return theme.Dim.Paint("job " + r.Job.ID + " waits")
		}
		return theme.Dim.Paint("queued")
	case run.Done:
		return theme.Good.Paint("✓") + theme.Dim.Paint(" in "+layout.Duration(r.Elapsed))
	case run.Halted:
		return theme.Warn.Paint("‖ stopped")
	case run.Broken:
		return theme.Bad.Paint("✗ failed")
	case run.Died:
		return theme.Bad.Paint("✗ trainer died")
	}
	switch {
	case r.Preparing.Stage != "":
		return table.Plain(r.Preparing.Stage) + "…"
	case r.Left() > 0:
		return layout.Duration(r.Left()) + " left"
	case r.Total > 0 && r.Step >= r.Total:
		return "saving…"
	}
	return "starting…"
}

// Gauge draws the run's progress in w cells; before its first step, that of the work in hand.
func (r Run) Gauge(w int) string {
	switch {
	case r.State == run.Done:
		return layout.Gauge(1, w, r.Ink.Style)
	case r.Preparing.Total > 0:
		return layout.Gauge(float64(r.Preparing.Done)/float64(r.Preparing.Total), w, theme.Dim)
	}
	return layout.Gauge(float64(r.Step)/float64(max(r.Total, 1)), w, r.Ink.Style)
}
