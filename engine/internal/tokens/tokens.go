// Package tokens keeps a corpus as a tokenizer spells it, in a mapped file.
package tokens

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
	"ddro/engine/corpus/mapped"
)

const (
	topTerms = 16   // tf-idf words a document
	chunk    = 1024 // documents tokenised between two writes
	fields   = 3    // title, body and terms
)

// Store is safe for concurrent readers.
type Store struct {
	file    *mapped.File
	tokens  []int32
	offsets []uint64 // where each document's fields start, and the last one's end
}

// Open maps the store with this key under dir, first building it if need be. The key must name the
// documents, the tokenizer and the index's stemming.
func Open(ctx context.Context, dir, key string, c *corpus.Corpus, index *bm25.Index, encode func(string) []int32, progress func(done int)) (*Store, error) {
	file, err := mapped.Open(filepath.Join(dir, "tokens", key), mapped.Format{Kind: "tokens", Version: 1}, key, func(w *mapped.Writer) error {
		offsets := []uint64{0}
		w.Begin("tokens")
		for start := 0; start < c.Len() && ctx.Err() == nil; start += chunk {
			progress(start)
			for _, doc := range encodeAll(c, index, encode, start, min(chunk, c.Len()-start)) {
				for _, field := range doc {
					mapped.Append(w, cast[uint32](field))
					offsets = append(offsets, offsets[len(offsets)-1]+uint64(len(field)))
				}
			}
		}
		mapped.Put(w, "offsets", offsets)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return &Store{file, cast[int32](mapped.Section[uint32](file, "tokens")), mapped.Section[uint64](file, "offsets")}, nil
}

// One is a store of a single document, in memory. It is not to be closed.
func One(c *corpus.Corpus, index *bm25.Index, encode func(string) []int32, doc int) *Store {
	s := &Store{offsets: []uint64{0}}
	for _, field := range encodeAll(c, index, encode, doc, 1)[0] {
		s.tokens = append(s.tokens, field...)
		s.offsets = append(s.offsets, uint64(len(s.tokens)))
	}
	return s
}

func encodeAll(c *corpus.Corpus, index *bm25.Index, encode func(string) []int32, start, n int) [][fields][]int32 {
	docs, workers := make([][fields][]int32, n), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < n; i += workers {
				doc := c.Document(start + i)
				docs[i] = [fields][]int32{encode(doc.Title), encode(doc.Text), encode(strings.Join(index.Terms(start+i, topTerms), " "))}
			}
		})
	}
	group.Wait()
	return docs
}

func cast[To, From int32 | uint32](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// Close unmaps the store, after which nothing that it returned may be read.
func (s *Store) Close() error { return s.file.Close() }

// Len is the number of documents.
func (s *Store) Len() int { return len(s.offsets) / fields }

// Text gives the title's tokens and then the body's, and how many are the title's.
func (s *Store) Text(doc int) (tokens []int32, title int) {
	at := s.offsets[doc*fields:]
	return s.tokens[at[0]:at[2]:at[2]], int(at[1] - at[0])
}

// Terms gives the tokens of the document's top tf-idf words.
func (s *Store) Terms(doc int) []int32 {
	at := s.offsets[doc*fields:]
	return s.tokens[at[2]:at[3]:at[3]]
}
