package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/app/cli/internal/jsonlines"
	"ddro/eval"
)

// feed makes some text the standard input of the commands that follow.
func feed(t *testing.T, text string) {
	t.Helper()
	file, err := os.Open(write(t, filepath.Join(t.TempDir(), "input"), text))
	ok(t, err)
	before := os.Stdin
	os.Stdin = file
	t.Cleanup(func() {
		os.Stdin = before
		_ = file.Close()
	})
}

func runOf(t *testing.T, text string) eval.Run {
	t.Helper()
	rankings, err := eval.ReadRun(write(t, filepath.Join(t.TempDir(), "run"), text))
	ok(t, err)
	return rankings
}

func sameHits(a, b []eval.Hit) bool {
	return slices.EqualFunc(a, b, func(a, b eval.Hit) bool { return a.Doc == b.Doc && math.Abs(a.Score-b.Score) < 1e-3 })
}

const kitchenQueries = kitchen + "/queries.tsv"

func TestBatchesAndRerankingAgreeWithEval(t *testing.T) {
	dir, out := trainedWorkspace(t), t.TempDir()
	for _, system := range []string{"ddro", "bm25", "terms", "sft+bm25"} {
		succeed(t, "-C", dir, "eval", "--run", system, "--depth", "12", "--trec", out)
		evaluated := filepath.Join(out, system+".run")
		searched := runOf(t, succeed(t, "-C", dir, "search", "--run", system, "--queries", kitchenQueries, "-k", "12", "--format", "trec").stdout)
		reranked := runOf(t, succeed(t, "-C", dir, "rerank", evaluated, "--run", system).stdout)
		for query, want := range runOf(t, read(t, evaluated)) {
			if !sameHits(searched[query], want) || !sameHits(reranked[query], want) {
				t.Errorf("%s, %s:\n    eval %v\n  search %v\n  rerank %v", system, query, want, searched[query], reranked[query])
			}
		}
	}
	narrow := runOf(t, succeed(t, "-C", dir, "search", "--queries", kitchenQueries, "-k", "12", "--beams", "2", "--format", "trec").stdout)
	if len(narrow["whisk-1"]) != 2 {
		t.Errorf("two beams found %v", narrow["whisk-1"])
	}
}

func TestQueriesComeInAnyLayout(t *testing.T) {
	search := []string{"-C", workspace(t, kitchen), "search", "--run", "bm25", "-k", "1", "--format", "trec"}
	for _, input := range []string{
		"drain boiled pasta\nwire loops, for cream\n",
		"\ufeff1\tdrain boiled pasta\r\n\r\n2\twire loops, for cream",
		"QID,Query\n1,drain boiled pasta\n2,\"wire loops, for cream\"\n1,drain boiled pasta\n",
		`{"_id": 1, "text": "drain boiled pasta"}` + "\n" + `{"_id": 2, "text": "wire loops"}` + "\n" + `{"_id": 3, "text": ""}`,
		"<top>\n<num> Number: 1\n<title> drain boiled pasta\n</top>\n<top>\n<num> Number: 2\n<title> wire loops\n</top>\n",
	} {
		feed(t, input)
		got := runOf(t, succeed(t, append(search, "-")...).stdout)
		if len(got) != 2 || got["1"][0].Doc != "colander" || got["2"][0].Doc != "whisk" {
			t.Errorf("%q gives %v", input, got)
		}
	}
	for input, words := range map[string]string{
		"":                                   "standard input",
		"qid\tquery\n1\tpasta\n1\tcream\n":   `standard input:3: the id "1" is given to two queries`,
		"qid\tquery\n1\t\n2\t\n":             "holds no queries",
		"qid\tquery\na\tpasta\nb c\tcream\n": "cannot hold the query id",
		strings.Repeat("pasta ", 20_000):     "the limit is",
	} {
		feed(t, input)
		fail(t, 1, words, append(search, "--queries", "-")...)
	}
	fail(t, 2, "not both", append(search, "--queries", "-", "pasta")...)
	contains(t, succeed(t, append(search, "pasta")...).stdout, "1 Q0 colander 1 ")
	contains(t, succeed(t, append(search, "--queries", kitchenQueries, "--format", "csv")...).stdout, "query,rank,score,doc,title\nwhisk-1,1,")
}

