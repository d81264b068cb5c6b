package app

import (
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/exp/golden"
	"pgregory.net/rapid"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/screentest"
	"ddro/views/theme"
)

func TestScreens(t *testing.T) {
	sweeping := func(t *testing.T, w, h int, keys ...string) *harness {
		s := showing(t, screentest.Trained(screentest.Trial(0.2, 40, 0.73)), w, h)
		s.enter(keys...)
		return s
	}
	for _, size := range [][2]int{{80, 24}, {160, 48}} {
		w, h := size[0], size[1]
		for name, s := range map[string]*harness{"opening": newHarness(t, "", w, h), "help": sweeping(t, w, h, "?"), "quit": sweeping(t, w, h, "q")} {
			t.Run(fmt.Sprintf("%s-%dx%d", name, w, h), func(t *testing.T) { golden.RequireEqual(t, []byte(s.text()+"\n")) })
		}
	}
}

// Whatever is pressed or clicked, in any pane, a frame is exactly the terminal's size.
func TestEveryFrameFillsTheTerminalExactly(t *testing.T) {
	s := opened(t, trained(t, kitchen(t)), 80, 24)
	keys := []string{"內", "\x1b", "a", "enter", "backspace"}
	for _, p := range s.panes {
		for _, b := range slices.Concat(p.Keys(), s.keys()) {
			keys = append(keys, b.Keys...)
		}
	}
	// These would start a trainer, write or delete files, or stop the process.
	keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(strings.Fields("r R p c w W D U ctrl+s ctrl+z"), key) })
	slices.Sort(keys)
	keys = slices.Compact(keys)
	rapid.Check(t, func(r *rapid.T) {
		w, h := rapid.IntRange(1, 260).Draw(r, "w"), rapid.IntRange(1, 70).Draw(r, "h")
		s.Update(tea.WindowSizeMsg{Width: w, Height: h})
		s.turnTo(rapid.IntRange(0, len(tabs)-1).Draw(r, "tab"))
		for range 6 {
			s.enter(rapid.SampledFrom(keys).Draw(r, "key"))
			if h > 2 && rapid.Bool().Draw(r, "mouse") {
				button := rapid.SampledFrom([]tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelUp, tea.MouseButtonWheelDown}).Draw(r, "button")
				s.Update(tea.MouseMsg{X: rapid.IntRange(0, w-1).Draw(r, "x"), Y: rapid.IntRange(0, h-2).Draw(r, "y"), Button: button})
			}
			s.settle()
			screentest.Exact(t, strings.Split(s.View(), "\n"), w, h)
		}
	})
}

func TestADialogCutsWideCharactersCleanly(t *testing.T) {
	world := screentest.Trained()
	world.Caveat = strings.Repeat("內存", 200)
	for w := 80; w < 84; w++ {
		s := showing(t, world, w, 24)
		s.enter("y")
		screentest.Exact(t, strings.Split(s.View(), "\n"), w, 24)
	}
}

func TestNoColourIsNoColour(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[[34]8;`)
	s := showing(t, screentest.Trained(), 160, 48)
	coloured := colour.MatchString(s.View())
	theme.Use(theme.Mode{NoColour: true})
	defer theme.Use(theme.Mode{})
	if !coloured || colour.MatchString(s.View()) {
		t.Errorf("with colour: %t; without:\n%q", coloured, s.View())
	}
}

func TestMouseFocusAndZoom(t *testing.T) {
	s := showing(t, screentest.Trained(), 160, 48)
	s.clickOn("Margin")
	s.enter("+")
	if text := s.text(); !strings.Contains(text, "Margin") || strings.Contains(text, "Loss") {
		t.Errorf("zoomed, it shows\n%s", text)
	}
	s.clickOn("unzoom")
	s.clickOn("● sft")
	s.shows("supervised")
}

func TestCopyIsOSC52(t *testing.T) {
	s := showing(t, screentest.Trained(), 80, 24)
	s.enter("y")
	s.clickOn("CSV")
	s.shows("Copied")
	encoded := regexp.MustCompile("^\x1b]52;c;(.*)\a$").FindStringSubmatch(s.copied.String())
	if text, _ := base64.StdEncoding.DecodeString(encoded[1]); !strings.Contains(string(text), "\nsft,done,400,20,") {
		t.Errorf("the clipboard has %q", text)
	}
}

func TestExportNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("runs.md", []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	s := showing(t, screentest.Trained(), 80, 24)
	s.enter("ctrl+s", "enter")
	s.shows("Exported to ./runs-2.md")
	mine, _ := os.ReadFile("runs.md")
	if exported, _ := os.ReadFile("runs-2.md"); string(mine) != "mine" || !strings.Contains(string(exported), "| control") {
		t.Errorf("the files hold %q and %q", mine, exported)
	}
}

func TestQuittingAsksOnlyDuringTrainingHere(t *testing.T) {
	local, job := screentest.Trial(0.2, 40, 0.73), screentest.Trial(0.2, 40, 0.73)
	job.Job = run.Job{ID: "12", State: "RUNNING"}
	for _, c := range []struct {
		world *views.World
		keys  []string
		quits bool
	}{
		{screentest.Trained(), []string{"q"}, true},
		{screentest.Trained(job), []string{"q"}, true},
		{screentest.Trained(local), []string{"q"}, false},
		{screentest.Trained(local), []string{"q", "esc"}, false},
		{screentest.Trained(local), []string{"q", "q"}, true},
		{screentest.Trained(local), []string{"ctrl+c", "ctrl+c"}, true},
	} {
		s := showing(t, c.world, 80, 24)
		s.enter(c.keys...)
		if s.quitting != c.quits {
			t.Errorf("after %v, quitting is %t", c.keys, s.quitting)
		}
	}
}

func TestAMenuFiltersByEveryWord(t *testing.T) {
	s, chosen := showing(t, screentest.Trained(), 80, 24), ""
	asked := views.Menu{Title: "Moons", Filter: true}
	for _, label := range []string{"Io of Jupiter", "Titan of Saturn", "Rhea of Saturn"} {
		asked.Items = append(asked.Items, views.Item{Label: label, Do: func() views.Intent { chosen = label; return nil }})
	}
	s.carryOut(0, asked)
	s.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("saturn rh")})
	s.enter("enter")
	if chosen != "Rhea of Saturn" {
		t.Errorf("it chose %q", chosen)
	}
}
