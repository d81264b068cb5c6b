package explore

import (
	"context"
	"slices"
	"strings"
	"testing"

	"ddro/engine/diagnosis"
	"ddro/engine/search"
	"ddro/views"
	"ddro/views/panetest"
	"ddro/views/screentest"
)

// diagnose stands in for the engine. It knows two slips, and that nothing answers a query about France or tyres.
func diagnose(b *panetest.Harness, intent views.Intent) (any, error) {
	switch in := intent.(type) {
	case Correct:
		c := diagnosis.Correction{Query: in.Query, Doubtful: strings.Contains(in.Query, "tyre")}
		for _, change := range []diagnosis.Change{{From: "jupitor", To: "jupiter"}, {From: "tyre", To: "type"}} {
			if strings.Contains(in.Query, change.From) {
				c.Query, c.Changes = strings.ReplaceAll(c.Query, change.From, change.To), append(c.Changes, change)
			}
		}
		return c, nil
	case CheckSupport:
		unknown := slices.DeleteFunc([]string{"france", "tyre", "jupitor"}, func(word string) bool { return !strings.Contains(in.Query, word) })
		return diagnosis.Support{Unanswered: len(unknown) > 0, Unknown: unknown}, nil
	}
	in := intent.(Explain)
	verdict, err := search.Explain(context.Background(), b.Index, b.Model(in.Search.System, in.Search.Query), in.Doc, b.Options(in.Search))
	e := diagnosis.Explanation{Explanation: verdict, BM25Rank: 2}
	e.TrainingQueries = 1
	for i, word := range strings.Fields(in.Search.Query) {
		nats := float64(i%3-1) * float64(len(word)) / 4
		e.Words = append(e.Words, diagnosis.Word{Text: word, Tokens: []string{word}, Influence: nats, ForkInfluence: nats / 2})
	}
	e.Rival = &diagnosis.Rival{Title: "Io", Rank: 1, Lead: -1.5, Fork: b.Index.Fork(in.Doc, 3), Pulls: []diagnosis.Pull{{Text: "jupiter volcanoes", Words: []string{"jupiter"}}}}
	return e, err
}

func TestReviewScreens(t *testing.T) {
	for name, query := range map[string]string{"corrected": "jupitor moons", "unanswered": "capital of france"} {
		t.Run(name, func(t *testing.T) {
			p, b := open(t)
			b.Type(query)
			screentest.Golden(t, p)
		})
	}
}

func TestACorrectionIsUsedAndCanBeUndone(t *testing.T) {
	_, b := open(t)
	b.Type("jupitor")
	b.Shows("results for jupiter", "ctrl+t undoes")
	b.Lacks("no answer")
	if got := searches(b); len(got) != len("jupitor") || last(b).Query != "jupiter" {
		t.Fatalf("each key should search once, and the last for jupiter: %+v", got)
	}
	b.Press("ctrl+t")
	b.Type(" moons")
	b.Shows("ctrl+t tries jupiter", "Nothing in the corpus seems to answer this.")
	if last(b).Query != "jupitor moons" {
		t.Fatalf("after the undoing it searched for %q", last(b).Query)
	}
	b.Press("ctrl+u")
	b.Type("big jupitor")
	if last(b).Query != "big jupiter" {
		t.Fatalf("a new query was searched for as %q", last(b).Query)
	}
}

func TestADoubtfulCorrectionIsOnlyOffered(t *testing.T) {
	_, b := open(t)
	b.Type("flat tyre")
	b.Shows("ctrl+t tries type", "No document has", "! no answer")
	if last(b).Query != "flat tyre" {
		t.Fatalf("it searched for %q", last(b).Query)
	}
	b.Press("ctrl+t")
	if last(b).Query != "flat type" {
		t.Fatalf("after ctrl+t it searched for %q", last(b).Query)
	}
}

func TestNoSearchWaitsForTheFirstCorrection(t *testing.T) {
	_, b := open(t)
	b.Hold = true
	b.Type("jupitor")
	if last(b).Query != "jupitor" {
		t.Fatalf("it searched for %q", last(b).Query)
	}
	b.Release()
	if last(b).Query != "jupiter" {
		t.Fatalf("once the correction had come, it searched for %q", last(b).Query)
	}
}

func TestAJudgedQueryIsNotReviewed(t *testing.T) {
	_, b := open(t)
	b.Press("]")
	for _, intent := range b.Started {
		switch intent.(type) {
		case Correct, CheckSupport:
			t.Fatalf("it started %#v", intent)
		}
	}
}

func TestASecondResultIsExplainedWordByWord(t *testing.T) {
	_, b := open(t)
	b.Type("big cat of prides")
	b.Press("enter", "j", "w")
	b.Shows("Why not first?", "It trails Io (#1) by 1.50 nats", "influence", "−0.8", "+0.5", "BM25 #2", "jupiter volcanoes")
	if got := b.Export("Verdict, word by word", "CSV"); !strings.Contains(got, "prides,prides,-1.50,-0.75") {
		t.Fatalf("the words are\n%s", got)
	}
}