func TestRerankKeepsWhatItCannotScore(t *testing.T) {
	rerank := []string{"-C", workspace(t, kitchen), "rerank", "-", "--run", "bm25"}
	const candidates = "q Q0 absent 1 9 x\nq Q0 whisk 2 8 x\nq Q0 colander 3 7 x\nq Q0 grater 4 6 x\n"
	queries := write(t, filepath.Join(t.TempDir(), "queries.tsv"), "qid\tquery\nq\tdrain pasta\n")
	feed(t, candidates)
	r := succeed(t, append(rerank, "--queries", queries, "-k", "3")...)
	if hits := runOf(t, r.stdout)["q"]; len(hits) != 3 || hits[0].Doc != "colander" || hits[2].Doc != "absent" {
		t.Errorf("got %v", hits)
	}
	contains(t, r.stderr, "1 of the 3 candidates")
	feed(t, candidates)
	fail(t, 1, "give their texts with --queries", rerank...)
	feed(t, "q Q0 absent 1 9 x\n")
	fail(t, 1, "can score none", append(rerank, "--queries", queries)...)
}

func TestServeAnswersEveryLine(t *testing.T) {
	dir := trainedWorkspace(t)
	type reply struct {
		ranking
		ID          any
		Error       string
		Rankings    [][]hit
		Scores      []*float64
		Explanation struct{ Rank int }
	}
	bad := map[string]string{
		"":                                              "one JSON object",
		"null":                                          "one JSON object",
		`{"op": "search", "query": "a`:                  "one JSON object",
		"{\"op\": \"\xff\"}":                            "not UTF-8",
		strings.Repeat("x", jsonlines.MaxLine+1):        "16 MiB",
		`{"op": "train"}`:                               "search, score or explain",
		`{"op": "search"}`:                              `either a "query"`,
		`{"op": "search", "qeury": "a"}`:                `unknown field "qeury"`,
		`{"op": "search", "query": "a", "k": 0}`:        "from 1 to 1000",
		`{"op": "search", "query": 7}`:                  `"query" cannot take a JSON number`,
		`{"op": "search", "query": "a", "beams": 0}`:    "beams",
		`{"op": "search", "query": "a", "run": "stf"}`:  "no run is called",
		`{"op": "explain", "query": "a", "doc": "fox"}`: `none has the id "fox"`,
		`{"op": "explain", "query": "a", "doc": 7.0}`:   `none has the id "7"`,
		`{"op": "score", "query": "a", "docs": [[]]}`:   `"docs" cannot take a JSON array`,
	}
	lines := slices.Sorted(maps.Keys(bad))
	want := decode[ranking](t, "-C", dir, "search", "drain pasta", "-k", "3")
	second := want.Results[1]
	feed(t, strings.Join(append(lines,
		`{"id": "a", "op": "search", "query": "drain pasta", "k": 3}`+"\r",
		`{"id": 2, "op": "search", "queries": ["wire loops", "", "drain pasta"], "k": 1, "run": "bm25"}`,
		fmt.Sprintf(`{"op": "score", "query": "drain pasta", "docs": ["absent", %q]}`, second.Doc),
		fmt.Sprintf(`{"op": "explain", "query": "drain pasta", "doc": %q}`, second.Doc),
	), "\n"))
	var replies []reply
	for line := range strings.Lines(succeed(t, "-C", dir, "serve").stdout) {
		replies = append(replies, reply{})
		ok(t, json.Unmarshal([]byte(line), &replies[len(replies)-1]))
	}
	if len(replies) != len(lines)+4 {
		t.Fatalf("%d replies to %d lines", len(replies), len(lines)+4)
	}
	for i, line := range lines {
		contains(t, replies[i].Error, bad[line])
	}
	one, many, scored, explained := replies[len(lines)], replies[len(lines)+1], replies[len(lines)+2], replies[len(lines)+3]
	if one.ID != "a" || one.Run != "ddro" || !slices.Equal(one.docs(), want.docs()) {
		t.Errorf("search gave %+v", one)
	}
	if many.ID != 2.0 || many.Rankings[0][0].Doc != "whisk" || len(many.Rankings[1]) != 0 || many.Rankings[2][0].Doc != "colander" {
		t.Errorf("a batch gave %+v", many)
	}
	if scored.Scores[0] != nil || math.Abs(*scored.Scores[1]-second.Score) > 1e-3 || explained.Explanation.Rank != 2 {
		t.Errorf("score gave %+v, and explain %+v", scored, explained)
	}
}

