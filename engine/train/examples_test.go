package train

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/docid"
)

// texts are documents whose first two tokens are the title.
type texts [][]int32

func (d texts) Len() int                    { return len(d) }
func (d texts) Text(doc int) ([]int32, int) { return d[doc], min(2, len(d[doc])) }
func (d texts) Terms(doc int) []int32       { return []int32{int32(100 + doc)} }

func count(from, n int) (tokens []int32) {
	for i := range n {
		tokens = append(tokens, int32(from+i))
	}
	return tokens
}

func sameExamples(t *testing.T, source Source, want ...Example) {
	t.Helper()
	var got []Example
	for i := range source.Len {
		got = append(got, source.Example(i, nil))
	}
	if !slices.EqualFunc(got, want, func(a, b Example) bool { return a.Doc == b.Doc && slices.Equal(a.Input, b.Input) }) {
		t.Errorf("%s: got %v, want %v", source.Name, got, want)
	}
}

func TestIndexingExamples(t *testing.T) {
	docs := texts{count(10, 20), {5, 6}, nil, count(30, 6)}
	sameExamples(t, Passages(docs, 2, 6),
		Example{[]int32{10, 11, 12, 13, 14}, 0}, Example{[]int32{10, 11, 15, 16, 17}, 0},
		Example{[]int32{5, 6}, 1},
		Example{nil, 2},
		Example{[]int32{30, 31, 32, 33, 34}, 3}, Example{[]int32{30, 31, 35}, 3})
	sameExamples(t, Passages(docs, 0, 6))
	sameExamples(t, Terms(docs[:2], 6), Example{[]int32{100}, 0}, Example{[]int32{101}, 1})

	table, err := docid.NewTable([]string{"tu", "pq"}, [][]int32{{7, 8, 1}, {20, 30}})
	if err != nil {
		t.Fatal(err)
	}
	sameExamples(t, Docids(table, 6), Example{[]int32{7, 8}, 0}, Example{[]int32{20, 30}, 1})
}

// Tokens count up through the text, and each word is an even token and the next.
func TestSpansAreWholeWordsInOrder(t *testing.T) {
	starts := slices.Repeat([]bool{true, false}, 100)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.IntRange(0, 100).Draw(t, "words")
		source := Spans(texts{{0}, count(0, 2*words)}, 3, 64, starts)
		example := source.Example(3, Random(rapid.Int().Draw(t, "seed"), "spans"))
		input := example.Input
		if source.Len != 6 || example.Doc != 1 || (len(input) == 0) != (words == 0) || len(input)%2 != 0 || !slices.IsSorted(input) {
			t.Fatalf("sampled %v", example)
		}
		for word := range slices.Chunk(input, 2) {
			if !starts[word[0]] || word[1] != word[0]+1 || word[0]-input[0] >= 2*24 {
				t.Fatalf("%v is not whole words within a span of 24", input)
			}
		}
	})
}

func TestSpansCoverTheWholeText(t *testing.T) {
	const words, samples = 100, 20000
	source, random := Spans(texts{count(0, words)}, 1, 64, slices.Repeat([]bool{true}, words)), Random(0, "spans")
	seen := make([]int, words)
	for range samples {
		for _, token := range source.Example(0, random).Input {
			seen[token]++
		}
	}
	if least, most := slices.Min(seen), slices.Max(seen); 5*least < 4*most {
		t.Errorf("one word was sampled %d times, and another %d: %v", least, most, seen)
	}
}

func TestCloseCutsAndCopies(t *testing.T) {
	input := []int32{5, 6, 7, 8}
	for limit, want := range map[int][]int32{2: {5, 1}, 4: {5, 6, 7, 1}, 9: {5, 6, 7, 8, 1}} {
		if got := TruncateWithEOS(input, limit); !slices.Equal(got, want) || !slices.Equal(input, count(5, 4)) {
			t.Errorf("limit %d gives %v, and leaves %v", limit, got, input)
		}
	}
}

func TestMaskDropsItsShareButNeverAll(t *testing.T) {
	input, random := count(0, 10000), Random(0, "mask")
	if kept := Mask(input, 0.15, random); len(kept) < 8300 || len(kept) > 8700 || !slices.IsSorted(kept) || !slices.Equal(input, count(0, 10000)) {
		t.Errorf("kept %d of 10,000, or disturbed them", len(kept))
	}
	for range 100 {
		if len(Mask(input[:2], 0.9, random)) == 0 {
			t.Fatal("every token was dropped")
		}
	}
}
