package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/views"
	"ddro/views/panetest"
	"ddro/views/ranking"
	"ddro/views/screentest"
	"ddro/views/systems"
)

// open shows the pane with beams so narrow that they miss.
func open(t testing.TB, prepare ...func(*panetest.Harness)) (*Pane, *panetest.Harness) {
	t.Helper()
	b := panetest.New(t)
	b.World.Config.Search.Beams = 5
	for _, f := range prepare {
		f(b)
	}
	p := New(b.World)
	b.Open(p, func(intent views.Intent) (any, error) {
		switch in := intent.(type) {
		case Evaluate:
			return evaluate(b, in)
		case Diagnose:
			return diagnose(b, in)
		}
		in, err := intent.(ScoreTokens), error(nil)
		tokenScores := TokenScores{in.Doc, map[string][]search.Token{}}
		for _, c := range in.Systems {
			tokenScores.Tokens[c.System], err = search.Tokens(context.Background(), b.Index, b.Model(c.System, in.Query), in.Doc)
		}
		return tokenScores, err
	})
	return p, b
}

func evaluate(b *panetest.Harness, in Evaluate) (Scores, error) {
	s := Scores{Report: eval.Report{Split: in.Split}, Rankings: map[string]eval.Run{}, Failed: map[string]error{}, Seen: map[string]bool{}}
	for _, c := range in.Systems {
		if b.Fail != nil || c.System == "damaged" {
			s.Failed[c.System] = errors.New("its weights are missing")
			continue
		}
		s.Rankings[c.System] = b.Rankings(c.System, in.Split)
		scored, err := eval.Score(c.System, s.Rankings[c.System], b.Corpus.Qrels(in.Split), eval.Options{})
		if err != nil {
			return s, err
		}
		if systems.Generative(b.World, c.System) {
			scored.Step, scored.Settings = &c.Step, map[bool]string{false: "5 beams", true: "50 beams"}[c.System == "imported"]
		}
		s.Report.Systems = append(s.Report.Systems, scored)
	}
	for _, q := range b.Corpus.Split("train") {
		s.Seen[strings.Replace(q.ID, "train", in.Split, 1)] = true
	}
	return s, nil
}

// diagnose blames the beam or the first branch, and also the want of a training query.
func diagnose(b *panetest.Harness, in Diagnose) (map[Cause]Misses, error) {
	misses := map[Cause]Misses{}
	for _, of := range in.Of {
		misses[of] = Misses{}
		for _, q := range b.Corpus.Split(of.Split) {
			e, err := search.Explain(context.Background(), b.Index, b.Model(of.System, q.Text), q.Best()[0], b.Options(ranking.Search{}))
			if err != nil {
				return nil, err
			}
			miss := diagnosis.Miss{Query: q.ID, Doc: e.Doc, Causes: []diagnosis.Cause{diagnosis.FirstBranch}}
			if e.Verdict == search.LostToBeam {
				miss.Causes[0] = diagnosis.LostByBeam
			}
			if !slices.ContainsFunc(b.Corpus.Split("train"), func(trained corpus.Query) bool { return trained.Best()[0] == q.Best()[0] }) {
				miss.Causes = append(miss.Causes, diagnosis.NoTrainingQuery)
			}
			if e.Verdict != search.Found {
				misses[of][q.ID] = miss
			}
		}
	}
	return misses, nil
}

func started[I any](b *panetest.Harness) (found []I) {
	for _, intent := range b.Started {
		if in, ok := intent.(I); ok {
			found = append(found, in)
		}
	}
	return found
}

func TestScreens(t *testing.T) {
	for name, keys := range map[string][]string{"split": nil, "causes": {"w", "o"}, "query": {"enter"}, "trees": {"enter", "t", " "}, "blank": {"/"}} {
		t.Run(name, func(t *testing.T) {
			p, b := open(t, func(b *panetest.Harness) { b.World.Caveat = "SFT was stopped early." })
			b.Press(keys...)
			screentest.Golden(t, p)
		})
	}
	t.Run("bm25", func(t *testing.T) {
		p, b := open(t)
		b.Tell(views.Open{System: "ddro", Against: "bm25", QueryID: "dev-d00"})
		screentest.Golden(t, p)
	})
}

func TestTheSplitLoadsNoModelAndJudgesDDROTwice(t *testing.T) {
	_, b := open(t)
	if len(b.Started) != 2 || len(started[Evaluate](b)) != 1 {
		t.Fatalf("started %+v", b.Started)
	}
	b.Shows("beat sft: MRR@10", "beat control: MRR@10")
	b.Press("m", "b")
	if len(b.Started) != 2 {
		t.Fatal("another metric needed a job")
	}
	b.Choose("control")
	b.Shows("ddro against ▲ control", "control: R@1")
}

