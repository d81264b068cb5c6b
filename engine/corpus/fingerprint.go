package corpus

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"slices"
)

// Fingerprint holds hashes of the parsed content, so a file's name, format,
// encoding and line ends play no part. The order of the documents does. The splits
// are hashed before their wordings are separated.
type Fingerprint struct {
	Documents string `toml:"documents" json:"documents"`
	Train     string `toml:"train" json:"train"`
	Dev       string `toml:"dev" json:"dev"`
	Test      string `toml:"test" json:"test"`
}

// Changed names the parts that differ from old: "documents", "train queries", "dev queries", "test queries".
func (f Fingerprint) Changed(old Fingerprint) []string {
	var changed []string
	for _, part := range []struct{ name, now, before string }{
		{"documents", f.Documents, old.Documents},
		{"train queries", f.Train, old.Train},
		{"dev queries", f.Dev, old.Dev},
		{"test queries", f.Test, old.Test},
	} {
		if part.now != part.before {
			changed = append(changed, part.name)
		}
	}
	return changed
}

// NoQueries is the hash of an empty split.
func NoQueries() string { return digest(sha256.New()) }

func (c *Corpus) hashSplit(s split) string {
	h := sha256.New()
	for _, query := range s.Queries {
		grades := c.grades(s, query)
		hashStrings(h, query.ID, query.Text, fmt.Sprint(len(grades)))
		for _, id := range slices.Sorted(maps.Keys(grades)) {
			hashStrings(h, id, fmt.Sprint(grades[id]))
		}
	}
	return digest(h)
}

func hashStrings(h hash.Hash, values ...string) {
	for _, value := range values {
		fmt.Fprintf(h, "%d:%s", len(value), value)
	}
}

func digest(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)[:12]) }
