package app

import (
	"bytes"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/views"
)

// quick are the settings that train the kitchen collection's twelve documents in a moment.
var quick = []string{
	"threads=1", "model.width=32", "model.feed_forward=32", "pseudo.per_document=4", "sft.batch=32", "sft.learning_rate=3e-3",
	"ddro.beta=0.4", "ddro.batch=16", "ddro.pair_filter=0", "ddro.steps=8", "train.dev_checks=2",
}

func kitchen(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	if _, err := engine.Init(dir, engine.InitOptions{Data: "cli/testdata/kitchen", Set: quick}); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// trained trains a workspace's pipeline, in this process.
func trained(tb testing.TB, dir string) string {
	tb.Helper()
	w, err := engine.Open(dir, engine.Options{})
	var runs []*run.Run
	if err == nil {
		runs, err = w.Pipeline()
	}
	if err == nil {
		err = w.Training().Train(tb.Context(), runs, nil)
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// harness is the model without a terminal: the test is its update loop.
type harness struct {
	*model
	tb     testing.TB
	inbox  chan tea.Msg
	copied bytes.Buffer
}

func newHarness(tb testing.TB, dir string, w, h int) *harness {
	ctx := tb.Context()
	s := &harness{model: newModel(ctx, Options{Dir: dir}), tb: tb, inbox: make(chan tea.Msg)}
	s.clipboard, s.send = &s.copied, func(msg tea.Msg) {
		select {
		case s.inbox <- msg:
		case <-ctx.Done():
		}
	}
	s.Update(tea.WindowSizeMsg{Width: w, Height: h})
	return s
}

// opened is a harness whose workspace is open.
func opened(tb testing.TB, dir string, w, h int) *harness {
	s := newHarness(tb, dir, w, h)
	go func() { s.send(s.Init()()) }()
	s.until("the workspace is open", func() bool { return s.world.Open })
	s.settle()
	return s
}

// showing is a harness that shows made-up runs in the Train pane, and has no workspace.
func showing(tb testing.TB, world *views.World, w, h int) *harness {
	s := newHarness(tb, "", w, h)
	s.world = *world
	s.tell(0, views.Opened{})
	return s
}

func (s *harness) text() string { return ansi.Strip(s.View()) }

func (s *harness) until(what string, so func() bool) {
	s.tb.Helper()
	for timeout := time.After(time.Minute); !so(); {
		select {
		case msg := <-s.inbox:
			s.Update(msg)
		case <-timeout:
			s.tb.Fatalf("waited in vain until %s (failure: %v):\n%s", what, s.failure, s.text())
		}
	}
}

func (s *harness) shows(text string) {
	s.tb.Helper()
	s.until("the screen shows "+text, func() bool { return strings.Contains(s.text(), text) })
}

// settle waits for all jobs, but for no timer.
func (s *harness) settle() {
	s.tb.Helper()
	s.until("no job runs", func() bool { return !s.lanes.Busy() })
}

// enter presses keys. A key of one character types itself.
func (s *harness) enter(keys ...string) {
	for _, key := range keys {
		if len([]rune(key)) == 1 {
			s.press(key, key)
		} else {
			s.press(key, "")
		}
	}
}

// clickOn clicks the first cell of some text on the screen.
func (s *harness) clickOn(text string) {
	s.tb.Helper()
	for y, line := range strings.Split(s.text(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			s.Update(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseButtonLeft})
			return
		}
	}
	s.tb.Fatalf("there is no %q to click in\n%s", text, s.text())
}