// reciprocal works a query's reciprocal rank out from the ranking alone.
func reciprocal(b *panetest.Harness, system string, o outcome) float64 {
	for i, hit := range b.Rankings(system, o.Split)[o.ID] {
		if doc, _ := b.Corpus.Index(hit.Doc); o.Grade(doc) > 0 {
			return 1 / float64(i+1)
		}
	}
	return 0
}

func TestQueriesAreSortedByGainOrLoss(t *testing.T) {
	p, b := open(t)
	gains := func() (gains []float64) {
		for _, o := range p.study.listed {
			gains = append(gains, reciprocal(b, "ddro", o)-reciprocal(b, "sft", o))
		}
		return gains
	}
	first := gains()
	slices.Reverse(first)
	b.Press("o")
	if second := gains(); len(second) != 19 || !slices.IsSorted(second) || !slices.Equal(first, second) || second[0] >= 0 || second[18] <= 0 {
		t.Fatalf("gains, reversed, are %v, and losses first %v", first, second)
	}
}

func TestSlicesNarrowTheQueries(t *testing.T) {
	p, b := open(t)
	b.Click("unseen")
	var ids []string
	for _, o := range p.study.listed {
		ids = append(ids, o.ID)
	}
	slices.Sort(ids)
	if !slices.Equal(ids, []string{"dev-d05", "dev-d12", "dev-d17", "dev-d18"}) {
		t.Fatalf("unseen are %v", ids)
	}
	b.Press("w")
	b.Click("lost by beam ")
	b.Shows("Queries: lost by beam", "→ Raise search.beams.")
	for _, o := range p.study.listed {
		if !slices.Contains(o.ranks[:], 0) {
			t.Fatalf("%s is listed under a cause, with the ranks %v", o.ID, o.ranks)
		}
	}
	b.Press("esc")
	missed := 0
	for _, o := range p.study.listed {
		if reciprocal(b, "ddro", o) == 0 {
			missed++
		}
	}
	for _, cause := range p.study.causes {
		if cause.cause.Cause != diagnosis.NoTrainingQuery {
			missed -= cause.misses[system]
		}
	}
	if len(p.study.listed) != 19 || missed != 0 {
		t.Fatalf("%d queries are listed, and %d misses have no cause", len(p.study.listed), missed)
	}
}

func TestOpeningAQueryShowsSavedRankingsWhileModelsLoad(t *testing.T) {
	p, b := open(t)
	b.Hold, b.Fail = true, errors.New("no libtorch")
	b.Press("enter")
	b.Shows(p.study.listed[0].Text, "✓ at rank")
	b.Release()
	b.Shows("no libtorch", "✓ at rank")
}

func TestRankMovementAndReward(t *testing.T) {
	p, b := open(t)
	b.Press("enter")
	o := p.study.listed[0]
	doc, totals := o.Best()[0], map[string]float64{}
	for _, name := range []string{"sft", "ddro"} {
		tokens, err := search.Tokens(context.Background(), b.Index, b.Model(name, o.Text), doc)
		if err != nil {
			t.Fatal(err)
		}
		for _, token := range tokens {
			totals[name] += token.LogProb
		}
	}
	reward := strings.Replace(fmt.Sprintf("implicit reward %+.2f", 0.4*(totals["ddro"]-totals["sft"])), "-", "−", 1)
	rise := int(1/reciprocal(b, "sft", o)+0.5) - int(1/reciprocal(b, "ddro", o)+0.5)
	b.Shows(reward, fmt.Sprintf("▲%d  ✓ %s", rise, b.Corpus.Title(doc)))

	// The reward is against the reference, whatever the baseline.
	b.Press("b")
	b.Choose("control")
	b.Shows(reward)
	b.Press("]")
	if p.query.ID != p.study.listed[1].ID {
		t.Fatalf("] went to %s", p.query.ID)
	}
	b.Press("w")
	if b.Opened.Pane != "Explore" || b.Opened.System != "ddro" || b.Opened.QueryID != p.query.ID {
		t.Fatalf("opened %+v", b.Opened)
	}
	b.Press("esc")
	b.Shows("Slices")
}

func TestItFollowsExploresQuestion(t *testing.T) {
	_, b := open(t)
	b.Tell(views.Hidden{})
	b.World.Question = views.Question{Text: "stripes of a big cat"}
	b.Tell(views.Shown{})
	if got := started[ranking.Search](b); len(got) != 2 || got[0].System != "sft" || got[1].System != "ddro" || got[1].Query != "stripes of a big cat" {
		t.Fatalf("searched %+v", got)
	}
}

