package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ddro/engine/run"
	"ddro/views"
)

// How often the watcher looks while a trainer is at work, and while none is; and how often it asks Slurm.
const (
	busyPoll  = 100 * time.Millisecond
	idlePoll  = time.Second
	slurmPoll = 15 * time.Second
)

// watcher follows the runs on disk, whoever trains them. It polls, since file events miss writes over NFS.
type watcher struct {
	bench     *bench
	modified  map[string]time.Time // of the workspace's files, when they were last read
	runs      []views.Run
	followers map[string]*run.Follower
	last      views.World
	trouble   string // the last error, which is reported only once
}

// sight is the workspace at one moment, and any new trouble in reading it.
type sight struct {
	world views.World
	err   error
}

func (w *watcher) watch(ctx context.Context, report func(sight)) {
	go w.checkJobs(ctx)
	for {
		pause, afresh := idlePoll, false
		if _, training := w.last.Training(); training || w.last.Working {
			pause = busyPoll
		}
		select {
		case <-ctx.Done():
			return
		case <-w.bench.changes:
			afresh = true
		case <-time.After(pause):
		}
		if s, changed := w.look(afresh); changed {
			report(s)
		}
	}
}

// checkJobs has Slurm's word on the runs' jobs written to their folders, where look finds it. If
// Slurm does not answer, the last word stands.
func (w *watcher) checkJobs(ctx context.Context) {
	for {
		_ = w.bench.CheckJobs(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(slurmPoll):
		}
	}
}

// look reads what is new. Unless it looks afresh, an idle workspace costs two stats.
func (w *watcher) look(afresh bool) (s sight, changed bool) {
	// The trainer comes before its runs, so that one that has ended is seen with all that it logged.
	working, crash := w.bench.trainer()
	var settingsErr, listErr error
	if w.touched(settingsFile) {
		afresh, settingsErr = true, w.reread()
	}
	changed = w.touched("runs") || afresh
	if changed {
		listErr = w.list()
	}
	moved, pollErr := w.poll()
	if !changed && !moved && working == w.last.Working {
		return sight{}, false
	}
	if crash == nil && !working {
		crash = w.earlierCrash()
	}
	w.last.Runs, w.last.Working, w.last.Crash = slices.Clone(w.runs), working, crash
	s.world = w.last
	if err := errors.Join(listErr, pollErr); err != nil && err.Error() != w.trouble {
		s.err, w.trouble = err, err.Error()
	}
	s.err = errors.Join(settingsErr, s.err)
	return s, true
}

// touched reports whether a file of the workspace has changed since it was last asked about.
func (w *watcher) touched(name string) bool {
	info, err := os.Stat(filepath.Join(w.bench.Dir(), name))
	if err != nil || info.ModTime().Equal(w.modified[name]) {
		return false
	}
	w.modified[name] = info.ModTime()
	return true
}

// reread takes up the user's edits to the settings. After a faulty one, the old settings stand.
func (w *watcher) reread() error {
	before := w.bench.Config().Data
	if err := w.bench.Configure(); err != nil || w.bench.Config().Data == before {
		return err
	}
	return errors.New("the [data] of " + settingsFile + " has changed: quit and start again to read it")
}

func (w *watcher) list() error {
	w.last.Config, w.last.Caveat = w.bench.Config(), w.bench.Caveat()
	runs, err := w.bench.Runs()
	followers := make(map[string]*run.Follower, len(runs))
	w.runs = make([]views.Run, len(runs))
	for i, r := range runs {
		followers[r.ID] = w.followers[r.ID]
		if followers[r.ID] == nil {
			followers[r.ID] = r.Follow()
		}
		w.runs[i] = views.Run{History: &run.History{Run: r}, Label: w.bench.Label(r)}
	}
	w.followers = followers
	views.Dress(w.runs)
	return err
}

func (w *watcher) poll() (changed bool, err error) {
	for i := range w.runs {
		r := &w.runs[i]
		if r.State == run.Done {
			continue
		}
		history, _, pollErr := w.followers[r.Run.ID].Poll()
		best, saved := r.Run.Best()
		saved = saved || r.Run.Kind == run.External
		changed = changed || history != r.History || saved != r.Saved || best.Step != r.BestStep
		r.History, r.Saved, r.BestStep, err = history, saved, best.Step, errors.Join(err, pollErr)
	}
	return changed, err
}

// earlierCrash finds the last words of a trainer that an earlier sitting started, if they speak of a dead run.
func (w *watcher) earlierCrash() *views.Crash {
	for _, r := range w.runs {
		if r.State != run.Died {
			continue
		}
		words := lastWords(w.bench.logPath(), 0)
		if len(words) > 0 && (crashLine.MatchString(words[0]) || strings.Contains(words[len(words)-1], r.Label)) {
			return &views.Crash{LastWords: words, Log: w.bench.logPath()}
		}
	}
	return nil
}
