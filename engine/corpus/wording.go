package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A wording is the same for texts that differ only in letter case, spacing, punctuation and Unicode
// form. Runs store the wordings that they learnt, so another definition needs a migration.
type wording uint64

func wordingOf(text string) wording {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.P, unicode.Sk, unicode.Cf) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKC.String(text)))
	sum := sha256.Sum256([]byte(bare))
	return wording(binary.BigEndian.Uint64(sum[:]))
}

// Wordings is a set of texts, whatever their letter case, spacing and punctuation. It holds only hashes.
type Wordings map[wording]bool

// WordingsOf gives the wordings of some queries.
func WordingsOf(queries []Query) Wordings {
	w := make(Wordings, len(queries))
	for _, query := range queries {
		w[wordingOf(query.Text)] = true
	}
	return w
}

// Has reports whether the set has this text's wording.
func (w Wordings) Has(text string) bool { return len(w) > 0 && w[wordingOf(text)] }

const wordingsHeader = "ddro wordings 1\n"

// Bytes gives a header, then each hash on a line, in order.
func (w Wordings) Bytes() []byte {
	data := []byte(wordingsHeader)
	for _, hash := range slices.Sorted(maps.Keys(w)) {
		data = fmt.Appendf(data, "%016x\n", hash)
	}
	return data
}

// ParseWordings reads what Bytes gives.
func ParseWordings(data []byte) (Wordings, error) {
	lines, found := bytes.CutPrefix(data, []byte(wordingsHeader))
	if !found {
		return nil, fmt.Errorf("it does not start with %q", wordingsHeader)
	}
	w := Wordings{}
	for line := range bytes.FieldsSeq(lines) {
		hash, err := strconv.ParseUint(string(line), 16, 64)
		if err != nil {
			return nil, fmt.Errorf("%.20q is not a hash", line)
		}
		w[wording(hash)] = true
	}
	return w, nil
}

// HeldOut gives the wordings of dev and test, which nothing may be trained on.
func (c *Corpus) HeldOut() Wordings {
	return WordingsOf(slices.Concat(c.splits[Dev].Queries, c.splits[Test].Queries))
}

// Candidates gives the training queries before those with a wording of dev or test were taken out.
func (c *Corpus) Candidates() []Query {
	if all, separated := c.splits[candidates]; separated {
		return slices.Clone(all.Queries)
	}
	return c.Split(Train)
}

// TrainingOn returns a view of the corpus whose training queries are the Candidates with these wordings,
// so that a run resumes on the queries that it began with. It is valid until c is closed.
func (c *Corpus) TrainingOn(learnt Wordings) *Corpus {
	view := *c
	view.splits = maps.Clone(c.splits)
	queries := slices.DeleteFunc(c.Candidates(), func(query Query) bool { return !learnt.Has(query.Text) })
	view.splits[Train] = split{Queries: queries, Missing: c.splits[Train].Missing}
	return &view
}
