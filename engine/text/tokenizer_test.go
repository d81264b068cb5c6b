package text

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"
)

const smallFile = `{"version": "1.0", "added_tokens": [{"id": 1, "content": "</s>"}, {"id": 6, "content": "[x y]"}],
	"normalizer": {"type": "NFKC"}, "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
	"model": {"unk_id": 2, "vocab": [["<pad>", 0], ["</s>", 0], ["<unk>", 0], ["▁", -1], ["▁a", -2], ["a", -3]]}}`

func folder(t testing.TB, name, content string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return dir
}

func smallModel() []byte {
	var data []byte
	field := func(to []byte, number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), content)
	}
	for _, text := range []string{"<pad>", "</s>", "<unk>", "▁a"} {
		scored := protowire.AppendTag(field(nil, pieceText, []byte(text)), pieceScore, protowire.Fixed32Type)
		data = field(data, modelPiece, protowire.AppendFixed32(scored, math.Float32bits(-1)))
	}
	return field(data, modelNormalizer, nil)
}

func TestEncodeAndDecode(t *testing.T) {
	tokenizer := load(t, folder(t, "tokenizer.json", "\ufeff"+smallFile))
	ids := tokenizer.Encode(" ａa\r\nzz</s>a[x y]")
	if want := []int32{4, 5, 3, Unknown, EOS, 4, 6}; !slices.Equal(ids, want) {
		t.Errorf("got %v, want %v", ids, want)
	}
	if got := tokenizer.Decode(append(ids, Pad, -1, 7)); got != "aa <unk> a[x y]" {
		t.Errorf("decoded as %q", got)
	}
	if id, ok := tokenizer.ID("[x y]"); id != 6 || !ok || tokenizer.Size() != 7 || tokenizer.Piece(7) != "" {
		t.Errorf("the added token is %d of %d", id, tokenizer.Size())
	}
	if got := tokenizer.Encode(strings.Repeat("東", longestWord/3)); !slices.Equal(got, []int32{3, Unknown}) {
		t.Errorf("a long unknown word is %d tokens", len(got))
	}
	if got := tokenizer.Encode(strings.Repeat("a", longestWord+1)); !slices.Equal(got, []int32{Unknown}) {
		t.Errorf("a word of known letters, past the limit, is %d tokens", len(got))
	}
}

func TestSentencePieceGainsSentinels(t *testing.T) {
	tokenizer := load(t, folder(t, "spiece.model", string(smallModel())))
	if got := tokenizer.Encode("a <extra_id_99><extra_id_0>"); !slices.Equal(got, []int32{3, 4, 103}) {
		t.Errorf("got %v", got)
	}
}

// bestScore tries every spelling.
func bestScore(word string, scores map[string]float64) float64 {
	if word == "" {
		return 0
	}
	best := math.Inf(-1)
	for piece, score := range scores {
		if rest, ok := strings.CutPrefix(word, piece); ok {
			best = max(best, score+bestScore(rest, scores))
		}
	}
	return best
}

func TestSpellingIsTheMostProbable(t *testing.T) {
	// Three of the wide letters reach past the library's longest piece.
	const letter = `(𝐚𝐚|𝐛𝐛|c)`
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.MapOfN(rapid.StringMatching(`▁?`+letter+`{1,4}`), rapid.Float64Range(-12, -1), 0, 40).Draw(t, "pieces")
		scores[boundary], scores["𝐚𝐚"], scores["𝐛𝐛"], scores["c"] = -5, -5, -5, -5
		source := specification{AddedTokens: controlTokens(), PreTokenizer: &metaspace}
		source.Model.Vocab = pieces{{"<pad>", 0}, {"</s>", 0}, {"<unk>", 0}}
		for text, score := range scores {
			source.Model.Vocab = append(source.Model.Vocab, piece{text, score})
		}
		tokenizer, err := newTokenizer(source)
		if err != nil {
			t.Fatal(err)
		}
		word := rapid.StringMatching(letter+`{1,9}`).Draw(t, "word")
		ids, got := tokenizer.Encode(word), 0.0
		for _, id := range ids {
			got += scores[tokenizer.Piece(id)]
		}
		if want := bestScore(boundary+word, scores); math.Abs(got-want) > 1e-9 || tokenizer.Decode(ids) != word {
			t.Fatalf("%v scores %v, but %v is possible", ids, got, want)
		}
	})
}

