package tune

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
	"ddro/views"
	"ddro/views/screentest"
)

// opened shows the pane, and answers it as the app would: a trial takes 8 s, and every run ranks
// 30 of 40 queries' documents first, where SFT ranks 20.
func opened(world *views.World) *Pane {
	p := New(world)
	p.Update(views.Opened{})
	for _, intent := range screentest.Flatten(p.Update(views.Shown{})) {
		switch intent := intent.(type) {
		case Estimate:
			p.Update(views.Done{Intent: intent, Value: time.Duration(len(intent.Trials)) * 8 * time.Second})
		case Score:
			var report eval.Report
			for _, id := range intent.IDs {
				system := eval.System{PerQuery: map[string]map[string]float64{}}
				for q := range 40 {
					system.PerQuery[fmt.Sprint(q)] = map[string]float64{sweep.Metric: 0.5}
					if q < 20 || q < 30 && !strings.HasPrefix(id, "sft") {
						system.PerQuery[fmt.Sprint(q)][sweep.Metric] = 1
					}
				}
				report.Systems = append(report.Systems, system)
			}
			p.Update(views.Done{Intent: intent, Value: report})
		}
	}
	return p
}

func sweeping() *views.World {
	return screentest.Trained(screentest.Trial(0.1, 100, 0.68), screentest.Trial(0.2, 100, 0.732), screentest.Trial(0.8, 40, 0.715), screentest.Trial(1.6, 0, 0))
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

func asks(t *testing.T, p *Pane, key string, wanted views.Intent) {
	t.Helper()
	if got := screentest.Press(p, key); len(got) == 0 || !reflect.DeepEqual(got[0], wanted) {
		t.Errorf("%s asks for %#v, not %#v", key, got, wanted)
	}
}

func enter(p *Pane, key, text string) []views.Intent {
	p.SetFocus(formBox)
	p.form.cursor.Index = slices.IndexFunc(fields, func(f field) bool { return f.key == key })
	screentest.Press(p, "enter")
	screentest.Type(p, text)
	return screentest.Press(p, "enter")
}

func TestScreens(t *testing.T) {
	for name, world := range map[string]*views.World{"empty": screentest.World(), "trained": screentest.Trained(), "sweep": sweeping()} {
		t.Run(name, func(t *testing.T) { screentest.Golden(t, opened(world)) })
	}
}

func TestEveryFieldAndSuggestionIsAValidSetting(t *testing.T) {
	for _, f := range fields {
		if !slices.Contains(config.Keys(), f.key) {
			t.Fatalf("there is no setting %s", f.key)
		}
		for _, value := range f.values(strings.Join(f.usual, " ")) {
			if _, err := screentest.Settings().With(f.key + "=" + value); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestAGridIsEveryCombination(t *testing.T) {
	for _, typed := range []string{"0.1 0.4", ".1, .40", "[0.1;0.4; 1e-1]"} {
		p := opened(screentest.Trained())
		enter(p, betaKey, typed)
		enter(p, "ddro.objective", "Pairwise softmax")
		asks(t, p, "r", Queue{[][]string{
			{"ddro.beta=0.1"}, {"ddro.beta=0.4"}, {"ddro.beta=0.1", "ddro.objective=softmax"}, {"ddro.beta=0.4", "ddro.objective=softmax"},
		}})
	}
}

func TestTheEstimateLeavesOutFinishedTrials(t *testing.T) {
	shows(t, opened(screentest.Trained()), "r runs 3 trials ≈ 24 s")
}

func TestAWrongValueIsRefusedAndKeptForMending(t *testing.T) {
	for _, typed := range []string{"0", "-1", "high", "0,4", "NaN"} {
		p := opened(screentest.Trained())
		if said, _ := enter(p, betaKey, typed)[0].(views.Say); !said.Failed || !strings.Contains(said.Text, betaKey) || p.Typing().Value() != typed {
			t.Errorf("for %q it says %+v", typed, said)
		}
	}
}

func TestTooManyTrialsAreRefused(t *testing.T) {
	p := opened(screentest.Trained())
	for _, key := range []string{betaKey, sweep.SeedKey, "ddro.steps"} {
		enter(p, key, "1 2 3 4 5 6")
	}
	if said, _ := screentest.Press(p, "r")[0].(views.Say); !said.Failed {
		t.Errorf("216 trials give %+v", said)
	}
}

func TestStepping(t *testing.T) {
	for _, c := range []struct{ from, before, after string }{{"0.4", "0.2", "0.6"}, {"0.3", "0.2", "0.4"}, {grids[0], "20", grids[1]}, {"0.01", grids[1], "0.02"}} {
		if before, after := fields[0].step(c.from, false), fields[0].step(c.from, true); before != c.before || after != c.after {
			t.Errorf("%s lies between %s and %s", c.from, before, after)
		}
	}
}

func TestOnlyAFinishedGainWins(t *testing.T) {
	asks(t, opened(sweeping()), "w", Adopt{[]string{"ddro.beta=0.2"}})
	asks(t, opened(screentest.Trained(screentest.Trial(0.8, 90, 0.9))), "w", Adopt{[]string{"ddro.beta=0.4"}})

	p := opened(screentest.World(screentest.Trained().Runs[0], screentest.Trial(0.1, 100, 0.68)))
	shows(t, p, "The best of β 0.1 is step 0", "it ended at .680", "lower rate")
	if _, ok := screentest.Press(p, "w")[0].(views.Say); !ok {
		t.Error("a trial that never beat SFT was written")
	}
}

func TestATieWithSFTIsNotCalledStepZero(t *testing.T) {
	tied := screentest.Trial(0.1, 100, 0.7)
	screentest.Keep(tied, 100)
	shows(t, opened(screentest.World(screentest.Trained().Runs[0], tied)), "β 0.1 only ties with SFT's .700, and the tie went to step 100", "higher rate")
}

func TestANoteThatTheScoresBringIsSaidOnce(t *testing.T) {
	world := screentest.Trained()
	control := world.Runs[2]
	control.Run.Settings.DDRO.Teacher = "terms"
	p, note := opened(world), run.ControlNote(control.Run)
	for _, p.scoreNotes = range [][]string{nil, {note}} {
		if got := p.caveats(); len(got) != 1 || got[0] != note {
			t.Errorf("beside %q, the notes are %q", p.scoreNotes, got)
		}
	}
}

func TestPromotingAndWritingDropTheBudget(t *testing.T) {
	p := opened(screentest.Trained(screentest.Trial(0.2, 100, 0.74, "ddro.steps=100", "ddro.dev_queries=50", "ddro.objective=softmax")))
	shows(t, p, "softmax, 100 steps, 50 of dev")
	if slices.Contains(p.scored, "beta-0.2-id") {
		t.Error("a trial on a sample of dev was scored on all of it")
	}
	asks(t, p, "w", Adopt{[]string{"ddro.beta=0.2", "ddro.objective=softmax"}})
	asks(t, p, "p", Queue{[][]string{{"ddro.beta=0.2", "ddro.objective=softmax", "seed=0"}}})
}

func TestCancelling(t *testing.T) {
	asks(t, opened(sweeping()), "x", views.Stop{IDs: []string{"beta-0.8-id"}})
	asks(t, opened(sweeping()), "X", views.Stop{IDs: []string{"beta-0.8-id", "beta-1.6-id"}})
}

func TestSeedsAreOneRowWithMeanAndSpread(t *testing.T) {
	// Made's curves peak at 1.12 of their rise: at .7224 and .7448 here.
	again := screentest.Trial(0.2, 100, 0.74, "seed=1")
	again.Run.ID, again.Run.Parent = "beta-0.2-seed-1-id", "sft-seed-1-id"
	p := opened(screentest.Trained(screentest.Trial(0.2, 100, 0.72), screentest.Made("sft-seed-1", run.SFT, 400, 400, 0.1, 0.7, "seed=1"), again))
	shows(t, p, ".734 ±.016×2 ★", "10/30/0")
	screentest.Fits(t, p)
	// Ten of forty queries gain a half.
	if a, _ := p.selected(); math.Abs(p.tests[a.id].Delta-0.125) > 1e-12 {
		t.Errorf("the paired test is %+v", p.tests[a.id])
	}
}

func TestTrialsOfAnotherSFTAreLeftOut(t *testing.T) {
	other := screentest.Trial(0.05, 100, 0.9, "sft.batch=8")
	other.Run.Parent = "old-id"
	p := opened(screentest.Trained(screentest.Made("old", run.SFT, 400, 400, 0.1, 0.8, "sft.batch=8"), other))
	if len(p.arms) != 3 {
		t.Errorf("the table is\n%s", screentest.Text(p, 160, 48))
	}
}

func TestSaysWhenTheControlIsAhead(t *testing.T) {
	p := opened(screentest.Trained(screentest.Trial(0.8, 100, 0.71)))
	p.SetFocus(trialsBox)
	screentest.Press(p, "G")
	shows(t, p, "is not above the control's .718")
	asks(t, p, "enter", views.Open{Pane: "Compare", System: "beta-0.8", Against: "sft"})
}

// twoSeeds has β 0.2 with seeds 0 and 1, of which the second only gets worse, and a control with seed 0 alone.
func twoSeeds() *Pane {
	again := screentest.Trial(0.2, 100, 0.65, "seed=1")
	again.Run.ID, again.Run.Parent = "beta-0.2-seed-1-id", "sft-seed-1-id"
	return opened(screentest.Trained(screentest.Trial(0.2, 100, 0.8), screentest.Made("sft-seed-1", run.SFT, 400, 400, 0.1, 0.7, "seed=1"), again))
}

func TestAMeanOverSeedsShowsTheSeedThatDidNotImprove(t *testing.T) {
	p := twoSeeds()
	shows(t, p, "! 0–70", "with 1 of 2 seeds (seed 1)")
	if notes := strings.Join(p.trialsTable().Notes, " "); !strings.Contains(notes, "(seed 1)") {
		t.Errorf("the exported table's notes are %q", notes)
	}
}

func TestAControlOfOtherSeedsIsNotCompared(t *testing.T) {
	p := twoSeeds()
	shows(t, p, ".718 1 seed", "Press c to train a control")
	if levels := p.levels(p.family()); len(levels) != 1 {
		t.Errorf("the chart's levels are %+v", levels)
	}
}

func TestAWinnerAtTheEdgeIsFlagged(t *testing.T) {
	shows(t, opened(screentest.Trained(screentest.Trial(0.2, 100, 0.74))), "ddro.beta = 0.2 is at the edge of the grid, the lowest tried")
	if screen := screentest.Text(opened(sweeping()), 160, 48); strings.Contains(screen, "edge") || strings.Contains(screen, "beat") {
		t.Errorf("β 0.2 lies between 0.1 and 0.4, and the screen is\n%s", screen)
	}
}

func TestATaughtTrialsControlIsSaidToHaveNoTeacher(t *testing.T) {
	world := screentest.Trained()
	for _, r := range world.Runs {
		r.Run.Settings.DDRO.Teacher = "bm25"
	}
	world.Config.DDRO.Teacher = "bm25"
	p := opened(world)
	shows(t, p, "control (no teacher)")
	if notes := strings.Join(p.trialsTable().Notes, " "); !strings.Contains(notes, "The control has no teacher") {
		t.Errorf("the exported table's notes are %q", notes)
	}
}

func TestAnUpdateIsNoTrial(t *testing.T) {
	world := screentest.Trained()
	for _, r := range world.Runs {
		r.Run.Updates = "earlier"
	}
	if screen := screentest.Text(opened(world), 160, 48); !strings.Contains(screen, "cannot start from an updated run") {
		t.Errorf("the updates are shown as trials:\n%s", screen)
	}
}
