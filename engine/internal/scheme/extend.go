package scheme

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/progress"
	"ddro/engine/text"
)

// Extend stores a table in which the documents of an earlier one, whose documents had this fingerprint,
// keep their docids, and those that were added have theirs by the same scheme.
func (s *Store) Extend(ctx context.Context, name, earlierName, documents string, recipe Recipe, report progress.Reporter) error {
	c := recipe.Settings
	if err := Check(c); err != nil {
		return err
	}
	earlier, err := s.Earlier(earlierName, documents)
	if err != nil {
		return err
	}
	changed, err := s.Changes(earlierName, documents)
	if err != nil {
		return err
	}
	from := s.material(ctx, recipe, report)
	from.Tokenizer = func(keep []string) (*text.Tokenizer, int, error) {
		tokenizer, err := s.widerTokenizer(ctx, c, earlier, changed.Fresh(s.Corpus), keep, report)
		return tokenizer, earlier.Vocabulary, err
	}
	fitted, err := schemes[c.Docid.Kind].Extend(ctx, c, from, earlier)
	if err != nil {
		return err
	}
	fitted.FittedTo = cmp.Or(earlier.FittedTo, documents)
	return s.write(name, c.Docid.Kind, fitted)
}

// widerTokenizer adds the words that only the fresh documents and their training queries have. A
// pretrained tokenizer spells those as well as any others, and stays as it is.
func (s *Store) widerTokenizer(ctx context.Context, c config.Config, earlier *prepared.Docids, fresh []bool, keep []string, report progress.Reporter) (*text.Tokenizer, error) {
	if c.Model.Base != "" {
		return earlier.Tokenizer, nil
	}
	whole, _, err := s.tokenizer(ctx, c, keep, report)
	if err != nil {
		return nil, err
	}
	wanted := whole.Encode(strings.Join(keep, " "))
	for i, isFresh := range fresh {
		if isFresh {
			doc := s.Corpus.Document(i)
			wanted = append(wanted, whole.Encode(doc.Title+" "+doc.Text)...)
		}
	}
	for _, query := range s.Corpus.Split(corpus.Train) {
		if slices.ContainsFunc(query.Best(), func(doc int) bool { return fresh[doc] }) {
			wanted = append(wanted, whole.Encode(query.Text)...)
		}
	}
	return earlier.Tokenizer.Extend(whole, wanted, earlier.Vocabulary)
}

// unassigned lists the documents that have no docid in an earlier table.
func unassigned(earlier *prepared.Docids) []int {
	return slices.DeleteFunc(everyDocument(earlier.Table.Len()), earlier.Table.Has)
}

// continueOwnTokens is newOwnTokens with all of an earlier table's docids and tokens. The tokenizer's new
// words follow those tokens, and are labelled as they are.
func continueOwnTokens(from Material, earlier *prepared.Docids, keep []string) (*ownTokens, error) {
	o, err := newOwnTokens(from, keep)
	if err != nil {
		return nil, err
	}
	o.Manifest = earlier.Manifest
	o.Labels = slices.Clone(o.Labels)
	o.FirstLabel = o.Vocabulary - len(o.Labels)
	for o.Vocabulary < o.Tokenizer.Size() {
		o.add(nil, strings.ReplaceAll(o.Tokenizer.Piece(int32(o.Vocabulary)), "▁", " "))
	}
	for doc := range o.Docids {
		o.Docids[doc] = earlier.Table.Docid(doc)
	}
	return o, nil
}
