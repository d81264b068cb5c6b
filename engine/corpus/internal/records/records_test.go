package records

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var schema = Schema{
	Noun: "document", ID: []string{"_id", "docid", "id", "pid"}, Title: []string{"title"}, URL: []string{"url"},
	Text:       []string{"text", "body", "contents", "passage"},
	Headerless: map[int][]string{2: {"id", "text"}, 4: {"id", "url", "title", "text"}},
}

// read returns each record as "id|title|url|text".
func read(folder, content string) ([]string, error) {
	path := filepath.Join(folder, "f")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return nil, err
	}
	var rows []string
	_, err := Read(path, schema, func(r Record) error {
		rows = append(rows, strings.Join([]string{r.ID, r.Title, r.URL, r.Text}, "|"))
		return nil
	})
	return rows, err
}

var readable = map[string][]string{
	`{"id": 12345678901234567890, "contents": "a\nb"}`:                  {"12345678901234567890|||a\nb"},
	`{"id": 3.0, "Body": "a", "title": null, "metadata": {"url": "u"}}`: {"3||u|a"},
	`{"id": "row", "doc_id": "d", "text": "a"}`:                         {"d|||a"},
	`[{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]`:                  {"1|||a", "2|||b"},
	"{\n \"id\": 1,\n \"text\": \"a\"\n}\n{\"id\": 2, \"text\": \"b\"}": {"1|||a", "2|||b"},

	"Export, May\r\n,,\r\nDoc ID,TEXT,,\r\n1,\"a, \"\"b\"\"\r\n\r\nc\",,\r\n,,\r\n": {"1|||a, \"b\"\n\nc"},
	"sep=;\ntext;year;id\na, b;1999;1\ntext;year;id\nc;;2":                          {"1|||a, b", "2|||c"},
	"id, text, url\n1, a 5\" disk\n2, \"b, c\", u":                                  {`1|||a 5" disk`, "2||u|b, c"},
	"id\ttext\ttitle\n1\t\"a\nb\"\tT\n2\t\"c \"\"d\"\"\"\tU":                        {"1|T||a\nb", `2|U||c "d"`},

	"1\t\"Never closed\n\n2\tends in 5\"\n3\t\"Hi,\" he said": {`1|||"Never closed`, `2|||ends in 5"`, `3|||"Hi," he said`},
	"D1\thttp://a.org\t\"T\tbody\"\nD2\thttp://b.org\t\t":     {`D1|"T|http://a.org|body"`, "D2||http://b.org|"},
	"1;a, b\n2;c, d":                     {"1|||a, b", "2|||c, d"},
	"My export\n1,what is a\n2,\"b, c\"": {"1|||what is a", "2|||b, c"},
}

func TestReadable(t *testing.T) {
	for content, want := range readable {
		if got, err := read(t.TempDir(), content); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q, %v\nwant %q", content, got, err, want)
		}
	}
}

func TestRefusalsNameTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"\n\n":      "f: holds no document",
		"id,text\n": "f: holds no document",
		"{\"id\": 1, \"text\": \"a\"}\n\n{\"id\": 2,": "f:3: unexpected end of JSON",
		"{\"id\": 1, \"text\": \"a\"}\n[1]":           "f:2: found a JSON array",
		`{"key": 1, "text": "a"}`:                     `f:1: no field holds the id, among ["key" "text"]`,
		`{"id": 1, "title": "a", "blurb": "b"}`:       "f: no field holds the text",
		`{"id": 1, "text": ["a"]}`:                    `f:1: "text" is`,
		"[\n{\"id\": 1, \"text\": \"a\"}\n":           "f:2: the array is not closed",
		"id,text\n1,a, b":                             "f:2: expected 2 cells",
		"id,text\n1,a\nb":                             "f:3: expected 2 cells",
		"id,text\n1,\"a\n2,b":                         "f:2: a quoted cell is not closed",
		"id,text\n,a":                                 "f:2: the id is empty",
		"id,text\n1,caf\xe9":                          "f:2: not UTF-8",
		"ref,blurb\n1,a":                              "f:1: cannot tell the columns",
		"title,text\nTitan,Lakes":                     "f:1: cannot tell the columns",
		"1\tTitan\tLakes":                             "f:1: cannot tell the columns",
		"1\tTitan\thttp://a.org\tLakes":               "f:1: cannot tell the columns",
		"Just some prose, and more":                   "f:1: cannot tell the columns",
	} {
		if got, err := read(t.TempDir(), content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestReadsWhatACSVWriterWrites(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var content strings.Builder
		w := csv.NewWriter(&content)
		w.Comma = rapid.SampledFrom([]rune(",;|\t")).Draw(t, "separator")
		w.UseCRLF = rapid.Bool().Draw(t, "crlf")
		cell := rapid.StringOf(rapid.SampledFrom([]rune("aé ,;|\"\n")))
		_ = w.Write([]string{"id", "title", "text"})
		var want []string
		for i := range rapid.IntRange(1, 4).Draw(t, "rows") {
			title, text := cell.Draw(t, "title"), cell.Draw(t, "text")
			_ = w.Write([]string{fmt.Sprint(i), title, text})
			want = append(want, fmt.Sprintf("%d|%s||%s", i, strings.TrimSpace(title), strings.TrimSpace(text)))
		}
		w.Flush()
		if got, err := read(folder, content.String()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q, %v\nwant %q", content.String(), got, err, want)
		}
	})
}

func FuzzRead(f *testing.F) {
	for content := range readable {
		f.Add(content)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := read(folder, content)
		if err == nil && len(rows) == 0 || err != nil && !strings.HasPrefix(err.Error(), filepath.Join(folder, "f:")) {
			t.Errorf("want records or an error that names the file; got %q, %v", rows, err)
		}
	})
}
