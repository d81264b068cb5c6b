// Package changes says how today's documents differ from those that a run was trained on.
package changes

import (
	"fmt"
	"strings"

	"ddro/engine/corpus"
)

// Changes lists documents by id.
type Changes struct {
	Added   []string `json:"added"`
	Edited  []string `json:"edited"`
	Removed []string `json:"removed"`
	// EditsUnknown is set where only the earlier documents' ids are known.
	EditsUnknown bool `json:"edits_unknown,omitempty"`

	former []string // by today's document: its earlier id, or "" if it was added
}

// Between compares a record with today's documents. A document whose content is the same under another
// id is the same document, since ids that are row numbers all move when a row is inserted.
func Between(earlier Record, today *corpus.Corpus) Changes {
	c := Changes{Added: []string{}, Edited: []string{}, Removed: []string{}, EditsUnknown: earlier.digests == nil, former: make([]string, today.Len())}
	taken := make([]bool, len(earlier.IDs))
	if !c.EditsUnknown {
		c.matchContent(earlier, recordOf(today), today, taken)
	}
	for i, id := range earlier.IDs {
		doc, present := today.Index(id)
		switch {
		case taken[i]:
		case !present || c.former[doc] != "":
			c.Removed = append(c.Removed, id)
		case c.EditsUnknown:
			c.former[doc] = id
		default:
			c.former[doc], c.Edited = id, append(c.Edited, id)
		}
	}
	for doc, id := range c.former {
		if id == "" {
			c.Added = append(c.Added, today.ID(doc))
		}
	}
	return c
}

// matchContent pairs the documents whose content is unchanged, first those that have kept their ids.
func (c *Changes) matchContent(earlier, now Record, today *corpus.Corpus, taken []bool) {
	spare := map[uint64][]int{}
	for i, id := range earlier.IDs {
		if doc, present := today.Index(id); present && now.digests[doc] == earlier.digests[i] {
			c.former[doc], taken[i] = id, true
		} else {
			spare[earlier.digests[i]] = append(spare[earlier.digests[i]], i)
		}
	}
	for doc, digest := range now.digests {
		if same := spare[digest]; c.former[doc] == "" && len(same) > 0 {
			c.former[doc], taken[same[0]], spare[digest] = earlier.IDs[same[0]], true, same[1:]
		}
	}
}

// Former gives the id that one of today's documents had, or "" if it was added.
func (c Changes) Former(doc int) string { return c.former[doc] }

// Remaining counts the earlier documents that are still there.
func (c Changes) Remaining() int { return len(c.former) - len(c.Added) }

// Fresh marks, by today's document, those that were added or edited.
func (c Changes) Fresh(today *corpus.Corpus) []bool {
	fresh := make([]bool, today.Len())
	for _, ids := range [][]string{c.Added, c.Edited} {
		for _, id := range ids {
			doc, _ := today.Index(id)
			fresh[doc] = true
		}
	}
	return fresh
}

// String reads like `5 added ("io", "europa", …), 1 removed ("pluto")`.
func (c Changes) String() string {
	const shown = 2
	var parts []string
	add := func(verb string, ids []string) {
		var examples []string
		for _, id := range ids[:min(shown, len(ids))] {
			examples = append(examples, fmt.Sprintf("%.40q", id))
		}
		if len(ids) > shown {
			examples = append(examples, "…")
		}
		if len(ids) > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%s)", len(ids), verb, strings.Join(examples, ", ")))
		}
	}
	add("added", c.Added)
	add("edited", c.Edited)
	add("removed", c.Removed)
	if c.EditsUnknown {
		parts = append(parts, "no record of which were edited")
	}
	if len(parts) == 0 {
		return "only their order or their ids"
	}
	return strings.Join(parts, ", ")
}
