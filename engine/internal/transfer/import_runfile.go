package transfer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/exchange"
	"ddro/engine/hub"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/run"
	"ddro/eval"
)

// RunFile keeps a copy of a TREC run under the corpus's own ids. It leaves the scoring to the caller,
// and gives as the Split the one that the run covers best.
func (im Importer) RunFile(ctx context.Context, options exchange.ImportOptions) (exchange.Imported, error) {
	name := options.Name
	path, err := hub.File(ctx, options.Source, options.Progress.Download)
	if err != nil {
		return exchange.Imported{}, err
	}
	rankings, err := eval.ReadRun(path)
	if err != nil {
		return exchange.Imported{}, err
	}
	first := slices.Min(slices.Collect(maps.Keys(rankings)))
	example := rankings[first][0].Doc
	hits, unknown := im.respell(rankings)
	only := options.Split
	if only == "" && unknown < hits {
		only, err = im.Corpus.RankedSplit(rankings)
		if err != nil {
			return exchange.Imported{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	split, notes := im.coverage(rankings, only)
	if split == "" {
		return exchange.Imported{}, fmt.Errorf("%s ranks none of this workspace's %s queries; its query ids look like %.40q", path, cmp.Or(only, "judged"), first)
	}
	if only != options.Split {
		notes = append(notes, fmt.Sprintf("Query ids start again in each split, and its documents answer those of %s. If it is for another, import it with --split.", only))
	}
	if unknown == hits {
		return exchange.Imported{}, fmt.Errorf("%s ranks no document of this corpus: its ids look like %.40q, and the corpus's like %.40q", path, example, im.Corpus.ID(0))
	} else if unknown > 0 {
		notes = append(notes, fmt.Sprintf("%d of its %d hits are documents that the corpus lacks. They keep their ranks.", unknown, hits))
	}

	var rows bytes.Buffer
	if err := rankings.Write(&rows, name); err != nil {
		return exchange.Imported{}, fmt.Errorf("%s: %w", path, err)
	}
	hash := cache.Key(run.External, im.Corpus.Fingerprint().Documents, rows.String()+only)[:8]
	r, err := im.Catalog.Adopt(run.Manifest{Name: name, Kind: run.External, Split: only, Settings: im.Settings}, hash, func(r *run.Run) error {
		return prepared.WriteFiles(r.Dir, map[string][]byte{retriever.RunFileName: rows.Bytes()})
	})
	if err != nil {
		return exchange.Imported{}, err
	}
	imported := im.imported(r, notes)
	imported.Split = split
	return imported, nil
}

// coverage gives the held-out split that the rankings cover best, or failing that train, or "". They
// may be for only one split.
func (im Importer) coverage(rankings eval.Run, only string) (best string, notes []string) {
	most, meant := 0.0, map[[2]string]bool{}
	for _, query := range im.Corpus.Judged(only) {
		meant[[2]string{query.ID, query.Text}] = true
	}
	for _, split := range []string{corpus.Dev, corpus.Test, corpus.Train} {
		queries, ranked := im.Corpus.Split(split), 0
		for _, query := range queries {
			if meant[[2]string{query.ID, query.Text}] {
				ranked += min(1, len(rankings[query.ID]))
			}
		}
		if share := float64(ranked) / float64(max(1, len(queries))); share > most && (split != corpus.Train || best == "") {
			best, most = split, share
		}
		if split != corpus.Train && ranked < len(queries) {
			notes = append(notes, fmt.Sprintf("It ranks %d of the %d %s queries. The others score 0.", ranked, len(queries), split))
		}
	}
	return best, notes
}

// respell gives hits the corpus's spelling of their ids, keeping the higher of two that then agree.
func (im Importer) respell(rankings eval.Run) (hits, unknown int) {
	ids := interchange.NewIDs(im.Corpus)
	for query, ranked := range rankings {
		seen, kept := map[string]bool{}, ranked[:0]
		for _, hit := range ranked {
			if doc, found := ids.Find(hit.Doc); found {
				hit.Doc = im.Corpus.ID(doc)
			} else {
				unknown++
			}
			hits++
			if !seen[hit.Doc] {
				seen[hit.Doc], kept = true, append(kept, hit)
			}
		}
		rankings[query] = kept
	}
	return hits, unknown
}
