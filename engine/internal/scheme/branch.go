package scheme

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
)

// branch has the trie of TU's names, word by word, with one token of its own for each of its branches.
// "University of Chicago" and "University of Kansas" share the token "university of".
type branch struct{}

func (branch) Embeds(config.Config) bool { return false }

func (branch) Check(config.Config) error { return nil }

func (branch) Fit(_ context.Context, _ config.Config, from Material) (Fitted, error) {
	o, err := newOwnTokens(from, nil)
	if err != nil {
		return Fitted{}, err
	}
	names := branchNames(from.Corpus)
	o.growBranches(names, everyDocument(len(names)), 0)
	return o.finish(), nil
}

// Extend takes a new name down the existing branches for as long as it has their words.
func (branch) Extend(_ context.Context, _ config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	o, err := continueOwnTokens(from, earlier, nil)
	if err != nil {
		return Fitted{}, err
	}
	names, trie := branchNames(from.Corpus), earlier.Trie
	var descend func(node docid.Node, docs []int, depth int)
	descend = func(node docid.Node, docs []int, depth int) {
		for child, end := trie.Children(node); child < end && len(docs) > 0; child++ {
			if !isBranch(trie, child) {
				continue
			}
			words := strings.Fields(earlier.Piece(trie.Token(child)))
			var beneath []int
			docs = slices.DeleteFunc(docs, func(doc int) bool {
				rest := names[doc][depth:]
				if !slices.Equal(rest[:min(len(rest), len(words))], words) {
					return false
				}
				beneath, o.Docids[doc] = append(beneath, doc), append(o.Docids[doc], trie.Token(child))
				return true
			})
			descend(child, beneath, depth+len(words))
		}
		o.growBranches(names, docs, depth)
	}
	descend(docid.Root, unassigned(earlier), 0)
	return o.finish(), nil
}

// growBranches parts documents whose names share their first `depth` words.
func (o *ownTokens) growBranches(names [][]string, docs []int, depth int) {
	for _, group := range groupBy(docs, func(doc int) string { return wordAt(names[doc], depth) }) {
		name := names[group[0]]
		if len(name) == depth { // their names end here
			if len(group) > 1 {
				o.Numbered += len(group)
			}
			o.tellApart(group, prepared.Beneath)
			continue
		}
		end := depth + 1
		for end < len(name) && !slices.ContainsFunc(group, func(doc int) bool { return wordAt(names[doc], end) != name[end] }) {
			end++
		}
		o.add(group, " "+strings.Join(name[depth:end], " "))
		if len(group) > 1 {
			o.growBranches(names, group, end)
		}
	}
}

// branchNames gives the first words of each document's TU name, less any ending that all have, such as a domain.
func branchNames(c *corpus.Corpus) [][]string {
	const mostWords = 24
	names := make([][]string, c.Len())
	for i := range names {
		names[i] = nameWords(tuName(c.Document(i)))
	}
	shared := 0
	differs := func(name []string) bool {
		return len(name) <= shared+1 || name[len(name)-1-shared] != names[0][len(names[0])-1-shared]
	}
	for !slices.ContainsFunc(names, differs) {
		shared++
	}
	for i, name := range names {
		names[i] = name[:min(len(name)-shared, mostWords)]
	}
	return names
}

// FirstWords counts the documents whose name begins with each word, and so lie under one first branch.
func FirstWords(c *corpus.Corpus) map[string]int {
	counts := map[string]int{}
	for _, name := range branchNames(c) {
		counts[wordAt(name, 0)]++
	}
	return counts
}

func nameWords(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == '_' })
}

func wordAt(name []string, i int) string {
	if i >= len(name) {
		return ""
	}
	return name[i]
}