func TestServeFollowsTheCollection(t *testing.T) {
	data := copyOf(t, kitchen)
	dir := workspace(t, data)
	input, requests, err := os.Pipe()
	ok(t, err)
	replies, output, err := os.Pipe()
	ok(t, err)
	feed(t, "")
	os.Stdin = input
	status := make(chan int)
	go func() { status <- execute([]string{"-C", dir, "serve", "--run", "bm25"}, output, &strings.Builder{}) }()
	decoder := json.NewDecoder(replies)
	search := func() (found ranking) {
		fmt.Fprintln(requests, `{"op": "search", "query": "samovar"}`)
		ok(t, decoder.Decode(&found))
		return found
	}
	before := search().docs()
	write(t, filepath.Join(data, "corpus.jsonl"), read(t, data, "corpus.jsonl")+`{"_id": "new", "text": "A samovar heats water."}`+"\n")
	after := search().docs()
	ok(t, requests.Close())
	if <-status != 0 || len(before) != 0 || !slices.Equal(after, []string{"new"}) {
		t.Errorf("found %q, and then %q", before, after)
	}
}

func TestARunFileGradesOnlyItsOwnSplit(t *testing.T) {
	data := t.TempDir()
	for name, content := range map[string]string{
		"corpus.tsv":        "id\ttext\na\tapples grow on trees\nb\tboats float\nc\tcats purr\nd\tdogs bark\n",
		"queries.train.tsv": "1\twhat purrs\n2\twhat barks\n", "qrels.train.tsv": "1 0 c 1\n2 0 d 1\n",
		"queries.dev.tsv": "1\twhat barks loudly\n2\twhat purrs softly\n", "qrels.dev.tsv": "1 0 d 1\n2 0 c 1\n",
		"queries.test.tsv": "1\twhat grows\n2\twhat floats\n", "qrels.test.tsv": "1 0 a 1\n2 0 b 1\n",
	} {
		write(t, filepath.Join(data, name), content)
	}
	dir, files := workspace(t, data), t.TempDir()
	plain := write(t, filepath.Join(files, "plain.run"), "1 Q0 a 1 2 x\n2 Q0 b 1 2 x\n")
	vague := write(t, filepath.Join(files, "vague.run"), "1 Q0 a 1 2 x\n1 Q0 d 2 1 x\n2 Q0 b 1 2 x\n2 Q0 c 2 1 x\n")
	contains(t, succeed(t, "-C", dir, "import", plain).stdout, "Results on test", "answer those of test")
	fail(t, 1, "--split", "-C", dir, "import", vague)
	fail(t, 1, "--split", "-C", dir, "rerank", vague, "--run", "bm25")
	succeed(t, "-C", dir, "import", vague, "--split", "test")
	for split, want := range map[string]float64{"test": 1, "dev": 0} {
		if got := decode[eval.Report](t, "-C", dir, "eval", "--run", "vague", "--split", split).Systems[0].Metrics["MRR@10"]; got != want {
			t.Errorf("MRR@10 on %s is %g", split, got)
		}
	}
	fail(t, 1, "no ranking for this query", "-C", dir, "search", "--run", "vague", "what barks loudly")
	contains(t, succeed(t, "-C", dir, "rerank", vague, "--run", "bm25", "--split", "dev").stdout, "1 Q0 d 1 ")
}
