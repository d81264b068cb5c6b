package labels

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func read(t *testing.T, text string) ([]Label, int, error) {
	path := filepath.Join(t.TempDir(), "labels.txt")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path, func(id string) bool { return id == "1" || id == "2" })
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []Label{{"how to", map[string]bool{"1": true, "2": true}}, {"Who", map[string]bool{"2": true}}}
	for _, text := range []string{
		"9\tother\n2\tWho\n1\thow\u00a0to\n2\thow  to\n",
		"My labels\r\n\r\nQuery ID;Label\r\n2;Who\r\n1.0;how to\r\n9;other\r\n2;HOW TO\r\n1;\r\n",
		"category,note,qid\nWho,,2\nhow to,\"a, b\",1\nother,,9\nhow to,,2\n",
		`{"qid": 2, "label": "Who"}` + "\n" + `{"qid": 1, "label": "how to"}` + "\n" + `{"qid": 9, "label": "x"}` + "\n" + `{"qid": "2", "label": "how to"}`,
	} {
		if got, unknown, err := read(t, text); err != nil || unknown != 1 || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, %d unknown (%v)", text, got, unknown, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	var many strings.Builder
	for i := range Max + 1 {
		fmt.Fprintf(&many, "1\tlabel %d\n", i)
	}
	for text, want := range map[string]string{
		"":                   "labels.txt",
		"7\ta\n8\tb\n":       "judged queries",
		"qid\tlabel\n7\ta\n": "judged queries",
		"1\ta\n2\tb\tc\n":    "labels.txt:2: 3 columns",
		many.String():        "labels.txt:201: there are more than 200",
	} {
		if _, _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, not %q", text, err, want)
		}
	}
}
