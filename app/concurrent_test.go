package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ddro/app/internal/watch"
	"ddro/engine"
	"ddro/engine/config"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/views"
	"ddro/views/ranking"
	"ddro/views/systems"
)

// searchLog is a pane that keeps the ends of its searches.
type searchLog struct {
	views.Pane
	ended []views.Done
}

func (l *searchLog) Update(msg any) views.Intent {
	if done, ok := msg.(views.Done); ok {
		if _, ok := done.Intent.(ranking.Search); ok {
			l.ended = append(l.ended, done)
		}
	}
	return l.Pane.Update(msg)
}

// exploring opens a workspace in the Explore pane, with a query typed.
func exploring(t *testing.T, dir string) (*harness, *searchLog) {
	const explore = 1
	s := opened(t, dir, 120, 36)
	log := &searchLog{Pane: s.panes[explore]}
	s.panes[explore] = log
	s.turnTo(explore)
	s.enter(strings.Split("boil water", "")...)
	s.settle()
	return s, log
}

// searchUntil goes on typing, and so searching and drawing, until work in the background has ended. The work
// calls pause between its steps, which waits for one more search, so that the two overlap on any machine.
func (s *harness) searchUntil(work func(pause func()) error) {
	s.tb.Helper()
	paused, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- work(func() {
			s.changed()
			select {
			case paused <- struct{}{}:
			case <-s.ctx.Done():
			}
		})
	}()
	for {
		for _, key := range []string{"s", "backspace"} {
			s.enter(key, "enter", "i")
			s.settle()
			s.View()
		}
		select {
		case <-paused:
		case err := <-ended:
			if err != nil {
				s.tb.Fatal(err)
			}
			return
		}
	}
}

// answered checks that no search failed or came back empty, and returns the searches with their answers.
func (l *searchLog) answered(t *testing.T) map[ranking.Search]search.Answer {
	t.Helper()
	answers := map[ranking.Search]search.Answer{}
	for _, done := range l.ended {
		answer, _ := done.Value.(search.Answer)
		asked := done.Intent.(ranking.Search)
		if done.Err != nil || len(answer.Results) == 0 && asked.System != systems.BM25 {
			t.Fatalf("%+v gave %d results (%v)", asked, len(answer.Results), done.Err)
		}
		answers[asked] = answer
	}
	return answers
}

func TestConcurrentSearchWhileCheckpointsAreReplaced(t *testing.T) {
	dir := kitchen(t)
	if err := config.Edit(filepath.Join(dir, watch.SettingsFile), "train.dev_checks=12"); err != nil {
		t.Fatal(err)
	}
	s, log := exploring(t, dir)
	s.searchUntil(func(pause func()) error {
		w, err := engine.Open(dir, engine.Options{})
		if err != nil {
			return err
		}
		runs, err := w.Pipeline()
		if err == nil {
			err = w.Training().Train(t.Context(), runs[:1], func(_ *run.Run, e run.Event) {
				if e.Kind == run.Checked {
					pause()
					pause()
				}
			})
		}
		return errors.Join(err, w.Close())
	})
	steps := map[int]bool{}
	for asked := range log.answered(t) {
		if asked.System == "sft" {
			steps[asked.Step] = true
		}
	}
	if len(steps) < 2 {
		t.Errorf("only the checkpoints of steps %v were searched", steps)
	}
}

func TestConcurrentSearchWhileSettingsReload(t *testing.T) {
	dir := trained(t, kitchen(t))
	s, log := exploring(t, dir)
	s.searchUntil(func(pause func()) error {
		for beams := 1; beams <= 8; beams++ {
			if err := s.workspace.Configure(fmt.Sprint("search.beams=", beams)); err != nil {
				return err
			}
			pause()
		}
		return nil
	})
	s.shows("8 beams")
	widths := map[config.Beams]bool{}
	for _, answer := range log.answered(t) {
		widths[answer.Options.Beams] = true
	}
	if len(widths) < 4 {
		t.Errorf("only the widths %v were searched with", widths)
	}
}

// A search that meets Close either finishes with all its results or fails. It never reads a model that has been freed.
func TestConcurrentSearchWhileTheWorkspaceCloses(t *testing.T) {
	s, log := exploring(t, trained(t, kitchen(t)))
	last := log.ended[len(log.ended)-1]
	want := last.Value.(search.Answer).Results

	var started, searchers sync.WaitGroup
	for range 4 {
		started.Add(1)
		searchers.Go(func() {
			began := sync.OnceFunc(started.Done)
			for {
				done := s.jobs.Do(t.Context(), last.Intent, func(progress.Update) {})
				began()
				if done.Err != nil {
					if !errors.Is(done.Err, engine.ErrClosed) && !errors.Is(done.Err, context.Canceled) {
						t.Errorf("a search ended with %v", done.Err)
					}
					return
				}
				if got := done.Value.(search.Answer).Results; len(got) != len(want) || got[0].Score != want[0].Score {
					t.Errorf("a search gave %+v, not %+v", got, want)
					return
				}
			}
		})
	}
	started.Wait()
	if err := s.workspace.Close(); err != nil {
		t.Error(err)
	}
	searchers.Wait()
}