func TestSaveThenLoad(t *testing.T) {
	const text = "Éruptions of 東京's 1987 volcanoes</s> ß"
	built, dir := build(t, BuildOptions{Words: 9}, "eruption volcano 東"), filepath.Join(t.TempDir(), "new")
	if err := built.Save(dir); err != nil {
		t.Fatal(err)
	}
	loaded := load(t, dir)
	if !slices.Equal(loaded.source.Model.Vocab, built.source.Model.Vocab) || !slices.Equal(loaded.Encode(text), built.Encode(text)) {
		t.Errorf("loaded %v, built %v", loaded.Encode(text), built.Encode(text))
	}
}

func TestConcurrentUseKeepsTheCacheBounded(t *testing.T) {
	defer func(was int) { cachedWords = was }(cachedWords)
	cachedWords = 1 << 10
	tokenizer := load(t, folder(t, "tokenizer.json", smallFile))
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range cachedWords/4 + 10 {
				if got := tokenizer.Encode(fmt.Sprintf("a %d-%d", worker, i)); !slices.Equal(got, []int32{4, 3, Unknown}) {
					t.Errorf("got %v", got)
					return
				}
			}
		})
	}
	workers.Wait()
	if len(tokenizer.cache) > cachedWords {
		t.Errorf("%d words are cached", len(tokenizer.cache))
	}
}

func TestLoadRefuses(t *testing.T) {
	if _, err := Load(t.TempDir()); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "neither tokenizer.json nor spiece.model") {
		t.Errorf("an empty folder: %v", err)
	}
	edit := func(old, replacement string) string { return strings.Replace(smallFile, old, replacement, 1) }
	for _, c := range []struct{ name, content, want string }{
		{"tokenizer.json", smallFile[:50], "damaged at byte 50"},
		{"tokenizer.json", edit(`"1.0"`, `"2.0"`), `version is "2.0"`},
		{"tokenizer.json", `{"version": "1.0", "model": {"type": "BPE", "vocab": {"a": 0}}}`, `a "BPE" tokenizer`},
		{"tokenizer.json", edit(`["<pad>", 0]`, `["<s>", 0]`), "must start with <pad>"},
		{"tokenizer.json", edit(`"id": 6`, `"id": 2000000000`), "has id 2000000000"},
		{"tokenizer.json", edit("NFKC", "ByteLevel"), "ByteLevel"},
		{"tokenizer.json", edit(`"NFKC"`, `"Precompiled", "precompiled_charsmap": "BAAAAAAAAAA="`), "character map is damaged"},
		{"tokenizer.json", edit(`"replacement": "▁"`, `"replacement": "_"`), "start each word with ▁"},
		{"spiece.model", "version 1\noid sha256:d60acb\nsize 791656\n", "git lfs pull"},
		{"spiece.model", string(smallModel()[:len(smallModel())-2]), "not a whole"},
	} {
		if _, err := Load(folder(t, c.name, c.content)); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.name) {
			t.Errorf("got %v, want %s and %q", err, c.name, c.want)
		}
	}
}

func FuzzTokenizerFiles(f *testing.F) {
	f.Add([]byte(smallFile), "a\xff e\u0301</s>")
	f.Add(smallModel(), "a a")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		source, err := parseSentencePiece(data)
		if err != nil && json.Unmarshal(data, &source) != nil {
			return
		}
		tokenizer, err := newTokenizer(source)
		if err != nil {
			return
		}
		for _, id := range tokenizer.Encode(text) {
			if id < 0 || int(id) >= tokenizer.Size() {
				t.Errorf("token %d of %d", id, tokenizer.Size())
			}
		}
	})
}
