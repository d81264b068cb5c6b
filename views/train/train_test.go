package train

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/screentest"
)

func opened(world *views.World) *Pane {
	p := New(world)
	p.Update(views.Opened{})
	return p
}

func training() *views.World {
	sft := screentest.Made("sft", run.SFT, 250, 400, 0.1, 0.7)
	sft.Stage, sft.Plan = "pseudo-queries", []run.Stage{{Name: "indexing", Steps: 100}, {Name: "pseudo-queries", Steps: 200}, {Name: "queries", Steps: 100}}
	world := screentest.World(sft, screentest.Made("ddro", run.DDRO, 0, 100, 0, 0), screentest.Made("control", run.Control, 0, 100, 0, 0))
	world.Caveat = "SFT is stopped early here, so that there is something left to learn."
	return world
}

func died() *views.World {
	world := training()
	world.Runs[0].State = run.Died
	world.Crash = &views.Crash{How: "signal: killed", Excerpt: []string{"out of memory \x1b[2J 內存不足"}, Log: "w/cache/trainer.log"}
	return world
}

func shows(t *testing.T, p *Pane, wanted ...string) {
	t.Helper()
	screen := screentest.Text(p, 160, 48)
	for _, text := range wanted {
		if !strings.Contains(screen, text) {
			t.Errorf("no %q in\n%s", text, screen)
		}
	}
}

func asks(t *testing.T, p *Pane, key string, wanted ...views.Intent) {
	t.Helper()
	if got := screentest.Press(p, key); !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s asks for %#v, not %#v", key, got, wanted)
	}
}

func TestScreens(t *testing.T) {
	for name, world := range map[string]*views.World{"empty": screentest.World(), "training": training(), "trained": screentest.Trained(), "died": died()} {
		t.Run(name, func(t *testing.T) { screentest.Golden(t, opened(world)) })
	}
}

func TestStartStopAndResume(t *testing.T) {
	asks(t, opened(screentest.World()), "r", views.Start{})
	asks(t, opened(died()), "r", views.Start{})
	asks(t, opened(screentest.Trained()), "r")
	asks(t, opened(training()), "r")
	asks(t, opened(training()), "x", views.Stop{IDs: []string{"sft-id"}})

	stopped := screentest.Trial(0.2, 40, 0.73)
	stopped.State = run.Halted
	p := opened(screentest.Trained(stopped))
	screentest.Press(p, "G")
	shows(t, p, "go on from step 40")
	asks(t, p, "r", views.Start{IDs: []string{"beta-0.2-id"}})
}

func TestFollowsTheTrainerUntilTheUserChooses(t *testing.T) {
	world := screentest.Trained(screentest.Trial(0.2, 40, 0.73))
	p := opened(world)
	asks(t, p, "enter", views.Open{Pane: "Explore", System: "beta-0.2"})
	screentest.Press(p, "g")
	p.Update(views.Changed{})
	asks(t, p, "enter", views.Open{Pane: "Explore", System: "sft"})
}

func TestWarnings(t *testing.T) {
	world := screentest.Trained()
	world.Runs[1].Series[run.Loss][29].Value = math.NaN()
	world.Runs[1].Notes = []run.Note{{Step: 50, Text: "The relevant docid is losing probability"}}
	p := opened(world)
	shows(t, p, "Loss is NaN or infinite at step 30", "! The relevant docid is losing probability")
	screentest.Fits(t, p)
}

func TestSaysWhenTheBestIsStepZero(t *testing.T) {
	world := screentest.Trained()
	world.Runs[1].History = screentest.Made("ddro", run.DDRO, 100, 100, 0.7, 0.65).History
	shows(t, opened(world), "The best on dev is step 0")
}

func TestStepZeroOfSFTIsTheStartFromTheContent(t *testing.T) {
	for want, c := range map[string]struct {
		end  float64
		kept int
	}{
		"step 0, the start from the content": {0.65, 0},
		"which only ties with the start":     {0.7, 100},
		"+.030 on the start":                 {0.73, 100},
	} {
		sft := screentest.Made("sft", run.SFT, 100, 100, 0.7, c.end, "model.start=content")
		screentest.Keep(sft, c.kept)
		if got := opened(screentest.World(sft)).outcome(sft); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSlurmJobs(t *testing.T) {
	world := training()
	world.Runs[0].Job = run.Job{ID: "12", State: "RUNNING", Node: "node7"}
	world.Runs[1].Job = run.Job{ID: "13_1", State: "PENDING", Reason: "Dependency"}
	p := opened(world)
	shows(t, p, "job 12 running on node7", "job 13_1 waits")
	screentest.Press(p, "j")
	shows(t, p, "job 13_1 pending (Dependency)")
	asks(t, p, "x", views.Stop{IDs: []string{"ddro-id"}})
}

func TestCursorReadsEveryChart(t *testing.T) {
	p := opened(screentest.Trained())
	screentest.Press(p, "S", "h", "H", "H", "H", "H", "H")
	// Half way, Made's margin is 0.7/2, and its drift 0.05/β/2.
	shows(t, p, "◆ 0.350", "0.0625")
}

func TestExportsEveryPoint(t *testing.T) {
	p := opened(screentest.Trained())
	p.SetFocus("Margin")
	var csv strings.Builder
	if err := p.Exportables()[1].Write(&csv); err != nil {
		t.Fatal(err)
	}
	if got := csv.String(); strings.Count(got, "\n") != 101 || !strings.Contains(got, "ddro,margin,100,0.7") {
		t.Errorf("the CSV is\n%s", got)
	}
}

func TestFeedbackIsTaughtAgainOnceTheUpdatesAreDone(t *testing.T) {
	world := screentest.Trained()
	p, last := opened(world), &world.Runs[len(world.Runs)-1]
	p.Update(views.Done{Intent: Update{}, Value: []string{world.Runs[0].Run.ID, last.Run.ID}})
	for i, state := range []run.State{run.Running, run.Done, run.Done} {
		last.State = state
		batch, _ := p.Update(views.Changed{}).(views.Batch)
		if asked := slices.Contains(batch, views.Intent(TeachAgain{})); asked != (i == 1) {
			t.Errorf("at change %d, it asks for %v", i, batch)
		}
	}
}
