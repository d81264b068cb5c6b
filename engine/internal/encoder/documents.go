package encoder

import (
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"time"

	"ddro/engine/corpus"
	"ddro/engine/internal/models"
	"ddro/engine/progress"
	"ddro/engine/sentence"
	"ddro/engine/team"
)

// saveEvery bounds the work that a kill loses.
var saveEvery = 30 * time.Second

// Documents gives the vector of each of a corpus's documents, end to end. They are kept in cacheDir by
// their texts, so it embeds only what is new, and goes on from wherever it was interrupted.
func Documents(ctx context.Context, e Encoder, c *corpus.Corpus, cacheDir string, report progress.Reporter) ([]float32, error) {
	s := &store{dir: filepath.Join(cacheDir, "vectors", e.Key()), width: e.Width()}
	whole := "corpus-" + c.Fingerprint().Documents
	if vectors, ok := s.whole(whole, c.Len()); ok {
		return vectors, nil
	}
	unlock, err := s.lock(ctx, report)
	if err != nil {
		return nil, err
	}
	defer unlock()

	hashes := make([]textHash, c.Len())
	firsts := map[textHash]int{} // the first document that has each text
	for doc := range hashes {
		sum := sha256.Sum256([]byte(text(c, doc)))
		hashes[doc] = textHash(sum[:])
		if _, seen := firsts[hashes[doc]]; !seen {
			firsts[hashes[doc]] = doc
		}
	}
	vectors := make([]float32, c.Len()*s.width)
	found := s.recall(firsts, vectors)
	var missing []int
	for doc, hash := range hashes {
		if firsts[hash] == doc && !found[doc] {
			missing = append(missing, doc)
		}
	}

	done := report.Task("embedding documents", c.Len())
	err = embed(ctx, e, c, missing, func(left int) { done(c.Len() - left) }, func(docs []int, embedded []float32) error {
		own := make([]textHash, len(docs))
		for i, doc := range docs {
			own[i] = hashes[doc]
			copy(s.row(vectors, doc), s.row(embedded, i))
		}
		return s.addPart(own, embedded)
	})
	if err != nil {
		return nil, err
	}
	for doc, hash := range hashes {
		copy(s.row(vectors, doc), s.row(vectors, firsts[hash]))
	}
	return vectors, s.consolidate(whole, hashes, vectors)
}

func text(c *corpus.Corpus, doc int) string { return models.Texts(c, doc, doc+1)[0] }

// embed hands the vectors of some documents to save, now and then and whenever it stops.
func embed(ctx context.Context, e Encoder, c *corpus.Corpus, docs []int, progress func(left int), save func(docs []int, vectors []float32) error) error {
	if len(docs) == 0 {
		return nil
	}
	e, err := Share(ctx, e)
	if err != nil {
		return err
	}
	defer e.Close()
	var unsaved []float32
	saved, savedAt, processes := 0, time.Now(), team.From(ctx).Processes()
	// A step grows until it takes about a second: a CPU then shows progress, and a GPU is kept busy.
	for done, step := 0, 8*processes; done < len(docs); {
		progress(len(docs) - done)
		var texts []string
		for _, doc := range docs[done:min(done+step, len(docs))] {
			texts = append(texts, text(c, doc))
		}
		began := time.Now()
		vectors, err := e.Encode(ctx, sentence.Document, texts)
		if err != nil {
			return errors.Join(err, save(docs[saved:done], unsaved))
		}
		if time.Since(began) < time.Second/2 {
			step = min(2*step, 4096*processes)
		}
		unsaved, done = append(unsaved, vectors...), done+len(texts)
		if done == len(docs) || time.Since(savedAt) >= saveEvery {
			if err := save(docs[saved:done], unsaved); err != nil {
				return err
			}
			unsaved, saved, savedAt = nil, done, time.Now()
		}
	}
	return nil
}
