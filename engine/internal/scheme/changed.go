package scheme

import (
	"errors"
	"fmt"
	"io/fs"

	"ddro/docid"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/prepared"
)

// Changes compares today's documents with those of a table, which had this fingerprint.
func (s *Store) Changes(name, documents string) (changes.Changes, error) {
	return s.changed.Get(documents, func() (changes.Changes, error) {
		record, err := changes.Load(s.Dir, documents)
		if errors.Is(err, fs.ErrNotExist) {
			record, err = s.idsOf(name)
		}
		if err != nil {
			return changes.Changes{}, err
		}
		return changes.Between(record, s.Corpus), nil
	})
}

func (s *Store) idsOf(name string) (record changes.Record, err error) {
	docids, err := prepared.Read(s.Dir.Prepared(name))
	if err != nil {
		return record, err
	}
	for row := range docids.Table.Len() {
		record.IDs = append(record.IDs, docids.Table.Doc(row))
	}
	return record, nil
}

// Earlier gives a table of other documents, which had this fingerprint, with its rows in today's order.
// Those that were removed are not in it, and those that were added have no docid.
func (s *Store) Earlier(name, documents string) (*prepared.Docids, error) {
	return s.loaded.Get(name+" "+documents, func() (*prepared.Docids, error) {
		changed, err := s.Changes(name, documents)
		if err != nil {
			return nil, err
		}
		docids, err := prepared.Read(s.Dir.Prepared(name))
		if err != nil {
			return nil, err
		}
		byID := make(map[string][]int32, docids.Table.Len())
		for row := range docids.Table.Len() {
			byID[docids.Table.Doc(row)] = docids.Table.Docid(row)
		}
		ids, tokens := make([]string, s.Corpus.Len()), make([][]int32, s.Corpus.Len())
		for doc := range ids {
			ids[doc], tokens[doc] = s.Corpus.ID(doc), byID[changed.Former(doc)]
		}
		docids.Table, err = docid.NewPartialTable(ids, tokens)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", docids.Dir, err)
		}
		docids.Trie, err = docid.NewTrie(docids.Table)
		return docids, err
	})
}
