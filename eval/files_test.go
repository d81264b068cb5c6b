package eval

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEverySpellingGivesTheSameQrels(t *testing.T) {
	want := Qrels{"q1": {"d1": 2, "d2": 0}, "q2": {"d1": -1}}
	for name, content := range map[string]string{
		"TREC":              "q1 0 d1 2\nq1 0 d2 0\nq2 0 d1 -1\n",
		"TREC-COVID":        "q1 4.5  d1 2\nq1 1  d2 0\nq2 2  d1 -1\n",
		"MS MARCO":          "q1\t0\td1\t2\nq1\t0\td2\t0\nq2\t0\td1\t-1\n",
		"mixed blanks":      "q1 0\td1\t2\nq1\t0 d2 0\n  q2 0\t\td1\t-1 \n",
		"BEIR":              "query-id\tcorpus-id\tscore\nq1\td1\t2\nq1\td2\t0\nq2\td1\t-1\n",
		"spaces, then tabs": "q1 d1 2\nq1\td2\t0\nq2\td1\t-1\n",
		"no header":         "q1\td1\t2\nq1\td2\t0\nq2\td1\t-1\n",
		"unknown header":    "need\tanswer\tworth\nq1\td1\t2\nq1\td2\t0\nq2\td1\t-1\n",
		"reordered":         "Relevance,Note,Doc ID,QUERY_ID\n2,\"a, b\",d1,q1\n0,,d2,q1\n-1,,d1,q2\n",
		"pandas":            ",query-id,corpus-id,score\n0,q1,d1,2.0\n1,q1,d2,0.0\n2,q2,d1,-1.0\n",
		"R":                 "\"qid\" \"docno\" \"label\"\n\"q1\" \"d1\" 2\n\"q1\" \"d2\" 0\n\"q2\" \"d1\" -1\n",
		"typed":             "q1, d1, 2\nq1, \"d2\", 0\nq2, d1, −1\n",
		"spreadsheet":       "\ufeffsep=;\r\nJudgements 2024;;;\r\n;;;\r\nqid;pid;rel;\r\nq1;d1;2,0;\r\nq1;d2;0;\r\n;;;\r\nq2;d1;-1;",
		"title":             "Judgements of 2024\nq1\td1\t2\nq1\td2\t0\nq2\td1\t-1\n",
		"title over TREC":   "Judgements for the test\n\nq1 0 d1 2\nq1 0 d2 0\nq2 0 d1 -1\n",
		"title with a year": "Qrels for TREC 2019\nq1 0 d1 2\nq1 0 d2 0\nq2 0 d1 -1\n",
		"title and header":  "Judgements of 2024\nquery doc grade\nq1 d1 2\nq1 d2 0\nq2 d1 -1\n",
		"pytrec_eval":       `{"q1": {"d1": 2, "d2": 0},` + "\n" + `"q2": {"d1": -1}}`,
		"JSON Lines":        `{"query-id": "q1", "corpus-id": "d1", "score": 2.0}` + "\n" + `{"qid": "q1", "docid": "d2", "rel": "0"} {"qid": "q2", "docid": "d1", "rel": -1}`,
		"comments":          "# round 2\nq1 0 d1 2\n#q1 0 d9 1\nq1 0 d2 0\nq2 0 d1 -1\n",
		"joined by cat":     "qid,docid,rel\nq1,d1,2\nq1,d2,0\nQID,DocID,Rel\nq1,d1,2\nq2,d1,-1\n",
	} {
		if got, err := ReadQrels(save(t, content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestIDsAreKeptAsWritten(t *testing.T) {
	for content, want := range map[string]Qrels{
		"query 0\tNew York, NY\t1\n":                               {"query 0": {"New York, NY": 1}},
		"q 1\t7\t1\nq 2\t8\t1\n":                                   {"q 1": {"7": 1}, "q 2": {"8": 1}},
		"1\t0\tNew York\t1\n":                                      {"1": {"New York": 1}},
		"moon Titan 1\nplanet Saturn 1\n":                          {"moon": {"Titan": 1}, "planet": {"Saturn": 1}},
		"q1\t1\nq1\t2\n":                                           {"q1": {"1": 1, "2": 1}},
		"Doc ID;Query ID\n1;q1\n":                                  {"q1": {"1": 1}},
		"01 1410  0 0\n02 7  0 0\n":                                {"1": {"1410": 1}, "2": {"7": 1}},
		"     1     28\t0\t0.000000\n     1     35\t0\t0.000000\n": {"1": {"28": 1, "35": 1}},
		"1 0 0 0\n1 0 1 1\n":                                       {"1": {"0": 0, "1": 1}},
		"1\t0\t1\n":                                                {"1": {"0": 1}},
		"007\t\"Weird Al\" Yankovic\t1\n":                          {"007": {`"Weird Al" Yankovic`: 1}},
		"1 0 a,b;c 1\n1 0 \"Heroes\" 2\n":                          {"1": {"a,b;c": 1, `"Heroes"`: 2}},
		"#1\tD\t1\n#1\td\t2\n":                                     {"#1": {"D": 1, "d": 2}},
		"\"a, b\",\"say \"\"hi\"\"\",1\n":                          {"a, b": {`say "hi"`: 1}},
		"moon\tTitan\t1\nplanet\tSaturn\t1\n":                      {"moon": {"Titan": 1}, "planet": {"Saturn": 1}},
		"qid\tquery\tpid\trel\n1\twhy\t2\t1\n":                     {"1": {"2": 1}},
	} {
		if got, err := ReadQrels(save(t, content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %v, %v", content, got, err)
		}
	}
}

func TestBadQrelsNameTheLineAndTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"":                                          "file: no judgements",
		"query-id\tcorpus-id\tscore\n":              "file: no judgements",
		"q1 0 d1 1\n\nq1 0 d1 2\n":                  `file:3: document "d1" has grade 2 for query "q1" here, and 1`,
		"q1 0 d1 high\nq2 0 d2 1\n":                 `file:1: the grade "high"`,
		"moon\tTitan\tx\nmoon\tIo\t1\n":             `file:1: the grade "x"`,
		"q1\td1\nq2\td2\t1\n":                       "file:1: expected 3 columns, found 2",
		"q1 0 d1 1\nq2 0 d2 1\nq3 0 3\n":            "file:3: expected 4 columns, found 3",
		"q1\td1\t1\nq1\td2\t0.5\n":                  `file:2: the grade "0.5" is not a whole number`,
		"q1\td1\t1\nq1\td2\t1e99\n":                 `file:2: the grade "1e99"`,
		"qid,pid,rel\nq1,,1\n":                      "file:2: an id is empty",
		"qid,pid,rel\nq1,d1,1,5\n":                  "file:2: expected 3 columns, found 4",
		"doc\tneed\tworth\nd1\tq1\t1\n":             "file:1: cannot tell the columns",
		"q1,d1,1\nqid,pid,rel\nq2,d2,1\n":           "file:1: a row stands above the header on line 2",
		"q1 Q0 d1 1 0.5 bm25\n":                     `file:1: "q1 Q0 d1 1 0.5 bm25" has the wrong number of columns`,
		"q1,d1,yes\nq2,d2,no\n":                     `file:1: the grade "yes"`,
		"Round of 16\n1 d1 1\n":                     `file:1: "Round of 16" may be a title or a row`,
		"need,answer\nq1,d1\n":                      `file:1: "need answer" may be a title or a row`,
		`{"qid": 1, "docid": 2, "worth": 0}`:        "file:1: cannot tell the columns from the fields",
		`{"q1": {"d1": 1}, "q2": 3}`:                `file:1: "q2" is not an object`,
		strings.Repeat("q 0 d 1\n", 99) + "q\n":     "file:100: expected 4 columns",
		"q 0 d\n" + strings.Repeat("q 0 d 1\n", 99): "file:1: expected 4 columns",
	} {
		_, err := ReadQrels(save(t, content))
		contains(t, fmt.Sprint(err), want)
		if strings.Count(fmt.Sprint(err), "file:") != 1 {
			t.Errorf("the place is not named once: %v", err)
		}
	}
}

func TestReadRun(t *testing.T) {
	scored := Run{"q": {{"c", 2.5}, {"b", -1}, {"a", -1}}}
	ranked := Run{"q": {{"a", -1}, {"b", -2}, {"c", -3}}}
	for content, want := range map[string]Run{
		"q Q0 a 3 -1 t\nq Q0 b 2 -1e0 t and more\nq\tQ0\tc\t1\t  2.5\tt\n": scored,
		"q;Q0;a;3;-1;t\nq;Q0;b;2;-1;t\nq;Q0;c;1;2,500;t\n":                 scored,
		"Rank,Score,DocNo,QID\n1,-1,a,q\n3,-1,b,q\n2,2.5,c,q\n":            scored,
		"q c 2.5\nq a -1\nq b -1\n":                                        scored,
		`{"q": {"a": -1, "b": -1.0, "c": 2.5}}`:                            scored,
		"q\ta\t1\nq\tb\t5\n":                                               {"q": {{"a", -1}, {"b", -5}}},
		"q Q0 b 1 0 t\nq Q0 a 2 0 t\n":                                     {"q": {{"b", 0}, {"a", 0}}},
		"q\tb\t2\nq\ta\t1\nq\tc\t3\n":                                      ranked,
		"qid pid rank\nq b 2\nq a 1\nq c 3\n":                              ranked,
		"q\tQ0\tApollo 11\t1\t0.5\tt\n":                                    {"q": {{"Apollo 11", 0.5}}},
	} {
		if got, err := ReadRun(save(t, content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %v, %v", content, got, err)
		}
	}
}

func TestBadRunsNameTheLineAndTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"\n":                                         "file: no hits",
		"q Q0 a 1 2 t\nq Q0 a 2 1 t\n":               `file:2: document "a" is ranked for query "q" here and on line 1`,
		"q Q0 a 1 2 t\nq Q0 b 2 NaN t\n":             `file:2: the score "NaN"`,
		"q Q0 a 1 2 t\nq Q0 b 2 1,234 t\n":           `file:2: the score "1,234"`,
		"q Q0 a 1 2 t\nq Q0 b 2 1.\n":                "file:2: expected 6 columns, found 5",
		"q Q0 a 1 2 t\nq Q0 New York 2 1 t\n":        `file:2: the rank "York"`,
		"q\ta\t1\nq\tb\t1\n":                         "file: its third column has whole numbers that do not count upwards",
		"q\ta\t2\nq\tb\t1\n":                         "may be scores or ranks",
		"q\ta\t0.1\nq\tb\t0.8\n":                     "file: its third column rises",
		"q Q0 a 1 0 t\nq Q0 b 2 0.0 t\n":             "file: all its scores are 0",
		"qid,pid,score,rank\nq,b,0.9,2\nq,a,0.1,1\n": "file: its scores rise with its ranks",
		"qid pid rank\nq a 1\nq b 1\n":               `file:3: query "q" has rank 1 here and on line 2`,
		"score\titem\tneed\n9\ta\t1\n8\tb\t1\n":      "file:1: cannot tell the columns",
		"q1 0 d1 1\n":                                `file:1: "q1 0 d1 1" has the wrong number of columns`,
	} {
		_, err := ReadRun(save(t, content))
		contains(t, fmt.Sprint(err), want)
	}
}

func TestWriteRun(t *testing.T) {
	var out bytes.Buffer
	if err := (Run{"2": {{"a", 0.1}, {"b", 0.25}}, "1": {{"a", math.Inf(-1)}}}).Write(&out, "β 0.4"); err != nil {
		t.Fatal(err)
	}
	if want := "1 Q0 a 1 -Inf β_0.4\n2 Q0 b 1 0.25 β_0.4\n2 Q0 a 2 0.1 β_0.4\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	for want, run := range map[string]Run{
		`document id "New York"`: {"1": {{"a", 1}}, "2": {{"New York", 1}}},
		`document id ""`:         {"1": {{"", 1}}},
		`query id "a\nb"`:        {"a\nb": {{"a", 1}}},
		"comment":                {"#1": {{"a", 1}}},
	} {
		out.Reset()
		contains(t, fmt.Sprint(run.Write(&out, "t")), want)
		if out.Len() > 0 {
			t.Errorf("wrote %q before failing", out.String())
		}
	}
}

func TestRunsRoundTrip(t *testing.T) {
	path := save(t, "")
	id := rapid.OneOf(rapid.StringMatching(`[a-c0-2é,;"'=][a-c0-2,;"#]{0,9}`), rapid.SampledFrom([]string{"qid", "doc", "score", "Q0"}))
	rapid.Check(t, func(t *rapid.T) {
		hit := rapid.Custom(func(t *rapid.T) Hit { return Hit{id.Draw(t, "doc"), rapid.Float64().Draw(t, "score")} })
		hits := rapid.SliceOfNDistinct(hit, 1, 20, func(h Hit) string { return h.Doc })
		run := Run(rapid.MapOfN(id, hits, 1, 5).Draw(t, "run"))
		var out bytes.Buffer
		if err := run.Write(&out, id.Draw(t, "tag")); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, hits := range run {
			slices.SortFunc(hits, byRank)
		}
		if got, err := ReadRun(path); err != nil || !reflect.DeepEqual(order(got), order(run)) {
			t.Fatalf("%s read back as %v, %v", &out, got, err)
		}
	})
}

// order lists each query's documents as the run holds them.
func order(run Run) map[string][]string {
	docs := map[string][]string{}
	for query, hits := range run {
		for _, hit := range hits {
			docs[query] = append(docs[query], hit.Doc)
		}
	}
	return docs
}

func TestWrittenRunsRankAlikeInFloat32(t *testing.T) {
	path := save(t, "")
	rapid.Check(t, func(t *rapid.T) {
		var hits []Hit
		for i, step := range rapid.SliceOfN(rapid.IntRange(-9, 9), 1, 20).Draw(t, "steps") {
			hits = append(hits, Hit{fmt.Sprint("d", i), -3 + float64(step)*5e-8})
		}
		slices.SortFunc(hits, byRank)
		var out bytes.Buffer
		if err := errors.Join(Run{"q": hits}.Write(&out, "t"), os.WriteFile(path, out.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		read := must(ReadRun(path))
		for i, hit := range read["q"] {
			read["q"][i].Score = float64(float32(hit.Score))
		}
		slices.SortFunc(read["q"], byRank)
		if !reflect.DeepEqual(order(read), order(Run{"q": hits})) {
			t.Fatalf("in float32, %v is ranked %v", hits, read)
		}
	})
}

func FuzzReadQrels(f *testing.F) {
	for _, seed := range []string{"1 0 a 1\n", "Title\nqid;\"pid\";rel\n1;a;2,0\n", "a b\tc\t1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := save(t, content)
		qrels, err := ReadQrels(path)
		if err != nil {
			contains(t, err.Error(), path)
		} else if _, err := Score("s", nil, qrels, Options{}); err != nil {
			t.Error(err)
		}
	})
}

func FuzzReadRun(f *testing.F) {
	for _, seed := range []string{"1 Q0 a 1 0.5 t\n", "qid,docno,score\n1,a,2\n", "1\ta\t1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := save(t, content)
		run, err := ReadRun(path)
		if err != nil {
			contains(t, err.Error(), path)
			return
		}
		var out bytes.Buffer
		if run.Write(&out, "t") != nil {
			return // An id has whitespace.
		}
		if again, err := ReadRun(save(t, out.String())); err != nil || !reflect.DeepEqual(order(again), order(run)) {
			t.Errorf("%v read back as %v, %v", run, again, err)
		}
	})
}
