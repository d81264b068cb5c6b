package corpus

import "slices"

// Outdated reports whether the collection's files have changed since they were opened. It reads none
// of them. While they cannot be found, as in the middle of a copy, it reports false.
func (c *Corpus) Outdated() bool {
	files, err := discover(c.source)
	if err != nil {
		return false
	}
	now, err := files.stamp()
	return err == nil && now != c.opened
}

func (f inventory) stamp() (string, error) {
	return stamp("", slices.Concat(f.documents, f.queries, f.qrels, f.examples))
}
