// Package ranking searches with one system as the query changes, and draws its results and its beam tree.
package ranking

import (
	"time"

	"ddro/engine/config"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/systems"
)

// Search asks for a system's search.Answer to a query, with its trace.
type Search struct {
	systems.Checkpoint
	Side             string
	Query, ID, Split string       // ID and Split are those of a judged query
	Beams            config.Beams // 0 for the run's own
}

// Lane lets a pane have a search under way for each of its sides.
func (s Search) Lane() string { return s.Side }

const (
	// BusyDelay is how long a search may take before the screen says that it is searching.
	BusyDelay = 200 * time.Millisecond
	// After two searches that take this long, or one that takes twice as long, the next waits for enter.
	// One hiccup, as when training takes every core, should not end the results as you type.
	slow = 250 * time.Millisecond
)

type overdue struct{}

// Lookup is one system's answer to a query, and the search for the next.
type Lookup struct {
	Side   string
	Shown  Search            // the search that gave Answer
	Query  collection.Judged // its query
	Answer search.Answer
	Tree   *beamtree.Tree // nil without a trace
	Rows   []Row
	Cursor layout.Cursor
	Err    error

	asked      Search
	asking     collection.Judged
	busy, late bool
	cancelled  bool
	kept       bool
	lags       int // the total time of the latest consecutive slow searches, in multiples of slow
	progress   views.Progress
}

// Ask searches, unless that very search was the last.
func (l *Lookup) Ask(c systems.Checkpoint, q collection.Judged, beams config.Beams) views.Intent {
	s := Search{c, l.Side, q.Text, q.ID, q.Split, beams}
	if s == l.asked && l.Err == nil && !l.cancelled {
		return nil
	}
	if q.Blank() || !c.Saved {
		*l = Lookup{Side: l.Side, Shown: s, Query: q, asked: s, asking: q, lags: l.lags}
		return views.Cancel{Intent: s}
	}
	wasBusy := l.busy
	l.asked, l.asking, l.busy, l.cancelled, l.progress = s, q, true, false, views.Progress{}
	if wasBusy {
		return s
	}
	return views.Batch{s, views.After{Delay: BusyDelay, Msg: overdue{}}}
}

// Stale reports whether the system has another checkpoint than it was last searched with. A search
// under way is let finish, or frequent checkpoints would keep cancelling it.
func (l *Lookup) Stale(now systems.Checkpoint) bool {
	return l.asked.Checkpoint != now && (!l.busy || l.asked.System != now.System)
}

// Asked gives the newest search, finished or not.
func (l *Lookup) Asked() Search { return l.asked }

// Asking gives the query of the newest search.
func (l *Lookup) Asking() collection.Judged { return l.asking }

// Slow reports whether searches take so long that the next should wait for enter.
func (l *Lookup) Slow() bool { return l.lags >= 2 }

// Kept reports whether the answer is to the same query as the last, and so has kept its cursor.
func (l *Lookup) Kept() bool { return l.kept }

// Busy reports whether a search is under way.
func (l *Lookup) Busy() bool { return l.busy }

// Cancel gives up the search under way.
func (l *Lookup) Cancel() views.Intent {
	if l.late {
		l.lags = 2
	}
	l.cancelled, l.busy, l.late = l.cancelled || l.busy, false, false
	return views.Cancel{Intent: l.asked}
}

// Recall shows a saved ranking until the search under way ends, and afterwards if that fails.
func (l *Lookup) Recall(c *collection.Collection, hits []eval.Hit) {
	if l.busy && len(hits) > 0 {
		l.show(c, search.Answer{Results: c.Results(hits)})
	}
}

// Update takes the Progress and the Done of its own search, and reports whether that has ended.
func (l *Lookup) Update(c *collection.Collection, msg any) (ended bool) {
	switch msg := msg.(type) {
	case overdue:
		l.late = l.busy
	case views.Progress:
		if s, ok := msg.Intent.(Search); ok && s == l.asked {
			l.progress = msg
		}
	case views.Done:
		if s, ok := msg.Intent.(Search); !ok || s != l.asked {
			break
		}
		if answer, _ := msg.Value.(search.Answer); msg.Err == nil || l.Shown != l.asked {
			l.show(c, answer)
		}
		l.busy, l.late, l.Err = false, false, msg.Err
		l.lags += int(l.Answer.Elapsed / slow)
		if l.Answer.Elapsed < slow {
			l.lags = 0
		}
		return true
	}
	return false
}

func (l *Lookup) show(c *collection.Collection, answer search.Answer) {
	before, chosen := l.Chosen()
	l.kept = chosen && l.Shown.Query == l.asked.Query
	l.Shown, l.Query, l.Answer, l.Err = l.asked, l.asking, answer, nil
	l.Tree, l.Rows, l.Cursor.Index = beamtree.New(answer, l.Query.Grades()), rows(c, answer, l.Query), 0
	if l.kept {
		l.Choose(c, before.Index)
	}
}
