package text

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// shared returns the path of a file that is not ours to distribute.
func shared(t testing.TB, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../../shared/data", name))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		t.Skipf("../shared/data/%s is absent", name)
	}
	return path
}

func load(t testing.TB, dir string) *Tokenizer {
	t.Helper()
	tokenizer, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

// alone returns a folder that holds only the shared file, under another name.
func alone(t testing.TB, name, as string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Symlink(shared(t, name), filepath.Join(dir, as)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestHuggingFaceCases(t *testing.T) {
	var cases []struct {
		Text string  `json:"t"`
		IDs  []int32 `json:"ids"`
	}
	if err := readJSON(shared(t, "t5-tokenizer/cases.json"), &cases); err != nil || len(cases) != 4409 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	saved := t.TempDir()
	if err := load(t, shared(t, "ddro-checkpoint")).Save(saved); err != nil {
		t.Fatal(err)
	}
	for name, dir := range map[string]string{
		"tokenizer.json": shared(t, "t5-tokenizer"),
		"old format":     alone(t, "t5-tokenizer/tokenizer-old-format.json", "tokenizer.json"),
		"spiece.model":   shared(t, "ddro-checkpoint"),
		"saved":          saved,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tokenizer := load(t, dir)
			for _, c := range cases {
				if got := append(tokenizer.Encode(c.Text), EOS); !slices.Equal(got, c.IDs) {
					t.Errorf("%q:\n got %v\nwant %v", c.Text, got, c.IDs)
				}
			}
		})
	}
}

func TestAddedTokensOfTheAuthorsCheckpoint(t *testing.T) {
	tokenizer := load(t, shared(t, "ddro-checkpoint"))
	if got := tokenizer.Encode("[DDRO_EXTRA_6171] [DDRO_EXTRA_0]<extra_id_99>"); tokenizer.Size() != 38272 || !slices.Equal(got, []int32{38271, 32100, 32000}) {
		t.Errorf("%d tokens; got %v", tokenizer.Size(), got)
	}
	if bare := load(t, alone(t, "ddro-checkpoint/spiece.model", "spiece.model")); bare.Size() != 32100 || bare.Piece(32099) != "<extra_id_0>" {
		t.Errorf("spiece.model alone: %d tokens, the last %q", bare.Size(), bare.Piece(32099))
	}
}

func paragraphs(b *testing.B) []string {
	file, err := os.Open(shared(b, "squad-paragraphs/corpus.jsonl.gz"))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = file.Close() })
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	var texts []string
	for decoder := json.NewDecoder(unzipped); decoder.More(); {
		var document struct{ Text string }
		if err := decoder.Decode(&document); err != nil {
			b.Fatal(err)
		}
		texts = append(texts, document.Text)
	}
	return texts
}

// benchmarkEncode starts each pass with an empty cache, on one goroutine.
func benchmarkEncode(b *testing.B, dir string, texts []string) {
	tokens := 0
	for b.Loop() {
		tokenizer := load(b, dir)
		for _, text := range texts {
			tokens += len(tokenizer.Encode(text))
		}
	}
	b.ReportMetric(float64(tokens)/b.Elapsed().Seconds(), "tokens/s")
}

func BenchmarkEncodeT5(b *testing.B) { benchmarkEncode(b, shared(b, "t5-tokenizer"), paragraphs(b)) }

func BenchmarkBuilt(b *testing.B) {
	texts, dir := paragraphs(b), b.TempDir()
	options := BuildOptions{Words: 30_000, SplitInflections: true}
	if err := build(b, options, texts...).Save(dir); err != nil {
		b.Fatal(err)
	}
	b.Run("Build", func(b *testing.B) {
		for b.Loop() {
			build(b, options, texts...)
		}
	})
	b.Run("Load", func(b *testing.B) {
		for b.Loop() {
			load(b, dir)
		}
	})
	b.Run("Encode", func(b *testing.B) { benchmarkEncode(b, dir, texts) })
}
