package encoder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/sentence"
)

// counter embeds the text of a number n as (n, -n), and fails once it has embedded limit texts.
type counter struct {
	embedded, limit int
	onLimit         func()
}

func (*counter) Origin() Origin { return Origin{} }
func (*counter) Key() string    { return "counter" }
func (*counter) Width() int     { return 2 }
func (*counter) Close()         {}

func (c *counter) Encode(_ context.Context, _ sentence.Role, texts []string) (vectors []float32, _ error) {
	if c.limit > 0 && c.embedded >= c.limit {
		c.onLimit()
		return nil, context.Canceled
	}
	c.embedded += len(texts)
	for _, text := range texts {
		n, _ := strconv.Atoi(text)
		vectors = append(vectors, float32(n), float32(-n))
	}
	return vectors, nil
}

// embedNumbers embeds a corpus of numbers, checks the vectors, and says how many texts the encoder saw.
func embedNumbers(t rapid.TB, e *counter, cache string, numbers []int, report progress.Reporter) (int, error) {
	var documents []corpus.Document
	var want []float32
	for i, n := range numbers {
		documents, want = append(documents, corpus.Document{ID: fmt.Sprint("d", i), Text: strconv.Itoa(n)}), append(want, float32(n), float32(-n))
	}
	c, err := corpus.New(documents, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Documents(context.Background(), e, c, cache, report)
	if err == nil && !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	return e.embedded, err
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestAChangedCorpusEmbedsOnlyItsNewTexts(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		cache, known := outer.TempDir(), map[int]bool{}
		for _, name := range []string{"before", "after"} {
			numbers, want := rapid.SliceOfN(rapid.IntRange(0, 40), 1, 30).Draw(t, name), 0
			for _, n := range numbers {
				if !known[n] {
					known[n] = true
					want++
				}
			}
			if got, err := embedNumbers(t, &counter{}, cache, numbers, nil); got != want || err != nil {
				t.Fatalf("%s: embedded %d texts, want %d; %v", name, got, want, err)
			}
		}
	})
}

func TestEmbeddingResumesAfterACancelOrAKill(t *testing.T) {
	defer func(was time.Duration) { saveEvery = was }(saveEvery)
	for how, every := range map[string]time.Duration{"cancel": time.Hour, "kill": 0} {
		saveEvery = every
		cache, killed := t.TempDir(), t.TempDir()
		keepAsIs := func() {
			if err := os.CopyFS(killed, os.DirFS(cache)); err != nil {
				t.Fatal(err)
			}
		}
		first, err := embedNumbers(t, &counter{limit: 20, onLimit: keepAsIs}, cache, upTo(100), nil)
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		if how == "kill" {
			cache = killed
		}
		var updates []progress.Update
		second, err := embedNumbers(t, &counter{}, cache, upTo(100), func(u progress.Update) { updates = append(updates, u) })
		if first+second != 100 || err != nil || updates[0].Done != first || updates[0].Total != 100 {
			t.Errorf("after a %s: embedded %d and then %d, with the progress %v; %v", how, first, second, updates, err)
		}
	}
}

func TestTheCacheKeepsOneFileACollection(t *testing.T) {
	cache := t.TempDir()
	for _, step := range []struct {
		numbers         []int
		embedded, files int
	}{
		{upTo(50), 50, 1}, {upTo(51), 1, 1}, {[]int{900, 901}, 2, 2}, {upTo(51), 0, 2},
	} {
		embedded, err := embedNumbers(t, &counter{}, cache, step.numbers, nil)
		files, _ := filepath.Glob(filepath.Join(cache, "vectors", "counter", "*"))
		files = slices.DeleteFunc(files, func(name string) bool { return filepath.Ext(name) == ".lock" })
		if embedded != step.embedded || len(files) != step.files || err != nil {
			t.Errorf("%d documents: embedded %d, and left %q; %v", len(step.numbers), embedded, files, err)
		}
	}
	files, _ := filepath.Glob(filepath.Join(cache, "vectors", "counter", "*"))
	for _, file := range files {
		if err := os.WriteFile(file, []byte("damaged by a full disk"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if embedded, err := embedNumbers(t, &counter{}, cache, upTo(51), nil); embedded != 51 || err != nil {
		t.Errorf("after damage: embedded %d; %v", embedded, err)
	}
}
