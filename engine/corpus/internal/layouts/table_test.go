package layouts

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// read returns each record as "id|title|url|text".
func read(folder, content string) ([]string, error) {
	path := filepath.Join(folder, "f.csv")
	if json.Valid([]byte(content)) {
		path += ".json" // Only so named may one object hold all the rows.
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return nil, err
	}
	var rows []string
	_, err := Of(path, Options{}).ReadDocuments(path, Options{}, func(r Document) error {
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
	`{"id": 1, "title": NaN, "text": ["NaN \" NaN", "b"]}`:    {`1|||NaN " NaN b`},
	`["a", "b"]`:                            {"0|||a", "1|||b"},
	"Export, May\ntitle,text\nTitan,Lakes":  {"|Titan||Lakes"},
	",title,text\n0,Titan,Lakes\n5,Io,Lava": {"0|Titan||Lakes", "5|Io||Lava"},
	"text\n\"a, b\"\nc":                     {"|||a, b", "|||c"},
	"id,text\n1.0,a\n2.0,b":                 {"1|||a", "2|||b"},
	"id,text\n1.0,a\n1.1,b\n2.0,c":          {"1.0|||a", "1.1|||b", "2.0|||c"},
	"1\tTitan\tLakes of methane":            {"1|Titan||Lakes of methane"},
	"1\ta\rb\n2\tc\r3\td\n":                 {"1|||a\nb", "2|||c", "3|||d"},
	"Export, May\n1;a, b\n2;c":              {"1|||a, b", "2|||c"},
	"1\t\"A kiln\nof brick\"\tT\n2\tA wide loom\tU\n3\tA tall mill\tV":  {"1|T||A kiln\nof brick", "2|U||A wide loom", "3|V||A tall mill"},
	`{"d2": {"title": "T", "text": "a"}, "d1": {"text": "b"}}`:          {"d2|T||a", "d1|||b"},
	`{"0": {"docno": "d", "text": "a"}}`:                                {"d|||a"},
	`{"d1": "a", "d2": "b"}`:                                            {"d1|||a", "d2|||b"},
	`{"description": "A set", "data": [{"id": 1, "text": "a"}]}`:        {"1|||a"},
	`{"id": 1, "text": "a", "replies": [{"id": 2, "text": "b"}]}`:       {"1|||a"},
	`{"id": {"9": 1, "10": 2}, "text": {"9": "a", "10": "b"}}`:          {"1|||a", "2|||b"},
	`{"title": ["T", "U"], "text": ["a", "b"]}`:                         {"|T||a", "|U||b"},
	`{"pid": "p1", "passage": "a", "docid": "d1"}`:                      {"p1|||a"},
	",title,text\n,Titan,Lakes":                                         {"|Titan||Lakes"},
	"7,Untitled\n8,A kiln hardens the clay\n9,A loom weaves the thread": {"7|||Untitled", "8|||A kiln hardens the clay", "9|||A loom weaves the thread"},
	"intro,It is about tools.\n1,a\n2,b":                                {"intro|||It is about tools.", "1|||a", "2|||b"},
	"1|a\n2|b; c":                                                       {"1|||a", "2|||b; c"},
	"ant\thttp://a.org\tname\ta b\nbee\t\tT\tc d":                       {"ant|name|http://a.org|a b", "bee|T||c d"},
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
		"\n\n":      "f.csv: holds no document",
		"id,text\n": "f.csv: holds no document",
		"{\"id\": 1, \"text\": \"a\"}\n\n{\"id\": 2,":                    "f.csv:3: the JSON is cut short",
		"{\"id\": 1, \"text\": \"a\"\n{\"id\": 2}":                       "f.csv:1: not JSON",
		"{\"id\": 1, \"text\": \"a\"}\n[1]":                              "f.csv:2: write each document as one JSON object",
		"{\"id\": 1, \"text\": \"a\"}\n{\"text\": \"b\"}":                "f.csv:2: only some of the records have an id",
		"{\"id\": 1, \"text\": \"a\"}\n{\"text\": \"\xe9\"}":             "f.csv:2: not UTF-8",
		`{"id": 1, "text": None}`:                                        "f.csv:1: not JSON",
		`{"id": 1, "title": "a", "blurb": "b"}`:                          "f.csv: no field holds the text",
		`{"id": 1, "text": {"a": 1}}`:                                    `f.csv:1: "text" is not text`,
		"[\n{\"id\": 1, \"text\": \"a\"}\n":                              "f.csv:2: the JSON is cut short",
		"id,title,author,summary\n1,a,b,c":                               "--set data.text_column=summary",
		"Ref,Body copy\n1,a":                                             "f.csv:1: cannot tell the columns",
		"prompt,reply\nwhy so,because":                                   "f.csv:1: cannot tell the columns",
		"d1\nd2":                                                         "f.csv:1: cannot tell the columns",
		"id,text\n1,a, b":                                                "f.csv:2: expected 2 cells",
		"id,text\n1,a\nb":                                                "f.csv:3: expected 2 cells",
		"id,text\n1,\"a\n2,b":                                            "f.csv:2: a quoted cell is not closed",
		"id,text\n,a":                                                    "f.csv:2: the id is empty",
		"id,text\n1,caf\xe9":                                             "f.csv:2: not UTF-8",
		"ref,blurb\n1,a":                                                 "f.csv:1: cannot tell the columns",
		"1\tTitan\tLakes":                                                "f.csv:1: cannot tell the columns",
		"1\tTitan\thttp://a.org\tLakes":                                  "f.csv:1: cannot tell the columns",
		"sku,blurb\nab,a b c d\ncd,e f g h":                              "f.csv:1: cannot tell the columns",
		"{\"text\": \"a\"}\n{}":                                          "f.csv:2: no field holds the text",
		`["a", null, "b"]`:                                               "f.csv:1: write each document as one JSON object",
		"V1,V2\nd1,a b c d\nd2,e f g h":                                  "f.csv:1: cannot tell the columns",
		"Nr,Full text of the piece\n1,a\n2,b":                            "f.csv:1: cannot tell the columns",
		"question,answer\n":                                              "f.csv:1: cannot tell the columns",
		`{"sku": "a", "long_blurb": "Lakes of methane", "year": "2020"}`: "--set data.text_column=long_blurb",
		"Just some prose, and more":                                      "f.csv:1: cannot tell the columns",
	} {
		if got, err := read(t.TempDir(), content); err == nil || !strings.Contains(strings.Replace(err.Error(), ".json", "", 1), want) {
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
		if err == nil && len(rows) == 0 || err != nil && !strings.HasPrefix(err.Error(), filepath.Join(folder, "f.csv")) {
			t.Errorf("want records or an error that names the file; got %q, %v", rows, err)
		}
	})
}
