package panetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/documents"
	"ddro/views/ranking"
	"ddro/views/screentest"
	"ddro/views/systems"
)

// Harness drives a pane as the app does, but finishes each job at once.
type Harness struct {
	World   *views.World
	Corpus  *corpus.Corpus
	Index   *search.Index
	Elapsed time.Duration // that every search reports
	Hold    bool          // jobs wait for Release
	Fail    error         // the error of every search

	Started []views.Intent // every job, oldest first
	Menu    views.Menu     // the last of each that the pane asked for
	Opened  views.Open
	Said    views.Say

	t      testing.TB
	pane   views.Pane
	jobs   func(views.Intent) (any, error)
	held   []views.Intent
	timers []any
}

// New makes a workspace with finished runs named sft, ddro and control.
func New(t testing.TB) *Harness {
	b := &Harness{t: t, World: &views.World{Open: true, Baselines: []string{systems.BM25}}, Elapsed: 6 * time.Millisecond}
	b.Corpus, b.Index = Collection()
	b.World.Config.Search.Beams = 10
	b.Add("sft", run.SFT)
	b.Add("ddro", run.DDRO).Run.Parent = "sft-0"
	control := b.Add("control", run.Control)
	control.Run.Parent, control.Run.Matches = "sft-0", "ddro-0"
	return b
}

// Add adds a finished run.
func (b *Harness) Add(label string, kind run.Kind) *views.Run {
	r := &run.Run{ID: label + "-0", Manifest: run.Manifest{Name: label, Kind: kind, Data: b.Corpus.Fingerprint()}}
	r.Settings.DDRO.Beta = 0.4
	b.World.Runs = append(b.World.Runs, views.Run{History: &run.History{Run: r, State: run.Done}, Label: label, Saved: true, BestStep: 120})
	views.AssignInks(b.World.Runs)
	return &b.World.Runs[len(b.World.Runs)-1]
}

// Open shows a pane. Jobs carries out the intents that are the pane's own.
func (b *Harness) Open(pane views.Pane, jobs func(views.Intent) (any, error)) {
	b.pane, b.jobs = pane, jobs
	b.Tell(views.Opened{})
	b.Tell(views.Shown{})
}

// Tell sends the pane a message.
func (b *Harness) Tell(msg any) { b.carryOut(screentest.Flatten(b.pane.Update(msg))) }

// Press presses keys on a screen of 80×24.
func (b *Harness) Press(keys ...string) {
	for _, key := range keys {
		screentest.Lines(b.pane, 80, 24)
		b.carryOut(screentest.Press(b.pane, key))
	}
}

// Type presses a key for each character.
func (b *Harness) Type(text string) { b.Press(strings.Split(text, "")...) }

// Choose takes the item of the last menu that holds a text.
func (b *Harness) Choose(text string) {
	b.t.Helper()
	i := slices.IndexFunc(b.Menu.Items, func(item views.Item) bool { return strings.Contains(item.Label, text) })
	if i < 0 {
		b.t.Fatalf("the menu %q has no %q", b.Menu.Title, text)
	}
	b.carryOut(screentest.Flatten(b.Menu.Items[i].Do()))
}

// Wait lets the timers that are set go off.
func (b *Harness) Wait() {
	timers := b.timers
	b.timers = nil
	for _, msg := range timers {
		b.Tell(msg)
	}
}

// Release finishes the jobs that were held.
func (b *Harness) Release() {
	held := b.held
	b.Hold, b.held = false, nil
	for _, intent := range held {
		b.finish(intent)
	}
}

func lane(intent any) string {
	if laned, ok := intent.(interface{ Lane() string }); ok {
		return laned.Lane()
	}
	return reflect.TypeOf(intent).String()
}

