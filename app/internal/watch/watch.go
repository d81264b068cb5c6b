// Package watch follows a workspace's runs and settings on disk, and turns them into a views.World.
package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/views"
)

// How often the watcher looks while a trainer is at work, and while none is; and how often it asks Slurm.
const (
	busyPoll  = 100 * time.Millisecond
	idlePoll  = time.Second
	slurmPoll = 15 * time.Second
)

// SettingsFile is the name of a workspace's settings.
const SettingsFile = "ddro.toml"

// Workspace is the part of a workspace that lists runs and reloads settings.
type Workspace interface {
	Dir() string
	Hardware() string
	Caveat() string
	Config() config.Config
	Configure(assignments ...string) error
	Runs() ([]*run.Run, error)
	Label(*run.Run) string
}

// Trainer reports on the process that trains.
type Trainer interface {
	State() (working bool, crash *views.Crash)
	EarlierCrash([]views.Run) *views.Crash
}

// Watcher follows the runs, whoever trains them. It polls, since file events miss writes over NFS.
type Watcher struct {
	workspace Workspace
	askSlurm  func(context.Context) error
	outdated  func(system string) string
	trainer   Trainer
	modified  map[string]time.Time // of the workspace's files, when they were last read
	runs      []views.Run
	followers map[string]*run.Follower
	last      views.World
	lastError string // kept so that an error which persists is reported only once
}

// Snapshot is the workspace at one moment, and any new error in reading it.
type Snapshot struct {
	World views.World
	Err   error
}

// New reads the workspace for the first time. askSlurm writes the state of each run's job to its folder,
// and outdated says how the documents have changed since a run was trained.
func New(workspace Workspace, baselines []string, askSlurm func(context.Context) error, outdated func(system string) string, trainer Trainer) (*Watcher, Snapshot) {
	w := &Watcher{workspace: workspace, askSlurm: askSlurm, outdated: outdated, trainer: trainer, modified: map[string]time.Time{}}
	w.last = views.World{Open: true, Hardware: workspace.Hardware(), Baselines: baselines}
	first, _ := w.look(true)
	return w, first
}

// Watch reports each change until ctx ends. A value on wake has it read everything again at once.
func (w *Watcher) Watch(ctx context.Context, wake <-chan struct{}, report func(Snapshot)) {
	go w.checkJobs(ctx)
	for {
		pause, afresh := idlePoll, false
		if _, training := w.last.Training(); training || w.last.Working {
			pause = busyPoll
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
			afresh = true
		case <-time.After(pause):
		}
		if s, changed := w.look(afresh); changed {
			report(s)
		}
	}
}

// checkJobs asks Slurm for the state of the runs' jobs. The workspace writes each to its run's folder,
// where look finds it. If Slurm does not answer, the last known state is kept.
func (w *Watcher) checkJobs(ctx context.Context) {
	for {
		_ = w.askSlurm(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(slurmPoll):
		}
	}
}

// look reads what is new. Unless it looks afresh, an idle workspace costs two stats.
func (w *Watcher) look(afresh bool) (s Snapshot, changed bool) {
	// Ask the trainer before reading the logs: if it has ended, all that it wrote is then read too.
	working, crash := w.trainer.State()
	var settingsErr, listErr error
	if w.touched(SettingsFile) {
		afresh, settingsErr = true, w.reread()
	}
	changed = w.touched("runs") || afresh
	if changed {
		listErr = w.list()
	}
	moved, pollErr := w.poll()
	if !changed && !moved && working == w.last.Working {
		return Snapshot{}, false
	}
	if crash == nil && !working {
		crash = w.trainer.EarlierCrash(w.runs)
	}
	w.last.Runs, w.last.Working, w.last.Crash = slices.Clone(w.runs), working, crash
	s.World = w.last
	if err := errors.Join(listErr, pollErr); err != nil && err.Error() != w.lastError {
		s.Err, w.lastError = err, err.Error()
	}
	s.Err = errors.Join(settingsErr, s.Err)
	return s, true
}

// touched reports whether a file of the workspace has changed since it was last asked about.
func (w *Watcher) touched(name string) bool {
	info, err := os.Stat(filepath.Join(w.workspace.Dir(), name))
	if err != nil || info.ModTime().Equal(w.modified[name]) {
		return false
	}
	w.modified[name] = info.ModTime()
	return true
}

// reread loads the user's edits to the settings. If they are invalid, the old settings stay in force.
func (w *Watcher) reread() error {
	before := w.workspace.Config().Data
	if err := w.workspace.Configure(); err != nil || w.workspace.Config().Data == before {
		return err
	}
	return errors.New("the [data] of " + SettingsFile + " has changed: quit and start again to read it")
}

func (w *Watcher) list() error {
	w.last.Config, w.last.Caveat = w.workspace.Config(), w.workspace.Caveat()
	runs, err := w.workspace.Runs()
	followers := make(map[string]*run.Follower, len(runs))
	w.runs = make([]views.Run, len(runs))
	for i, r := range runs {
		followers[r.ID] = w.followers[r.ID]
		if followers[r.ID] == nil {
			followers[r.ID] = r.Follow()
		}
		w.runs[i] = views.Run{History: &run.History{Run: r}, Label: w.workspace.Label(r), Outdated: w.outdated(r.ID)}
	}
	w.followers = followers
	views.AssignInks(w.runs)
	return err
}

func (w *Watcher) poll() (changed bool, err error) {
	for i := range w.runs {
		r := &w.runs[i]
		if r.State == run.Done {
			continue
		}
		history, _, pollErr := w.followers[r.Run.ID].Poll()
		best, saved := r.Run.Best()
		saved = saved || !r.Run.Kind.HasModel()
		last, _ := r.Run.Latest()
		changed = changed || last.Step != r.LastStep
		r.LastStep = last.Step
		changed = changed || history != r.History || saved != r.Saved || best.Step != r.BestStep
		r.History, r.Saved, r.BestStep, err = history, saved, best.Step, errors.Join(err, pollErr)
	}
	return changed, err
}
