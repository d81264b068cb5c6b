package search

import (
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLeadsAgreeWithEachDocidsTokens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, scorer, options := drawWorld(t)
		docs := rapid.IntRange(0, index.Table.Len()-1)
		doc, rival := docs.Draw(t, "doc"), docs.Draw(t, "rival")
		leads, err := Leads(context.Background(), index, scorer, 3, doc, rival, options.LengthPenalty)
		if err != nil {
			t.Fatal(err)
		}
		fork := index.Fork(doc, rival)
		if same := slices.Equal(index.Table.Docid(doc), index.Table.Docid(rival)); same != (fork == nil) {
			t.Fatalf("the fork is %+v", fork)
		}
		if fork == nil {
			return
		}
		own, _ := Tokens(context.Background(), index, scorer, doc)
		other, _ := Tokens(context.Background(), index, scorer, rival)
		at := 0
		for own[at].Text == other[at].Text {
			at++
		}
		isChoice := func(token Token) bool { return token.Choices > 1 }
		want := Fork{at + 1, own[at].Text, other[at].Text, 0, !slices.ContainsFunc(own[:at], isChoice), !slices.ContainsFunc(own[at+1:], isChoice)}
		score := func(tokens []Token) float64 {
			return tokens[len(tokens)-1].Total / math.Pow(float64(len(tokens)), options.LengthPenalty)
		}
		if *fork != want || math.Abs(leads[0].Whole-score(own)+score(other)) > 1e-6 || math.Abs(leads[0].AtFork-own[at].LogProb+other[at].LogProb) > 1e-6 {
			t.Fatalf("%+v at %+v, for %v against %v", leads[0], *fork, own, other)
		}
		if leads[1] == leads[0] {
			t.Fatal("two queries have one lead")
		}
	})
}
