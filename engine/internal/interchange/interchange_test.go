package interchange

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type named []string

func (n named) Len() int          { return len(n) }
func (n named) ID(doc int) string { return n[doc] }

var three = NewIDs(named{"D1", "D2", "7"})

func file(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80q: got the error %v, want %q", input, err, want)
	}
}

func TestIDsIgnoreCaseUnlessItTellsDocumentsApart(t *testing.T) {
	ids := NewIDs(named{"D1", "Ab", "aB", "[x]"})
	for id, want := range map[string]int{"D1": 0, "[d1]": 0, " d1 ": 0, "aB": 2, "[Ab]": 1, "[x]": 3, "[[x]]": 3, "ab": -1, "D2": -1} {
		if doc, found := ids.Find(id); found != (want >= 0) || found && doc != want {
			t.Errorf("%q gives %d, %v, want %d", id, doc, found, want)
		}
	}
}

var pseudoFiles = []string{
	"[d1]\twhy, then\n[d1]\thow\n7\tsay \"no\"\n",
	"\ufeffPseudo-queries\r\n\r\nD1\twhy, then\thow\t\r\n\t\t\r\n7\t\"say \"\"no\"\"\"\r\n",
	"Doc ID,Query\nD1,\"why, then\"\nD1,how\n,\nDoc ID,Query\n7,\"say \"\"no\"\"\"\n",
	"query_1;query_2;title;_id\nwhy, then;how;T;D1\nsay \"no\";;T;7\n",
	"D1,\"why, then\"\nD1,how\n7,say \"no\"\n",
	`{"doc_id": "D1", "query": "why, then"}` + "\n" + `{"doc_id": "d1", "query": "how"}` + "\n" + `{"doc_id": 7, "query": "say \"no\""}` + "\n" + `{"doc_id": "D2", "query": null}`,
	"// by docT5query\n" + `{"id": "D1", "predicted_queries": ["why, then", " ", "how"]}` + "\n" + `{"_id": 7.0, "Queries": ["say \"no\""]}`,
}

func TestPseudoQueriesInEveryForm(t *testing.T) {
	want := PseudoQueries{ByDoc: [][]string{{"why, then", "how"}, nil, {`say "no"`}}}
	for _, content := range pseudoFiles {
		if got, err := ReadPseudoQueries(file(t, "q", content), three); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %#v, %v", content, got, err)
		}
	}
	if got, err := ReadPseudoQueries(file(t, "q", "D9\ta\nD1\tb\nD8\tc\n"), three); err != nil || got.Unknown != 2 {
		t.Errorf("got %+v, %v, want two unknown rows", got, err)
	}
	for content, want := range map[string]string{
		"":                          "has no queries",
		"q1\twhy\n":                 `its ids look like "q1"`,
		"D1\twhy\nand how\n":        "q:2: no '\\t' after",
		"D1,why, then\n":            "q:1: 3 cells",
		`{"id": "D1", "text": "a"}`: "q:1: no field holds a query",
		`{"query": "a"}`:            "q:1: no field holds the document's id",
		`{"id": "D1", "query": "a"`: "q:1: the JSON is cut short",
	} {
		_, err := ReadPseudoQueries(file(t, "q", content), three)
		wantError(t, content, err, want)
	}
}

// vectors is what tools/interop_fixtures.py has NumPy save.
var vectors = []float32{1, -2.5, 0.125, 0x1p-24, 0, 65504}

var embeddingFiles = []string{
	"[7]\t0,65504\n[d9]\t1,2,3\n[d1]\t1.0,-2.5\n[d2]\t0.125,5.9604645e-08\n",
	"Embeddings\r\nid,0,1\r\nD1,1,-2.5\r\nD2,.125,5.9604645E-08,,\r\n7,0,65504\r\n",
	"D1\t\"[1, -2.5]\"\nD2\t0.125\t5.9604645e-08\n7\t0 65504\n",
}

func TestEmbeddingsInEveryForm(t *testing.T) {
	var paths []string
	for _, name := range []string{"f2", "f4", "f8", "big", "fortran"} {
		paths = append(paths, "testdata/"+name+".npy")
	}
	for _, content := range embeddingFiles {
		paths = append(paths, file(t, "e", content))
	}
	for _, path := range paths {
		if got, err := ReadEmbeddings(path, three); err != nil || !slices.Equal(got, vectors) {
			t.Errorf("%s gives %v, %v", path, got, err)
		}
	}
}