func (b *Harness) carryOut(intents []views.Intent) {
	without := func(others []views.Intent, intent any) []views.Intent {
		return slices.DeleteFunc(others, func(other views.Intent) bool { return lane(other) == lane(intent) })
	}
	for _, intent := range intents {
		switch intent := intent.(type) {
		case views.Menu:
			b.Menu = intent
		case views.Open:
			b.Opened = intent
		case views.Say:
			b.Said = intent
		case views.After:
			b.timers = append(slices.DeleteFunc(b.timers, func(msg any) bool { return lane(msg) == lane(intent.Msg) }), intent.Msg)
		case views.Cancel:
			b.held = without(b.held, intent.Intent)
		default:
			b.Started, b.held = append(b.Started, intent), append(without(b.held, intent), intent)
		}
	}
	for !b.Hold && len(b.held) > 0 {
		intent := b.held[0]
		b.held = b.held[1:]
		b.finish(intent)
	}
}

func (b *Harness) finish(intent views.Intent) {
	done := views.Done{Intent: intent}
	switch in := intent.(type) {
	case collection.Load:
		done.Value = collection.New(b.Corpus)
	case documents.Filter:
		done.Value, done.Err = in.Run(context.Background(), func(int, int) {})
	case ranking.Search:
		done.Value, done.Err = b.Search(in)
	default:
		done.Value, done.Err = b.jobs(in)
	}
	b.Tell(done)
}

// Model returns a run's model, having read a query.
func (b *Harness) Model(system, query string) search.Scorer {
	r, _ := b.World.Find(system)
	alone := model{b.Corpus, b.Index.Trie, fmt.Sprint(systems.Alone(b.World, system), r.BestStep), query}
	if r.Guide == "" {
		return alone
	}
	guide := make([]float32, b.Corpus.Len())
	for doc := range guide {
		guide[doc] = 2 * float32(overlap(query, b.Corpus.Document(doc).Text))
	}
	return search.Guided{Scorer: alone, Guide: [][]float32{guide}}
}

// Options gives the options of a search.
func (b *Harness) Options(in ranking.Search) search.Options {
	return search.Options{Beams: cmp.Or(in.Beams, b.World.Config.Search.Beams), K: 10, Trace: true}
}

// Search answers with a run's model. BM25 and a run file count shared words.
func (b *Harness) Search(in ranking.Search) (search.Answer, error) {
	switch {
	case b.Fail != nil:
		return search.Answer{}, b.Fail
	case systems.Generative(b.World, in.System):
		answers, err := search.Search(context.Background(), b.Index, b.Model(in.System, in.Query), 1, b.Options(in))
		answers[0].Elapsed = b.Elapsed
		return answers[0], err
	case !b.World.IsBaseline(in.System) && in.ID == "":
		return search.Answer{}, errors.New("a run file has no ranking for this query")
	}
	var hits []eval.Hit
	for doc := b.Corpus.Len() - 1; doc >= 0; doc-- {
		if n := overlap(in.Query, b.Corpus.Document(doc).Text); n > 0 {
			hits = append(hits, eval.Hit{Doc: b.Corpus.ID(doc), Score: n})
		}
	}
	slices.SortStableFunc(hits, func(x, y eval.Hit) int { return cmp.Compare(y.Score, x.Score) })
	return search.Answer{Results: (&collection.Collection{Corpus: b.Corpus}).Results(hits), Elapsed: b.Elapsed}, nil
}

// Rankings searches for every query of a split. As they stand for saved ones, they never fail.
func (b *Harness) Rankings(system, split string) eval.Run {
	rankings := eval.Run{}
	defer func(fail error) { b.Fail = fail }(b.Fail)
	b.Fail = nil
	for _, q := range b.Corpus.Split(split) {
		for _, r := range must(b.Search(ranking.Search{Checkpoint: systems.Checkpoint{System: system}, Query: q.Text, ID: q.ID})).Results {
			rankings[q.ID] = append(rankings[q.ID], eval.Hit{Doc: r.Doc, Score: r.Score})
		}
	}
	return rankings
}
