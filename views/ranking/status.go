package ranking

import (
	"fmt"
	"strings"
	"time"

	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// Status says how the answer was found and how quickly, or that a search is under way.
func (l *Lookup) Status() string {
	switch {
	case l.late:
		return theme.Warn.Paint("searching…")
	case l.Answer.Elapsed == 0:
		return ""
	case l.Tree == nil:
		return theme.Dim.Paint(elapsed(l.Answer.Elapsed))
	}
	return theme.Dim.Paint(DescribeSearch(l.Answer.Options) + " · " + elapsed(l.Answer.Elapsed))
}

func elapsed(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 10:
		return fmt.Sprintf("%.1f ms", max(ms, 0.1))
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// Working fills a box while a job that searches is under way.
func Working(w, h int, task string, p views.Progress) []string {
	if p.Task != "" {
		task = p.Task
	}
	if p.Total == 0 && p.Done > 0 {
		task += ": " + layout.Count(p.Done) + " prefixes expanded"
	}
	return layout.Loading(w, h, task, p.Done, p.Total, "`x` cancels.")
}

// TreeLines draws the beam tree, or says why there is none.
func (l *Lookup) TreeLines(w, h int, world *views.World, focused bool) []string {
	system := l.asked.System
	switch {
	case world.IsBaseline(system) && l.Shown.System == system && l.Answer.Method != "":
		return layout.Empty(w, h, table.Plain(system)+" has no beam. It is "+table.Plain(l.Answer.Method)+".", "`r` picks a run.")
	case world.IsBaseline(system):
		return layout.Empty(w, h, table.Plain(system)+" spells no docids, so it has no beam.", "`r` picks a run.")
	case !l.asked.Saved:
		return systems.NotReady(w, h, world, system)
	case !systems.Generative(world, system):
		return layout.Empty(w, h, table.Plain(system)+" is a file of rankings, so it has no beam.", "`r` picks a run.")
	case l.late:
		return Working(w, h, "Searching", l.progress)
	case l.cancelled && l.Shown != l.asked:
		return layout.Empty(w, h, "The search was cancelled.", "`<` narrows the beam; `enter` in the query box tries again.")
	case l.Err != nil:
		return layout.Failed(w, h, l.Err, "`r` picks another run; `enter` in the query box tries again.")
	case l.Tree == nil:
		return nil
	}
	return l.Tree.Lines(w, h, focused, world.Ink(system).Style)
}

// TreeStatus says how far the tree's replay has come.
func (l *Lookup) TreeStatus() string {
	if l.Tree == nil || l.late {
		return ""
	}
	if weights, _, guided := strings.Cut(l.Answer.Method, ","); guided {
		return table.Plain(weights) + " · " + l.Tree.Progress()
	}
	return l.Tree.Progress()
}
