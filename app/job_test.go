package app

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/engine/config"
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

func listening(t *testing.T, j job) (*sitting, *listener) {
	s := showing(t, screentest.Trained(), 80, 24)
	l := &listener{Pane: s.panes[0]}
	s.panes[0], s.jobs[j.intent] = l, j
	return s, l
}

func TestANewerJobCancelsAndSilencesTheOlder(t *testing.T) {
	cancelled := make(chan struct{})
	s, l := listening(t, on(func(ctx context.Context, _ task, query string) (int, error) {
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
	s, l := listening(t, on(func(context.Context, task, string) (int, error) { panic("no such row") }))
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
	s, path := opened(t, dir, 160, 48), filepath.Join(dir, settingsFile)
	if err := config.Edit(path, "ddro.objective=softmax"); err != nil {
		t.Fatal(err)
	}
	s.hit("4")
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
	s := sit(t, kitchen(t), 80, 24)
	s.options.Set = []string{"threads=8", "tui.threads=1"}
	go func() { s.send(s.Init()()) }()
	s.until("the workspace is open", func() bool { return s.world.Open })
	s.settle()
	if s.Config().Threads != 1 || !slices.Equal(s.set, s.options.Set) {
		t.Errorf("the TUI has %d threads, and the trainer is given %v", s.Config().Threads, s.set)
	}
}

func TestLastWordsAreWhereTheCrashBegan(t *testing.T) {
	log := filepath.Join(t.TempDir(), "trainer.log")
	earlier := "panic: of another trainer\n"
	for text, first := range map[string]string{
		"sft: 40%\nSIGSEGV: segmentation violation\n" + strings.Repeat("goroutine 9 [idle]:\n", 99): "SIGSEGV: segmentation violation",
		"1\n2\n3\n4\n5\n6\n\nthe disk is full\n":                                                    "3",
	} {
		if err := os.WriteFile(log, []byte(earlier+text), 0o666); err != nil {
			t.Fatal(err)
		}
		if words := lastWords(log, int64(len(earlier))); len(words) != 5 || words[0] != first {
			t.Errorf("the last words are %q", words)
		}
	}
}