func TestFaultyEmbeddingsAreRefused(t *testing.T) {
	whole, _ := os.ReadFile("testdata/f4.npy")
	for path, want := range map[string]string{
		"testdata/ints.npy":                            "from floats of the shape",
		"testdata/infinite.npy":                        `document "7" holds +Inf`,
		file(t, "e.npy", string(whole[:len(whole)-1])): "its header calls for 152",
		file(t, "e.npy", string(whole[:40])):           "cut short",
		file(t, "e.NPY", "D1\t1,2\nD2\t1,2\n7\t1,2\n"): "not a .npy file",
		file(t, "e", "D1\t1,2\n7\t1,2\n"):              `for 1 of the 3 documents, such as "D2"`,
		file(t, "e", "D1\t1,2\nD2\t1\n"):               "e:2: 1 numbers, where line 1 has 2",
		file(t, "e", "D1\t1,2\nd1\t1,2\n"):             "e:2: document \"D1\" already has",
		file(t, "e", "D1;0,5;1,5\n"):                   `e:1: "0,5" is not a number`,
		file(t, "e", "D1\t1\nD2\tnan\n7\t1\n"):         `document "D2" holds NaN`,
	} {
		_, err := ReadEmbeddings(path, three)
		wantError(t, path, err, want)
	}
	_, err := ReadEmbeddings("testdata/f4.npy", NewIDs(named{"a", "b"}))
	wantError(t, "f4.npy", err, "has 3 rows, and the corpus has 2")
}

const testRows = `{"input_ids": [5, 6, 1, 0, 0], "query_id": "[d1]", "doc_id": "8,1"}

{"input_ids": "5,2,1", "query_id": 7, "doc_id": [9, 9, 1]}
{"input_ids": [5, 6, 1], "query_id": "[d9]"}
`

func TestATestSetKeepsItsTokensThoughTheySpellAlike(t *testing.T) {
	rows, err := ReadTestSet(file(t, "t", testRows), 10)
	if err != nil {
		t.Fatal(err)
	}
	set := Decode(rows, table(t, "[D1]\t8,1\n[7]\t9,1\n"), func([]int32) string { return "same" })
	for i, want := range []struct {
		doc   string
		input []int32
	}{{"D1", []int32{5, 6, 1}}, {"7", []int32{5, 2, 1}}, {"d9", []int32{5, 6, 1}}} {
		if query := set.Queries[i]; !slices.Equal(set.Inputs[query.Text], want.input) || set.Qrels[query.ID][want.doc] != 1 {
			t.Errorf("%+v has %v and %v, want %v", query, set.Inputs[query.Text], set.Qrels[query.ID], want)
		}
	}
	if set.Unanswerable != 1 || set.Disagreeing != 1 {
		t.Errorf("%d are unanswerable and %d disagree, want one of each", set.Unanswerable, set.Disagreeing)
	}
	for content, want := range map[string]string{
		"\n":                                   "has no queries",
		`{"input_ids": [10], "query_id": "a"}`: "t:1: input_ids has token 10, but the model's vocabulary has only 10",
		`{"input_ids": [-1], "query_id": "a"}`: `"-1" is not a token id`,
		`{"input_ids": [0], "query_id": "a"}`:  "input_ids is absent or empty",
		`{"input_ids": [1], "doc_id": "5,1"}`:  "query_id is absent",
		"q1\twhy":                              "t:1: not a JSON object",
		`{"query_id": "a", "input_ids": [` + strings.Repeat("1,", maxInput) + "1]}": "the limit is 2048",
	} {
		_, err := ReadTestSet(file(t, "t", content), 10)
		wantError(t, content, err, want)
	}
}

func table(t *testing.T, content string) Table {
	t.Helper()
	table, err := ReadTable(file(t, "docids", content), 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestATableIsAlignedWithTheCorpus(t *testing.T) {
	a, err := table(t, "\ufeff[7]\t5,1\n[d9]\t6,1\n[d1]\t7,1\n").Align(three)
	var rows strings.Builder
	if err != nil || a.Table.Write(&rows) != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(rows.String(), a.Lacking, a.Extra); got != "[D1]\t7,1\n[D2]\t0\n[7]\t5,1\n[D2] [d9]" {
		t.Errorf("got %q", got)
	}
	for content, want := range map[string]string{
		"[d1]\t5,1\n[x]\t6,1\n":  "only 1 of this workspace's 3",
		"[d1]\t5,1\n[D1]\t6,1\n": `both of document "D1"`,
	} {
		_, err := table(t, content).Align(three)
		wantError(t, content, err, want)
	}
}

func TestCodesAreFoundFromTheTable(t *testing.T) {
	var official []string
	for part := range 24 {
		official = append(official, fmt.Sprint(32128+256*part+(part*37)%256))
	}
	for _, c := range []struct {
		content                  string
		vocabulary, first, codes int
	}{
		{"a\t" + strings.Join(official, ","), 38272, 32128, 256},
		{"a\t100,105\nb\t104,109", 110, 100, 5},
		{"a\t12,10\nb\t10,13", 100, 10, 4},
		{"a\t12,1", 100, 0, 0},
	} {
		if first, codes := table(t, c.content).Codes(c.vocabulary); first != c.first || codes != c.codes {
			t.Errorf("%.30q gives %d codes from %d, want %d from %d", c.content, codes, first, c.codes, c.first)
		}
	}
}
