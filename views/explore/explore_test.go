package explore

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/views"
	"ddro/views/panetest"
	"ddro/views/ranking"
	"ddro/views/screentest"
	"ddro/views/teaching"
)

const methane = "which moon has lakes of methane"

func open(t testing.TB, prepare ...func(*panetest.Harness)) (*Pane, *panetest.Harness) {
	t.Helper()
	b := panetest.New(t)
	for _, f := range prepare {
		f(b)
	}
	p := New(b.World)
	b.Open(p, func(intent views.Intent) (any, error) {
		switch in := intent.(type) {
		case Rankings:
			return b.Rankings(in.System, in.Split), nil
		case teaching.Teach:
			return taught(b, in)
		case teaching.List:
			return []teaching.Entry{{Query: methane, Claim: "titan is the answer", InForce: true}}, nil
		}
		return diagnose(b, intent)
	})
	return p, b
}

func narrow(b *panetest.Harness) { b.World.Config.Search.Beams = 2 }

func searches(b *panetest.Harness) (found []ranking.Search) {
	for _, intent := range b.Started {
		if s, ok := intent.(ranking.Search); ok {
			found = append(found, s)
		}
	}
	return found
}

func last(b *panetest.Harness) ranking.Search { return searches(b)[len(searches(b))-1] }

func TestScreens(t *testing.T) {
	for name, act := range map[string]func(*panetest.Harness){
		"empty":   func(*panetest.Harness) {},
		"results": func(b *panetest.Harness) { b.Type(methane) },
		"why":     func(b *panetest.Harness) { narrow(b); b.Press("esc", "n") },
		"replay":  func(b *panetest.Harness) { b.Type(methane); b.Press("enter", " "); b.Wait() },
		"picker":  func(b *panetest.Harness) { b.Type("big lakes"); b.Press("enter", "w"); b.Type("lake") },
		"wide":    func(b *panetest.Harness) { b.Type("largest lake of japan"); b.Press("enter", "w") },
		"codes":   func(b *panetest.Harness) { b.Index.Codes = true; b.Type(methane) },
		"escapes": func(b *panetest.Harness) { b.Press("[", "w") },
	} {
		t.Run(name, func(t *testing.T) {
			p, b := open(t)
			act(b)
			screentest.Golden(t, p)
		})
	}
}

func TestEachKeystrokeSearches(t *testing.T) {
	_, b := open(t)
	b.Type("q1 w")
	if got := searches(b); len(got) != 4 || got[3].Query != "q1 w" || got[3].System != "ddro" {
		t.Fatalf("searched %+v", got)
	}
}

func TestTypedJudgedQueryIsMarked(t *testing.T) {
	_, b := open(t)
	b.Type("Which moon has lakes of methane?")
	b.Shows("dev 1 of 19", "✓ Titan")
}

func TestSlowSearchesWaitForEnter(t *testing.T) {
	_, b := open(t)
	b.Elapsed = 300 * time.Millisecond
	b.Type("moon")
	if n := len(searches(b)); n != 2 {
		t.Fatalf("%d searches, and only the first two should run", n)
	}
	b.Shows("enter to search")
	b.Elapsed = time.Millisecond
	b.Press("enter", "i", "s")
	if got := searches(b); len(got) != 4 || got[2].Query != "moon" || got[3].Query != "moons" {
		t.Fatalf("searched %+v", got)
	}
}

func TestSuggestionsAndHistory(t *testing.T) {
	_, b := open(t)
	b.Click("icy moon that sprays water")
	b.Press("/")
	b.Type("tiger")
	b.Press("up")
	if got := last(b); got.Query != "icy moon that sprays water" || got.ID != "dev-d01" {
		t.Fatalf("up recalled %+v", got)
	}
	b.Press("down")
	if last(b).Query != "tiger" {
		t.Fatalf("down recalled %+v", last(b))
	}
}

func TestSteppingThroughJudgedQueries(t *testing.T) {
	_, b := open(t)
	for _, step := range [][2]string{{"]", "dev-d00"}, {"]", "dev-d01"}, {"[", "dev-d00"}, {"[", "dev-d18"}} {
		b.Press(step[0])
		if last(b).ID != step[1] {
			t.Fatalf("%s went to %s, not %s", step[0], last(b).ID, step[1])
		}
	}
}

func TestBeamsAndRun(t *testing.T) {
	_, b := open(t)
	b.Press("]")
	for _, step := range []struct {
		key  string
		want config.Beams
	}{{">", 15}, {"<", 10}, {"<", 5}, {"E", config.Exact}, {"E", 0}} {
		b.Press(step.key)
		if last(b).Beams != step.want {
			t.Fatalf("%s asked for %v beams, not %v", step.key, last(b).Beams, step.want)
		}
	}
	b.Press("r")
	b.Choose("bm25")
	b.Shows("bm25 spells no docids")
}

func TestWideningKeepsWhatTheVerdictPromised(t *testing.T) {
	p, b := open(t, narrow)
	b.Press("esc", "n")
	for i := 0; p.why.explanation.Verdict != search.LostToBeam; i++ {
		b.Press("n")
		if i > 19 {
			t.Fatal("the beam lost no query")
		}
	}
	promised := p.why.explanation
	b.Shows("The beam lost it", "missed", "It had 1 training query.")
	b.Press("b")
	b.Shows(fmt.Sprintf("✓ at rank %d", promised.KeptRank), fmt.Sprintf("%d beams ·", promised.KeptAt), "Not missed")
}

