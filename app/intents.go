package app

import (
	"slices"

	"ddro/app/internal/lane"
	"ddro/engine/progress"
	"ddro/views"
)

// carryOut does what a pane wants done. An intent of the pane's own type starts a job.
func (m *model) carryOut(pane int, intent views.Intent) {
	switch intent := intent.(type) {
	case nil:
	case views.Batch:
		for _, each := range intent {
			m.carryOut(pane, each)
		}
	case views.Cancel:
		m.lanes.Cancel(lane.Of(pane, intent.Intent))
	case views.After:
		m.lanes.After(lane.Of(pane, intent), intent.Delay, func() { m.tell(pane, intent.Msg) })
	case views.Say:
		m.say(intent)
	case views.Menu:
		m.showMenu(pane, intent)
	case views.Open:
		if tab := slices.IndexFunc(tabs, func(t tab) bool { return t.name == intent.Pane }); tab >= 0 {
			m.turnTo(tab)
			m.tell(tab, intent)
		}
	case views.Start:
		trainer := m.trainer
		m.inBackground(func() error { return trainer.Start(intent.IDs) }, nil)
	case views.Stop:
		trainer := m.trainer
		m.inBackground(func() error { return trainer.Stop(intent.IDs) }, func() { m.say(views.Say{Text: "Stopping; what has been trained is saved"}) })
	default:
		m.startJob(pane, intent)
	}
}

// startJob runs an intent's job in its lane. The pane is sent views.Progress, and at the end views.Done.
func (m *model) startJob(pane int, intent views.Intent) {
	ctx, work := m.lanes.Begin(lane.Of(pane, intent))
	report := func(p progress.Update) {
		work.Report(func() { m.tell(pane, views.Progress{Intent: intent, Task: p.Task, Done: p.Done, Total: p.Total}) })
	}
	jobs := m.jobs
	m.atWork.Go(func() {
		done := jobs.Do(ctx, intent, report)
		work.Finish(func() { m.tell(pane, done) })
	})
}

// inBackground does a short piece of the app's own work off the update loop. Back on the loop it shows
// the error if there is one, and otherwise calls then, which may be nil.
func (m *model) inBackground(do func() error, then func()) {
	go func() {
		err := do()
		m.post(func() {
			if err != nil {
				m.say(views.Say{Text: err.Error(), Failed: true})
			} else if then != nil {
				then()
			}
		})
	}()
}
