package explore

import (
	"context"
	"slices"
	"testing"

	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/views"
	"ddro/views/panetest"
	"ddro/views/ranking"
	"ddro/views/screentest"
	"ddro/views/teaching"
)

// taught answers as if teaching had turned sft into ddro.
func taught(b *panetest.Harness, in teaching.Teach) (teaching.Outcome, error) {
	o := teaching.Outcome{
		Run: "taught", Parent: "sft", Met: 2, Of: 2, LastMet: true, Queries: 120, Before: 0.801, After: 0.803,
		Better: []teaching.Move{{Query: "the moon with methane rain", Before: 0, After: 2}}, Worse: []teaching.Move{{Query: "largest \x1b[31mlake", Before: 1, After: 2}},
	}
	if _, made := b.World.Find(o.Run); !made {
		b.Add(o.Run, run.Taught)
	}
	for i, system := range []string{"sft", "ddro"} {
		answers, err := search.Search(context.Background(), b.Index, b.Model(system, in.Query), 1, b.Options(ranking.Search{Query: in.Query}))
		if err != nil {
			return o, err
		}
		o.Answers[i] = answers[0]
	}
	return o, nil
}

func TestTeachingScreen(t *testing.T) {
	p, b := open(t)
	b.Type(methane)
	b.Press("enter", "j", "t")
	second, first := p.lookup.Rows[1].Doc, p.lookup.Rows[0].Doc
	b.Choose("belongs above")
	b.Choose(p.lookup.Rows[0].Name())
	if !slices.Contains(b.Started, views.Intent(teaching.Teach{System: "ddro", Query: methane, Doc: second, Over: first})) {
		t.Errorf("started %+v", b.Started)
	}
	screentest.Golden(t, p)

	b.Press("esc")
	if last(b).System != "taught" || p.Focus() != resultsBox {
		t.Errorf("the search is %+v, and the focus on %s", last(b), p.Focus())
	}
}
