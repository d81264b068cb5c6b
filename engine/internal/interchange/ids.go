// Package interchange reads the files that researchers bring from other tools: pseudo-queries,
// embeddings, the authors' docid tables and test sets, and run files.
package interchange

import "strings"

// Documents is a corpus or a docid table, as far as ids go.
type Documents interface {
	Len() int
	ID(doc int) string
}

// IDs finds documents by their ids as the authors' files spell them: in brackets, and in lower case.
type IDs struct {
	Documents
	exact, folded map[string]int
}

const ambiguous = -1

// NewIDs indexes the documents.
func NewIDs(documents Documents) IDs {
	ids := IDs{documents, make(map[string]int, documents.Len()), make(map[string]int, documents.Len())}
	for doc := range documents.Len() {
		id := documents.ID(doc)
		ids.exact[id] = doc
		if _, taken := ids.folded[fold(id)]; taken {
			ids.folded[fold(id)] = ambiguous
		} else {
			ids.folded[fold(id)] = doc
		}
	}
	return ids
}

// Find prefers the very spelling, and gives nothing where only letter case could tell two documents apart.
func (ids IDs) Find(id string) (doc int, found bool) {
	for _, spelling := range [...]string{id, bare(id)} {
		doc, found = ids.exact[spelling]
		if found {
			return doc, true
		}
	}
	doc, found = ids.folded[fold(id)]
	return doc, found && doc != ambiguous
}

func fold(id string) string { return strings.ToLower(bare(id)) }

func bare(id string) string {
	id = strings.TrimSpace(id)
	if strings.HasPrefix(id, "[") && strings.HasSuffix(id, "]") {
		return id[1 : len(id)-1]
	}
	return id
}
