package pairs

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ddro/docid"
	"ddro/engine/corpus"
	"ddro/eval"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// collection has documents d0, d1, … with these one-token docids, and the queries q (train) and held (dev).
func collection(docids ...int32) (*corpus.Corpus, *docid.Trie) {
	var documents []corpus.Document
	var ids []string
	var rows [][]int32
	for i, token := range docids {
		id := fmt.Sprint("d", i)
		documents, ids, rows = append(documents, corpus.Document{ID: id, Text: "words of " + id}), append(ids, id), append(rows, []int32{token})
	}
	judged := []corpus.Judgment{{Doc: 0, Grade: 1}}
	splits := map[string][]corpus.Query{corpus.Train: {{ID: "q", Text: "q", Judgments: judged}}, corpus.Dev: {{ID: "held", Text: "held", Judgments: judged}}}
	return must(corpus.New(documents, splits)), must(docid.NewTrie(must(docid.NewTable(ids, rows))))
}

func TestJudgedListsByHand(t *testing.T) {
	_, trie := collection(10, 11, 12, 10, 14, 15)
	query := corpus.Query{Judgments: []corpus.Judgment{{Doc: 1, Grade: 1}, {Doc: 0, Grade: 2}, {Doc: 2, Grade: 2}, {Doc: 4, Grade: 0}}}
	beam := First([][]int{{1, 3, 4, 0, 5}}) // 3 shares the docid of 0
	for graded, want := range map[bool][]List{
		false: {{Docs: []int32{0, 4, 5}, Grades: []int{2, 0, 0}}, {Docs: []int32{2, 4, 5}, Grades: []int{2, 0, 0}}},
		true:  {{Docs: []int32{0, 2, 1, 4, 5}, Grades: []int{2, 2, 1, 0, 0}}},
	} {
		if got := Judged(0, query, trie, graded, 2, beam, nil); !reflect.DeepEqual(got, want) {
			t.Errorf("graded %v: got %v, want %v", graded, got, want)
		}
	}
}

func TestANegativeNeverHasARelevantDocid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docids := rapid.SliceOfN(rapid.Int32Range(10, 18), 2, 20).Draw(t, "docids")
		_, trie := collection(docids...)
		var query corpus.Query
		relevant := map[int32]bool{}
		for doc, grade := range rapid.SliceOfN(rapid.IntRange(0, 2), 1, min(4, len(docids))).Draw(t, "grades") {
			query.Judgments = append(query.Judgments, corpus.Judgment{Doc: doc, Grade: grade})
			relevant[docids[doc]] = relevant[docids[doc]] || grade > 0
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for _, list := range Judged(0, query, trie, rapid.Bool().Draw(t, "graded"), 3, Random(len(docids)), random) {
			seen := map[int32]bool{}
			for i, doc := range list.Docs {
				if token := docids[doc]; seen[token] || relevant[token] != (list.Grades[i] > 0) || i > 0 && list.Grades[i] > list.Grades[i-1] {
					t.Fatalf("%v, at %d", list, i)
				}
				seen[docids[doc]] = true
			}
			if list.flat() {
				t.Fatalf("%v prefers nothing", list)
			}
		}
	})
}

func TestATeachersRankingIsGradedByRank(t *testing.T) {
	c, trie := collection(10, 11, 12, 13, 14, 15, 16)
	ranking := func(scores ...float64) (hits []eval.Hit) {
		for i, score := range scores {
			hits = append(hits, eval.Hit{Doc: fmt.Sprint("d", i), Score: score})
		}
		return hits
	}
	if got, _ := FromTeacher(0, ranking(9, 8, 7, 6, 5, 4, 3), c, trie, 5); !reflect.DeepEqual(got.Grades, []int{3, 2, 1, 1, 0, 0}) {
		t.Errorf("got %v", got)
	}
	if got, _ := FromTeacher(0, ranking(9, 9, 7), c, trie, 5); !reflect.DeepEqual(got.Grades, []int{3, 3, 1}) {
		t.Errorf("a tie gave %v", got)
	}
	if got, prefers := FromTeacher(0, ranking(1, 1), c, trie, 5); prefers {
		t.Errorf("equal scores gave %v", got)
	}
}

func TestTriplesAsPeopleSaveThem(t *testing.T) {
	c, trie := collection(10, 11, 12, 13)
	read := func(content string) (Triples, error) {
		path := filepath.Join(t.TempDir(), "triples.tsv")
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		return ReadTriples(path, c)
	}
	want := []List{{Docs: []int32{0, 1, 2}, Grades: []int{1, 0, 0}}}
	for _, content := range []string{
		"q\td0\td1\nheld\td0\td3\nq\td0\td2\nq\td0\td3\n",
		"\ufeffMy triples\r\n\r\nqid;relevant;negative\r\n\"q\";\"d0\";\"d1\"\r\n;;\r\nq;d0;d2\r\n",
		"q  d0  d1\nq d0 d2",
	} {
		if got, err := read(content); err != nil || !reflect.DeepEqual(got.Lists(trie, 2), want) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
	for content, want := range map[string]string{
		"q\td0\td1\nq\td0\td9\n":  `triples.tsv:2: no document has the id "d9"`,
		"x\td0\td1\n":             `triples.tsv:1: no judged query has the id "x"`,
		"Q1\tD0\tD1\nq\td0\td2\n": `triples.tsv:1: no judged query has the id "Q1"`,
		"q\td0\td1\nq\td0\n":      "triples.tsv:2: 2 columns",
		"held\td0\td1\n":          "has no row",
	} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

func FuzzReadTriples(f *testing.F) {
	c, trie := collection(10, 11, 11, 13)
	f.Add("My triples\r\nqid;relevant;negative\r\n\"q\";d0;d1\nheld d0 d3\nq\td1\td2\n")
	f.Fuzz(func(t *testing.T, content string) {
		path := filepath.Join(t.TempDir(), "triples.tsv")
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		triples, _ := ReadTriples(path, c)
		for _, list := range triples.Lists(trie, 2) {
			if list.Query != 0 || len(list.Docs) < 2 || len(list.Docs) > 3 || list.Grades[0] != 1 {
				t.Errorf("%q gave %+v", content, list)
			}
		}
	})
}

func TestATeachersQueryIsKnownByItsTextAndIsNeverHeldOut(t *testing.T) {
	documents := []corpus.Document{{ID: "a", Text: "red planet"}, {ID: "b", Text: "blue moon rising"}}
	c, err := corpus.New(documents, map[string][]corpus.Query{corpus.Test: {{ID: "q", Text: "Red planet?"}}})
	if err != nil {
		t.Fatal(err)
	}
	texts, ids := map[string]string{}, map[string]string{}
	for seed := range uint64(20) {
		for _, query := range TeacherQueries(c, 3, rand.New(rand.NewPCG(seed, 0))) {
			if cmp.Or(texts[query.ID], query.Text) != query.Text || cmp.Or(ids[query.Text], query.ID) != query.ID {
				t.Fatalf("%+v was %q, or had the id %q", query, texts[query.ID], ids[query.Text])
			}
			texts[query.ID], ids[query.Text] = query.Text, query.ID
		}
	}
	if ids["red planet"] != "" || ids["blue moon"] == "" {
		t.Errorf("got %v", ids)
	}
}