func TestScoresRefreshOnlyForTheRunsOnShow(t *testing.T) {
	_, b := open(t, func(b *panetest.Harness) { b.World.Runs[1].State, b.World.Runs[2].State = run.Running, run.Running })
	b.World.Runs[2].BestStep++
	b.Tell(views.Changed{})
	if len(started[Evaluate](b)) != 1 {
		t.Fatal("it scored a training run that is not compared")
	}
	b.Hold = true
	for range 3 {
		b.World.Runs[1].BestStep++
		b.Tell(views.Changed{})
	}
	b.Release()
	if got := started[Evaluate](b); len(got) != 3 || got[2].Systems[1].Step != 123 {
		t.Fatalf("scored %+v", got)
	}
}

func TestWarnings(t *testing.T) {
	_, b := open(t, func(b *panetest.Harness) { b.Add("damaged", run.Imported); b.Add("imported", run.Imported) })
	b.Shows("damaged is left out: its weights are missing")
	b.World.Runs[1].BestStep = 0
	b.Tell(views.Changed{})
	b.Shows("The best checkpoint of ddro is step 0, which is sft itself.")
	b.Tell(views.Open{System: "imported", Against: "sft"})
	b.Shows("Search settings differ: 5 beams (sft); 50 beams (imported).")
	b.Tell(views.Open{System: "damaged"})
	b.Shows("its weights are missing", "pick other systems")
}

func TestWithNothingTrained(t *testing.T) {
	_, b := open(t, func(b *panetest.Harness) { b.World.Runs = nil })
	b.Shows("sft has not been trained.", "Start it in Train")
}

func TestExportsAreThoseOfTheCommand(t *testing.T) {
	_, b := open(t)
	b.Press("s")
	scores, err := evaluate(b, started[Evaluate](b)[1])
	if err != nil {
		t.Fatal(err)
	}
	report := scores.Report
	report.Comparisons = eval.Compare(report.Systems[0], report.Systems[1:], "MRR@10")
	var want strings.Builder
	if err := report.Write(&want, "latex"); err != nil {
		t.Fatal(err)
	}
	if got := b.Export("Systems", "LaTeX"); got != want.String() || !strings.Contains(got, "on test") {
		t.Fatalf("got\n%s\nwant\n%s", got, want.String())
	}
	if got := b.Export("Rankings of sft", "TREC run"); !strings.HasPrefix(got, "test-d00 Q0 ") {
		t.Fatalf("the run is\n%s", got)
	}
	if got := b.Export("Queries", "CSV"); strings.Count(got, "\n") != 20 {
		t.Fatalf("the queries are\n%s", got)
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
	bench.Press("w")
	b.Run("split", func(b *testing.B) { panetest.Frames(b, p) })
	bench.Press("enter")
	b.Run("query", func(b *testing.B) { panetest.Frames(b, p) })
}

func TestARankAndItsCauseAreOfOneDocument(t *testing.T) {
	// For dev-d00, Titan (d00) is the answer, and Saturn (d08) is only related.
	p, b := open(t)
	p.scores.Rankings["ddro"]["dev-d00"] = []eval.Hit{{Doc: "d08"}, {Doc: "d01"}}
	p.scores.Rankings["sft"]["dev-d00"] = []eval.Hit{{Doc: "d08"}, {Doc: "d00"}}
	p.restudy()
	o := p.study.outcomes[slices.IndexFunc(p.study.outcomes, func(o outcome) bool { return o.ID == "dev-d00" })]
	if o.ranks != [2]int{2, 0} || b.Corpus.ID(o.answer) != "d00" {
		t.Errorf("the row has the ranks %v, of document %d", o.ranks, o.answer)
	}
}

func TestSlicesByLengthHoldEachQueryOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lengths := rapid.SliceOf(rapid.IntRange(0, 6)).Draw(t, "lengths")
		outcomes := make([]outcome, len(lengths))
		for i, n := range lengths {
			outcomes[i].Text = strings.Repeat("word ", n)
		}
		var held []int
		thirds := byLength(outcomes)
		for _, s := range thirds {
			var its []int
			for _, o := range s.outcomes {
				its = append(its, len(o.Text)/5)
			}
			slices.Sort(its)
			held = append(held, its...)
		}
		slices.Sort(lengths)
		if len(thirds) > 3 || thirds != nil && !slices.Equal(held, lengths) || thirds == nil && len(lengths) > 2 && lengths[len(lengths)*2/3-1] != lengths[len(lengths)-1] {
			t.Fatalf("%d slices hold %v", len(thirds), held)
		}
	})
}
