package docid

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

// numbered names the documents d0, d1, …
func numbered(t failer, docids ...[]int32) *Table {
	t.Helper()
	docs := make([]string, len(docids))
	for i := range docs {
		docs[i] = fmt.Sprint("d", i)
	}
	table, err := NewTable(docs, docids)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return table
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v does not mention %q", err, part)
		}
	}
}

func TestCheckNamesTokenAndVocabulary(t *testing.T) {
	table := numbered(t, []int32{5, 1}, []int32{33000, 1})
	wantError(t, table.Check(32100), "33000", "32100", `"d1"`)
	wantError(t, table.Check(33000), "33001")
	if err := table.Check(33001); err != nil {
		t.Error(err)
	}
}

func TestNewTableRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		docs   []string
		docids [][]int32
	}{
		"at least one":   {},
		"but 0 docids":   {docs: []string{"a"}},
		"both have":      {[]string{"a", "a"}, [][]int32{{1}, {2}}},
		"empty docid":    {[]string{"a"}, [][]int32{{}}},
		"negative token": {[]string{"a"}, [][]int32{{-100}}},
		"limit is 288":   {[]string{"a"}, [][]int32{make([]int32, 289)}},
	} {
		_, err := NewTable(c.docs, c.docids)
		wantError(t, err, want)
	}
}

func TestCollisions(t *testing.T) {
	table := numbered(t, []int32{9, 1}, []int32{3, 1}, []int32{4, 1}, []int32{3, 1}, []int32{9, 1}, []int32{9, 1})
	if got, want := table.Collisions(), [][]int{{0, 4, 5}, {1, 3}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOfficialFormat(t *testing.T) {
	const clean = "[d108472]\t594,858,1\n[D2]\t7,1,0,8\n"
	for _, file := range []string{
		clean,
		"[d108472]\t594,858,1,0,0,0\n[D2]\t7,1,0,8",
		"[d108472]\t594,858,1" + strings.Repeat(",0", 500) + "\n[D2]\t7,1,0,8",
		"[d108472]\t594,858,1\r\n\r\n\t\r\n[D2]\t7,1,0,8\t\r\n",
		"d108472\t594, 858, 1\n\"[D2]\"\t\"7,1,0,8\"\n",
	} {
		table, err := ReadTable(strings.NewReader(file), "ids.txt")
		if err != nil {
			t.Fatalf("%q: %v", file, err)
		}
		var out strings.Builder
		if err := table.Write(&out); err != nil || out.String() != clean || table.Doc(0) != "d108472" {
			t.Errorf("%q came back as %q, %v", file, out.String(), err)
		}
	}
}

func TestReadTableNamesTheLine(t *testing.T) {
	for file, want := range map[string]string{
		"\n":                                "ids.txt: no docids",
		"[a]\t1\n[b] 2,1":                   "ids.txt:2: no tab",
		"doc\ttokens\n":                     `ids.txt:1: "tokens" is not a token id`,
		"[a]\t0.25,0.5":                     `"0.25" is not a token id`,
		"[a]\t2147483648":                   "not a token id",
		"[a]\t5,,1":                         "not a token id",
		"[a]\t\"\"":                         "empty",
		"[a]\t5\t1":                         "more than two columns",
		"[a]\t5,1\r[b]\t6,1":                "carriage return",
		"[a]\t1\n\n[a]\t2,1\n":              `ids.txt:3: document "a" already has a docid on line 1`,
		"[a]\t" + strings.Repeat("2,", 289): "more than 288 tokens",
		strings.Repeat("x", maxLine+1):      "ids.txt:1: the line is longer",
	} {
		_, err := ReadTable(strings.NewReader(file), "ids.txt")
		wantError(t, err, want)
	}
}

func roundTrip(t failer, table *Table) {
	var file bytes.Buffer
	if err := table.Write(&file); err != nil {
		t.Fatalf("%v", err)
	}
	read, err := ReadTable(&file, "ids.txt")
	if err != nil || !reflect.DeepEqual(read, table) {
		t.Fatalf("wrote %+v, read %+v, %v", table, read, err)
	}
}

func TestAnyIDRoundTrips(t *testing.T) {
	id := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]byte("[]\"\\\t\r\n aB1,\xff\x00"))), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		docs := rapid.SliceOfNDistinct(id, 1, 5, rapid.ID).Draw(t, "docs")
		table, err := NewTable(docs, rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Min(1), 1, 5), len(docs), len(docs)).Draw(t, "docids"))
		if err != nil {
			t.Fatal(err)
		}
		roundTrip(t, table)
	})
}

func FuzzReadTable(f *testing.F) {
	f.Add("[d1]\t594,858,1,0\n\"a\\nb\"\t3\n")
	f.Fuzz(func(t *testing.T, file string) {
		if table, err := ReadTable(strings.NewReader(file), "ids.txt"); err == nil {
			roundTrip(t, table)
		}
	})
}

// paperTable has the size and shape of the paper's PQ table.
func paperTable(b *testing.B) *Table {
	random := rand.New(rand.NewPCG(1, 2))
	docids := make([][]int32, 320_000)
	for i := range docids {
		for part := range int32(24) {
			docids[i] = append(docids[i], 32128+256*part+random.Int32N(256))
		}
	}
	return numbered(b, docids...)
}

func BenchmarkReadTable(b *testing.B) {
	var file bytes.Buffer
	if err := paperTable(b).Write(&file); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := ReadTable(bytes.NewReader(file.Bytes()), "ids.txt"); err != nil {
			b.Fatal(err)
		}
	}
}
