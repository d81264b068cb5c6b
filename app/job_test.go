package app

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/app/internal/jobs"
	"ddro/app/internal/watch"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/views"
	"ddro/views/screentest"
)

// listener is a pane that keeps the ends of its jobs.
type listener struct {
	views.Pane
	ended []views.Done
}

func (l *listener) Update(msg any) views.Intent {
	if done, ok := msg.(views.Done); ok {
		l.ended = append(l.ended, done)
	}
	return nil
}

func listening(t *testing.T, j jobs.Job) (*harness, *listener) {
	s := showing(t, screentest.Trained(), 80, 24)
	l := &listener{Pane: s.panes[0]}
	s.panes[0] = l
	s.jobs.Add(j)
	return s, l
}

func TestANewerJobCancelsAndSilencesTheOlder(t *testing.T) {
	cancelled := make(chan struct{})
	s, l := listening(t, jobs.For(func(ctx context.Context, query string, _ progress.Reporter) (int, error) {
		if query == "old" {
			<-ctx.Done()
			close(cancelled)
		}
		<-cancelled
		return len(query), nil
	}))
	s.carryOut(0, views.Batch{"old", "newer"})
	s.Update(<-s.inbox)
	s.Update(<-s.inbox)
	if !reflect.DeepEqual(l.ended, []views.Done{{Intent: "newer", Value: 5}}) {
		t.Errorf("the pane heard %+v", l.ended)
	}
}

func TestAJobThatPanicsEndsInAnError(t *testing.T) {
	s, l := listening(t, jobs.For(func(context.Context, string, progress.Reporter) (int, error) { panic("no such row") }))
	s.carryOut(0, "anything")
	s.settle()
	if !strings.Contains(l.ended[0].Err.Error(), "no such row") {
		t.Errorf("the pane heard %+v", l.ended)
	}
}

func TestFollowsRunsTrainedElsewhere(t *testing.T) {
	dir := kitchen(t)
	s := opened(t, dir, 100, 30)
	s.shows("Nothing has been trained")
	trained(t, dir)
	s.shows("all finished")
}

func TestTakesUpEditsToTheSettings(t *testing.T) {
	dir := kitchen(t)
	s, path := opened(t, dir, 160, 48), filepath.Join(dir, watch.SettingsFile)
	if err := config.Edit(path, "ddro.objective=softmax"); err != nil {
		t.Fatal(err)
	}
	s.enter("4")
	s.shows("softmax  ")
	if err := os.WriteFile(path, []byte("[ddro]\nbeat = 1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	s.shows("ddro.toml:2")
	if s.world.Config.DDRO.Objective != "softmax" {
		t.Errorf("after a faulty edit the objective is %s", s.world.Config.DDRO.Objective)
	}
}

func TestTheCapOnThreadsIsNotTheTrainers(t *testing.T) {
	s := newHarness(t, kitchen(t), 80, 24)
	s.options.Set = []string{"threads=8", "tui.threads=1"}
	go func() { s.send(s.Init()()) }()
	s.until("the workspace is open", func() bool { return s.world.Open })
	s.settle()
	if s.workspace.Config().Threads != 1 || !slices.Equal(s.trainer.Overrides(), s.options.Set) {
		t.Errorf("the TUI has %d threads, and the trainer is given %v", s.workspace.Config().Threads, s.trainer.Overrides())
	}
}

func TestDeletingARunAsksFirstAndNamesItsDependents(t *testing.T) {
	dir := trained(t, kitchen(t))
	s := opened(t, dir, 80, 24)
	folders := func() []string {
		names, _ := filepath.Glob(filepath.Join(dir, "runs", "*", "run.toml"))
		return names
	}
	for _, refusal := range []string{"enter", "esc", "n"} {
		s.enter("D")
		s.shows("Delete ddro?")
		s.shows("deleted too: control.")
		s.enter(refusal)
		s.settle()
	}
	if len(folders()) != 3 {
		t.Fatalf("without a yes, only %v are left", folders())
	}
	s.enter("D")
	s.shows("Delete these 2 runs")
	s.enter("y")
	s.shows("Deleted ddro, control")
	s.until("one run is listed", func() bool { return len(s.world.Runs) == 1 })
	if left := folders(); len(left) != 1 || s.world.Runs[0].Label != "sft" {
		t.Errorf("%v are left", left)
	}
	// Every pane goes on without them.
	for tab := range tabs {
		s.turnTo(tab)
		s.settle()
		if text := s.text(); strings.Contains(text, "✗") {
			t.Errorf("%s shows\n%s", tabs[tab].name, text)
		}
	}
}

func TestCompareSlicesByTheUsersLabels(t *testing.T) {
	dir := trained(t, kitchen(t))
	s := opened(t, dir, 160, 48)
	s.enter("3")
	s.shows("unseen")
	if err := config.Edit(filepath.Join(dir, watch.SettingsFile), "tui.slices=labels.tsv"); err != nil {
		t.Fatal(err)
	}
	s.shows("tui.slices: ")
	query := s.workspace.Corpus().Split(corpus.Dev)[1]
	if err := os.WriteFile(filepath.Join(dir, "labels.tsv"), []byte(query.ID+"\tall\nnobody\tall\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	s.enter("R")
	s.shows("no judged query has their id: 1")
	s.clickOn("#all")
	s.shows("Queries: #all")
	s.shows(" 1 of 1 ")
	s.shows(query.Text)
}
