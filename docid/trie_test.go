package docid

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func tuDocids(t *rapid.T) [][]int32 {
	docid := rapid.Map(rapid.SliceOfN(rapid.Int32Range(2, 4), 0, 4), func(stem []int32) []int32 { return append(stem, eos) })
	return rapid.SliceOfN(docid, 1, 40).Draw(t, "docids")
}

func TestTrieAgreesWithScanningTheTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docids := tuDocids(t)
		table := numbered(t, docids...)
		trie, err := NewTrie(table)
		if err != nil {
			t.Fatal(err)
		}
		visited := 0
		var visit func(n Node, prefix []int32)
		visit = func(n Node, prefix []int32) {
			visited++
			var docs, next, tokens []int32
			longest := 0
			for i, docid := range docids {
				if len(docid) < len(prefix) || !slices.Equal(docid[:len(prefix)], prefix) {
					continue
				}
				docs, longest = append(docs, int32(i)), max(longest, len(docid))
				if len(docid) > len(prefix) {
					next = append(next, docid[len(prefix)])
				} else if trie.Leaf(i) != n {
					t.Fatalf("document %d ends at node %d, not %d", i, n, trie.Leaf(i))
				}
			}
			first, end := trie.Children(n)
			for child := first; child < end; child++ {
				if trie.Parent(child) != n {
					t.Fatalf("node %d has parent %d, not %d", child, trie.Parent(child), n)
				}
				tokens = append(tokens, trie.Token(child))
				visit(child, append(slices.Clone(prefix), trie.Token(child)))
			}
			slices.Sort(next)
			if first > end || !slices.Equal(tokens, slices.Compact(next)) || trie.Depth(n) != len(prefix) || trie.Longest(n) != longest ||
				!slices.Equal(slices.Sorted(slices.Values(trie.Docs(n))), docs) {
				t.Fatalf("prefix %v: children %v, depth %d, longest %d, documents %v", prefix, tokens, trie.Depth(n), trie.Longest(n), trie.Docs(n))
			}
		}
		visit(Root, nil)
		if visited != trie.Len() {
			t.Fatalf("%d nodes reached of %d", visited, trie.Len())
		}
	})
}

func TestSharedLeafIsInDescendingDocumentID(t *testing.T) {
	table, err := NewTable([]string{"d10", "d9", "d2"}, [][]int32{{5, 1}, {5, 1}, {5, 1}})
	if err != nil {
		t.Fatal(err)
	}
	trie, err := NewTrie(table)
	if err != nil {
		t.Fatal(err)
	}
	if got := trie.Docs(trie.Leaf(0)); !slices.Equal(got, []int32{1, 2, 0}) {
		t.Errorf("got %v, want d9, d2, d10", got)
	}
}

func TestPrefixIsRefusedWithTheReason(t *testing.T) {
	_, err := NewTrie(numbered(t, []int32{5, 6, 7}, []int32{5, 6}))
	wantError(t, err, "[5 6] of document \"d1\" is a prefix", "[5 6 7]", "EOS")
	_, err = NewTrie(numbered(t, []int32{5, 0}, []int32{5}))
	wantError(t, err, "is a prefix")
}

func TestLongestDocidAllowed(t *testing.T) {
	trie, err := NewTrie(numbered(t, make([]int32, maxLength)))
	if err != nil {
		t.Fatal(err)
	}
	if first, end := trie.Children(trie.Leaf(0)); first != end || trie.Len() != maxLength+1 {
		t.Errorf("%d nodes; the leaf has children %d to %d", trie.Len(), first, end)
	}
}

func BenchmarkNewTrie(b *testing.B) {
	table := paperTable(b)
	for b.Loop() {
		if _, err := NewTrie(table); err != nil {
			b.Fatal(err)
		}
	}
}
