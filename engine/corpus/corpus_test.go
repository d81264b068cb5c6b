package corpus

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type files map[string]string

func (f files) writeTo(t testing.TB, folder string) string {
	t.Helper()
	for name, content := range f {
		path, data := filepath.Join(folder, name), []byte(content)
		if strings.HasSuffix(name, ".gz") {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(data)
			_ = w.Close()
			data = packed.Bytes()
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// with returns a copy with some files replaced; empty content removes one.
func (f files) with(changes files) files {
	changed := files{}
	for _, from := range []files{f, changes} {
		for name, content := range from {
			changed[name] = content
			if content == "" {
				delete(changed, name)
			}
		}
	}
	return changed
}

func open(t testing.TB, source Source, cache string) *Corpus {
	t.Helper()
	c, err := Open(source, cache, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func (f files) open(t testing.TB) *Corpus {
	t.Helper()
	return open(t, Source{Path: f.writeTo(t, t.TempDir())}, t.TempDir())
}

func documents(c *Corpus) []Document {
	var all []Document
	for i := range c.Len() {
		all = append(all, c.Document(i))
	}
	return all
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

var (
	moons = []Document{
		{"7", "Titan", "https://example.org/titan", "Lakes of methane."},
		{"10", "Io", "https://example.org/io", "Volcanoes, and sulphur."},
	}
	beir = files{
		"corpus.jsonl": `{"_id": "7", "title": "Titan", "url": "https://example.org/titan", "text": "Lakes of methane."}
{"_id": "10", "title": "Io", "url": "https://example.org/io", "text": "Volcanoes, and sulphur."}
`,
		"queries.jsonl": `{"_id": "1", "text": "which moon has lakes"}
{"_id": "2", "text": "volcanic moon"}
{"_id": "3", "text": "methane rain"}
`,
		"qrels/train.tsv": "query-id\tcorpus-id\tscore\n1\t7\t2\n1\t10\t1\n",
		"qrels/dev.tsv":   "query-id\tcorpus-id\tscore\n2\t10\t1\n",
		"qrels/test.tsv":  "query-id\tcorpus-id\tscore\n3\t7\t1\n",
	}
)

func TestBEIR(t *testing.T) {
	c := beir.open(t)
	expect(t, "documents", documents(c), moons)
	expect(t, "train", c.Split(Train), []Query{{"1", "which moon has lakes", []Judgment{{0, 2}, {1, 1}}}})
	expect(t, "test qrels", c.Qrels(Test)["3"], map[string]int{"7": 1})
	expect(t, "pseudo", c.Report().Pseudo, false)
	for id, want := range map[string]string{"7": "0 true", "10": "1 true", "1": "0 false", "8": "0 false"} {
		expect(t, "index of "+id, fmt.Sprint(c.Index(id)), want)
	}
}

func TestBestAndGrade(t *testing.T) {
	q := Query{Judgments: []Judgment{{4, 1}, {5, 3}, {6, 0}, {7, 3}}}
	expect(t, "best", q.Best(), []int{5, 7})
	expect(t, "grades", []int{q.Grade(4), q.Grade(5), q.Grade(9)}, []int{1, 3, 0})
	expect(t, "best of the irrelevant", len(Query{Judgments: []Judgment{{1, 0}, {2, -1}}}.Best()), 0)
}

func TestNewMatchesOpen(t *testing.T) {
	read := beir.open(t)
	made, err := New(moons, map[string][]Query{Train: read.Split(Train), Dev: read.Split(Dev), Test: read.Split(Test)})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "documents", documents(made), moons)
	expect(t, "fingerprint", made.Fingerprint(), read.Fingerprint())
	expect(t, "close", made.Close(), nil)
}

func TestNewRefuses(t *testing.T) {
	for want, splits := range map[string]map[string][]Query{
		`no split is called "valid"`: {"valid": nil},
		"judges document 2":          {Dev: {{"q", "x", []Judgment{{2, 1}}}}},
		"two queries":                {Dev: {{ID: "q"}, {ID: "q"}}},
	} {
		if _, err := New(moons, splits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := New(slices.Concat(moons, moons), nil); err == nil {
		t.Error("accepted two documents with one id")
	}
}

func TestFingerprintNamesWhatChanged(t *testing.T) {
	folder, cache := beir.writeTo(t, t.TempDir()), t.TempDir()
	before := open(t, Source{Path: folder}, cache).Fingerprint()
	for _, step := range []struct {
		file, old, new string
		want           []string
	}{
		{"corpus.jsonl", "\n", "\r\n", nil},
		{"queries.jsonl", "volcanic", "fiery", []string{"dev queries"}},
		{"qrels/train.tsv", "\t2\n", "\t12\n", []string{"train queries"}},
		{"corpus.jsonl", "Lakes", "Seas", []string{"documents"}},
	} {
		files{step.file: strings.ReplaceAll(beir[step.file], step.old, step.new)}.writeTo(t, folder)
		after := open(t, Source{Path: folder}, cache).Fingerprint()
		expect(t, step.file, after.Changed(before), step.want)
		before = after
	}
	stores, _ := filepath.Glob(filepath.Join(cache, "*.store"))
	expect(t, "stores left", len(stores), 2)
}

func TestDocumentsAreReadOnce(t *testing.T) {
	folder, cache := beir.writeTo(t, t.TempDir()), t.TempDir()
	var reads atomic.Int32
	reopen := func() {
		c, err := Open(Source{Path: folder}, cache, func(int) { reads.Add(1) })
		if err != nil {
			t.Error(err)
			return
		}
		expect(t, "documents", documents(c), moons)
		_ = c.Close()
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(reopen)
	}
	group.Wait()
	files{"queries.jsonl": beir["queries.jsonl"] + "\n"}.writeTo(t, folder)
	reopen()
	expect(t, "reads", reads.Load(), int32(1))

	if err := os.Chtimes(filepath.Join(folder, "corpus.jsonl"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	reopen()
	expect(t, "reads after a new time", reads.Load(), int32(2))
}

func TestReportOfFlaws(t *testing.T) {
	c := beir.with(files{
		"corpus.jsonl": beir["corpus.jsonl"] + `{"_id": "7", "text": "again"}
{"_id": "copy\u001b[2J", "title": "Titan", "text": "Lakes of methane.", "x\u001b": 1}
{"_id": "void", "text": null}`,
		"queries.jsonl": beir["queries.jsonl"] + `{"_id": "1", "text": "again"}
{"_id": "4", "text": "Volcanic  MOON"}
{"_id": "5", "text": "never judged"}
{"_id": "6", "text": "unanswerable"}`,
		"qrels/train.tsv": beir["qrels/train.tsv"] + "4\t10\t1\n6\t7\t0\n99\t7\t1\n",
		"qrels/dev.tsv":   beir["qrels/dev.tsv"] + "2\tgone\t2\n",
	}).open(t)
	expect(t, "the first of two with one id", c.Document(0), moons[0])
	expect(t, "dev qrels", c.Qrels(Dev)["2"], map[string]int{"10": 1, "gone": 2})
	lines := c.Report().Lines()
	expect(t, "report", lines[5:], []string{
		"Documents: 4 (3 with a title, 2 with a URL).",
		"Queries in train: 1 (judgments: 2).",
		"Queries in dev: 1 (judgments: 1).",
		"Queries in test: 1 (judgments: 1).",
		`Documents left out because an earlier one has their id: 1 ("7" at corpus.jsonl:3).`,
		`Documents with another's title and text, all kept: 1 ("copy\x1b[2J" repeats "7").`,
		`Documents with neither title nor text, all kept: 1 ("void").`,
		`Queries left out because an earlier one has their id: 1 ("1" at queries.jsonl:4).`,
		`Judgments of documents that are not in the corpus, counted as missed: 1 ("gone" for query "2").`,
		`Judged queries left out because they have no text: 1 ("99").`,
		`Queries left out because they have no judgments: 1 ("5").`,
		`Training queries left out because the corpus has nothing relevant to them: 1 ("6").`,
		`Queries whose wording a later split has too, none of which is trained on: 1 ("Volcanic  MOON" in train and dev).`,
	})
	expect(t, "warnings", c.Report().Warnings(), []string{lines[9], lines[12], lines[13], lines[14]})
	expect(t, "has an escape", strings.Contains(strings.Join(lines, ""), "\x1b"), false)
}

func TestQrelsInAnotherLetterCase(t *testing.T) {
	c := files{
		"corpus.csv":      "id,title,text\nD1,Titan,\nab,,one\nAB,,two\n",
		"queries.csv":     "id,text\nq1,lakes\nq2,numbers\n",
		"qrels/train.tsv": "Q1\td1\t2\nq1\tD1\t1\n",
		"qrels/dev.tsv":   "q2\tAb\t1\nq2\tAB\t2\n",
	}.open(t)
	expect(t, "train", c.Split(Train), []Query{{"q1", "lakes", []Judgment{{0, 2}}}})
	expect(t, "an ambiguous id stays as it is", c.Qrels(Dev)["q2"], map[string]int{"Ab": 1, "AB": 2})
	expect(t, "respelt", c.Report().RespeltIDs, Finding{2, []string{`"Q1" as "q1"`, `"d1" as "D1"`}})
	expect(t, "textless", c.Report().TextlessDocuments, Finding{1, []string{`"D1"`}})
}

func TestSquadLead(t *testing.T) {
	const folder = "../../../shared/data/squad-lead"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("../shared/data is absent")
	}
	c := open(t, Source{Path: folder}, t.TempDir())
	expect(t, "counts", []int{c.Len(), len(c.Split(Train)), len(c.Split(Dev)), len(c.Split(Test))}, []int{490, 11207, 1000, 1000})
}

func BenchmarkReopen(b *testing.B) {
	source, cache := Source{Path: "../../../shared/data/squad-paragraphs"}, b.TempDir()
	if _, err := os.Stat(source.Path); err != nil {
		b.Skip("../shared/data is absent")
	}
	open(b, source, cache)
	for b.Loop() {
		_ = open(b, source, cache).Close()
	}
}
