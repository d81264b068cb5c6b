package docid

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestUniqueTU(t *testing.T) {
	for name, c := range map[string]struct{ docids, want [][]int32 }{
		"numbered in order":    {[][]int32{{5, 1}, {6, 1}, {5, 1}}, [][]int32{{5, 8, 1}, {6, 1}, {5, 9, 1}}},
		"two digits":           {[][]int32{{1}, {1}, {1}}, [][]int32{{8, 8, 1}, {8, 9, 1}, {9, 8, 1}}},
		"the number is taken":  {[][]int32{{5, 1}, {5, 1}, {5, 9, 1}}, [][]int32{{5, 8, 8, 1}, {5, 8, 9, 1}, {5, 9, 1}}},
		"a title holding </s>": {[][]int32{{5, 1}, {5, 1, 6, 1}}, [][]int32{{5, 1}, {5, 6, 1}}},
	} {
		if got := UniqueTU(c.docids, []int32{8, 9}); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestUniqueTUIsUniqueAndPrefixFree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docids := tuDocids(t)
		before := numbered(t, docids...)
		unique := UniqueTU(docids, []int32{2, 3, 3, eos})
		if !reflect.DeepEqual(numbered(t, docids...), before) {
			t.Fatal("the input changed")
		}
		for i, a := range unique {
			alone := true
			for j, b := range unique {
				alone = alone && (i == j || !slices.Equal(docids[i], docids[j]))
				if i != j && len(a) <= len(b) && slices.Equal(a, b[:len(a)]) {
					t.Fatalf("%v begins %v", a, b)
				}
			}
			if stem := len(docids[i]) - 1; !slices.Equal(a[:stem], docids[i][:stem]) || alone != slices.Equal(a, docids[i]) {
				t.Fatalf("%v became %v", docids[i], a)
			}
		}
	})
}

func TestUniquePQ(t *testing.T) {
	distinct := [][]int32{{100, 102}, {101, 102}}
	if got := UniquePQ(distinct, 100, 2); !reflect.DeepEqual(got, distinct) {
		t.Errorf("distinct docids became %v", got)
	}
	got := UniquePQ([][]int32{{100, 102}, {101, 103}, {100, 102}, {100, 102}}, 100, 2)
	want := [][]int32{{100, 102, 104, 106}, {101, 103, 104, 106}, {100, 102, 104, 107}, {100, 102, 105, 106}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