func TestWhyFollowsTheCursorAndKeepsAPickedDocument(t *testing.T) {
	p, b := open(t)
	b.Type("big lakes")
	b.Press("enter", "w")
	b.Type("cheetah")
	b.Press("enter")
	b.Shows("Why missed? Cheetah")
	b.Press("i", "s")
	if got := p.why.shown; got.Search.Query != "big lakess" || got.Doc != 15 {
		t.Fatalf("the verdict is on %+v", got)
	}
	b.Press("esc", "g")
	b.Shows("Not missed: it is at rank 1.")
	b.Press("w")
	b.Lacks("Not missed")
}

func TestResultsRefreshWhenTheBestCheckpointMoves(t *testing.T) {
	p, b := open(t)
	b.Press("]", "j", "j")
	chosen, _ := p.lookup.Chosen()
	b.Tell(views.Changed{})
	if len(searches(b)) != 1 {
		t.Fatal("it searched again though nothing moved")
	}
	b.World.Runs[1].BestStep = 240
	b.Tell(views.Changed{})
	if now, _ := p.lookup.Chosen(); last(b).Step != 240 || now.Doc != chosen.Doc {
		t.Fatalf("searched %+v, and the cursor went from %s to %s", last(b), chosen.Doc, now.Doc)
	}
	b.Tell(views.Hidden{})
	b.World.Runs[1].BestStep = 360
	b.Tell(views.Changed{})
	if last(b).Step != 240 {
		t.Fatal("a hidden pane searched")
	}
	b.Tell(views.Shown{})
	if last(b).Step != 360 {
		t.Fatal("it did not catch up")
	}
}

func TestBM25StandsInUntilARunIsSaved(t *testing.T) {
	_, b := open(t, func(b *panetest.Harness) {
		b.World.Runs = b.World.Runs[:1]
		b.World.Runs[0].Saved, b.World.Runs[0].State = false, run.Running
	})
	b.Type(methane)
	b.Shows("bm25", "sft is training", "Titan")
	b.World.Runs[0].Saved = true
	b.Tell(views.Changed{})
	b.Shows("sft step 120 so far", "19 documents")
}

func TestExactSearchShowsProgressAndCancels(t *testing.T) {
	_, b := open(t)
	b.Press("]")
	b.Hold = true
	b.Press("E")
	b.Wait()
	b.Tell(views.Progress{Intent: last(b), Task: "Searching exactly", Done: 1234})
	b.Shows("1,234 prefixes expanded", "x cancels")
	b.Press("x")
	b.Release()
	b.Shows("The search was cancelled.")
	b.Press("i", "enter")
	b.Shows("exact search · 6.0 ms")
}

func TestFailureSaysWhatToDo(t *testing.T) {
	_, b := open(t)
	b.Fail = errors.New("the checkpoint is damaged")
	b.Press("]")
	b.Shows("the checkpoint is damaged", "r picks another run")
	b.Fail = nil
	b.Press("i", "enter")
	b.Shows("✓ Titan")
}

func TestRunFile(t *testing.T) {
	_, b := open(t, func(b *panetest.Harness) { b.Add("theirs", run.External) })
	b.Tell(views.Open{System: "theirs", QueryID: "dev-d00"})
	b.Shows("✓ Titan", "a file of rankings")
	b.Press("/", "z")
	b.Shows("has no ranking", "steps through the judged queries")
}

func TestTreeAndResultsShareTheirChoice(t *testing.T) {
	p, b := open(t)
	b.Type(methane)
	b.Click("europa")
	if r, _ := p.lookup.Chosen(); r.Title != "Europa" {
		t.Fatalf("chose %q", r.Title)
	}
	b.Shows("Europa is an icy moon")
	b.Press("d")
	if b.Opened != (views.Open{Pane: "Data", Doc: "d04"}) {
		t.Fatalf("opened %+v", b.Opened)
	}
}

func TestExports(t *testing.T) {
	p, b := open(t)
	b.Press("]")
	if got, want := b.Export("Ranking of ddro", "TREC run"), "dev-d00 Q0 "+p.lookup.Rows[0].Doc+" 1 "; !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 10 {
		t.Fatalf("the run is\n%s", got)
	}
	screentest.Lines(p, 60, 12)
	if svg := b.Export("Beam tree of ddro", "SVG"); !strings.Contains(svg, "#10") {
		t.Fatalf("a small screen cost the drawing its results:\n%s", svg)
	}
	b.Press("[")
	svg := b.Export("Beam tree of ddro", "SVG")
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
	}
	if strings.Contains(svg, "%!") {
		t.Fatalf("a measure was not written:\n%s", svg)
	}
	if !strings.Contains(svg, `escape \x1b[2J code`) || !strings.Contains(svg, ">bells") {
		t.Fatalf("the drawing lacks its query or its answer:\n%s", svg)
	}
}

func TestAnythingFits(t *testing.T) {
	for seed := range uint64(2) {
		_, b := open(t, func(b *panetest.Harness) { b.Add("theirs", run.External) })
		b.Monkey(t, seed, 600)
	}
}

func BenchmarkFrame(b *testing.B) {
	p, bench := open(b)
	bench.Type(methane)
	bench.Press("enter", "w")
	panetest.Frames(b, p)
}
