package text

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A recorded tokenizer comes with what Hugging Face's makes of some texts. tools/fixtures.py writes them.
type recorded struct {
	File   json.RawMessage
	Texts  []string
	IDs    [][]int32
	Limit  int // 0 for a T5's
	Pairs  [][2]string
	Inputs []Input // of the texts, and then of the pairs
}

func recordedTokenizers(t *testing.T) (cases map[string]recorded) {
	if err := readJSON("testdata/tokenizers.json", &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func (r recorded) checkIDs(t *testing.T, tokenizer *Tokenizer) {
	t.Helper()
	for i, text := range r.Texts {
		if got := tokenizer.Encode(text); !slices.Equal(got, r.IDs[i]) {
			t.Errorf("%q:\n got %v\nwant %v", text, got, r.IDs[i])
		}
	}
}

func (r recorded) checkInputs(t *testing.T, dir string) {
	t.Helper()
	maker, err := LoadInputMaker(dir)
	if err != nil {
		t.Fatal(err)
	}
	r.checkIDs(t, maker.Tokenizer)
	var inputs []Input
	for _, text := range r.Texts {
		inputs = append(inputs, maker.Single(text, r.Limit))
	}
	for _, pair := range r.Pairs {
		inputs = append(inputs, maker.Pair(pair[0], pair[1], r.Limit))
	}
	for i, want := range r.Inputs {
		if !reflect.DeepEqual(inputs[i], want) {
			t.Errorf("input %d:\n got %v\nwant %v", i, inputs[i], want)
		}
	}
}

func TestEachOptionGivesHuggingFacesIDs(t *testing.T) {
	for name, r := range recordedTokenizers(t) {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, "tokenizer.json", string(r.File))
			if r.Limit > 0 {
				r.checkInputs(t, dir)
				return
			}
			r.checkIDs(t, load(t, dir))
			if err := load(t, dir).Save(dir); err != nil {
				t.Fatal(err)
			}
			r.checkIDs(t, load(t, dir))
		})
	}
}

func TestAddPrefixSpaceIsTheOlderSpellingOfNever(t *testing.T) {
	r := recordedTokenizers(t)["never"]
	r.checkIDs(t, load(t, folder(t, "tokenizer.json", strings.Replace(string(r.File), `"prepend_scheme":"never"`, `"add_prefix_space":false`, 1))))
}

func TestAWordListServesWithoutTokenizerJSON(t *testing.T) {
	r := recordedTokenizers(t)["uncased"]
	maker, err := LoadInputMaker(folder(t, "tokenizer.json", string(r.File)))
	if err != nil {
		t.Fatal(err)
	}
	for _, lineEnd := range []string{"\n", "\r\n"} {
		r.checkInputs(t, folder(t, "vocab.txt", "\ufeff"+strings.Join(maker.pieces, lineEnd)))
	}
}

func TestLoadInputMakerRefuses(t *testing.T) {
	file := string(recordedTokenizers(t)["uncased"].File)
	for _, c := range []struct{ old, replacement, want string }{
		{`"type":"WordPiece"`, `"type":"BPE"`, `a "BPE" tokenizer`},
		{"BertProcessing", "RobertaProcessing", "RobertaProcessing"},
		{`["[CLS]",2]`, `["<s>",2]`, `lacks the special token "<s>"`},
		{`"unk_token":"[UNK]"`, `"unk_token":"?!"`, "lacks its unknown token"},
		{`"moon":6`, `"moon":600`, "has id 600"},
	} {
		_, err := LoadInputMaker(folder(t, "tokenizer.json", strings.Replace(file, c.old, c.replacement, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
