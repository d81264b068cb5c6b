package app

import (
	"ddro/views"
)

// askToQuit quits, unless there is training to decide about. Slurm's jobs simply go on.
func (m *model) askToQuit() views.Intent {
	quit := func(exitMessage string) { m.exitMessage, m.quitting = exitMessage, true }
	r, training := m.world.Training()
	if (!training || r.Job.ID != "") && !m.world.Working {
		quit("")
		return nil
	}
	text := "A trainer is starting."
	if training {
		text = r.Ink.Tag(r.Label) + " is being trained: " + r.Status()
	}
	return views.Menu{Title: "Quit", Text: text, Items: []views.Item{
		{Key: "q", Label: "Quit, and leave it running", Do: func() views.Intent {
			quit("Training goes on. Run ddro again to watch it or stop it.")
			return nil
		}},
		{Key: "x", Label: "Save and stop it, then quit", Do: func() views.Intent {
			var ids []string
			for _, r := range m.world.Runs {
				if r.Active() && r.Job.ID == "" {
					ids = append(ids, r.Run.ID)
				}
			}
			m.inBackground(func() error { return m.trainer.Stop(ids) }, func() { quit("The trainer is saving, and will stop. In ddro, r resumes.") })
			return nil
		}},
		{Label: "Stay", Do: func() views.Intent { return nil }},
	}}
}
