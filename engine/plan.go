package engine

import (
	"context"
	"time"

	"ddro/engine/run"
)

// Pipeline returns the runs of today's settings in the order that they train: SFT, DDRO and the
// control, after the TU run that PQ's embeddings may need. Those that do not exist are made, queued.
func (w *Workspace) Pipeline() ([]*run.Run, error) {
	return whileOpen(context.Background(), w.calls, func(context.Context) ([]*run.Run, error) { return w.queue.Planner.Pipeline() })
}

// Trial returns the DDRO run of today's settings with some assignments, such as "ddro.beta=0.2". If it
// does not exist it is made, queued, and so is its reference.
func (w *Workspace) Trial(assignments ...string) (*run.Run, error) {
	return whileOpen(context.Background(), w.calls, func(context.Context) (*run.Run, error) { return w.queue.Planner.Trial(assignments...) })
}

// Control returns the run that continues SFT for as many steps as a DDRO run takes. If it does not
// exist it is made, queued. The assignments are of [control].
func (w *Workspace) Control(tuned *run.Run, assignments ...string) (*run.Run, error) {
	return w.queue.Planner.Control(tuned, assignments...)
}

// Estimate says how long a Trial with these assignments would train. It is 0 until there is a finished
// run to go by.
func (w *Workspace) Estimate(assignments ...string) (time.Duration, error) {
	return whileOpen(context.Background(), w.calls, func(context.Context) (time.Duration, error) { return w.queue.Planner.Estimate(assignments...) })
}
