package corpus

import (
	"errors"
	"fmt"
	"strconv"

	"ddro/engine/corpus/internal/layouts"
	"ddro/eval"
)

const progressEvery = 1000

// read adds the documents of a collection's files.
func (w *documentWriter) read(files inventory, options Options, progress func(documents int)) error {
	add := func(where string, document Document) error {
		if w.has(document.ID) {
			w.report.DuplicateDocumentIDs.add("%q at %s", document.ID, where)
			return nil
		}
		err := w.add(document)
		if w.report.Documents%progressEvery == 0 {
			progress(w.report.Documents)
		}
		return err
	}
	var err error
	if files.textFolder != "" {
		err = readTextFolder(files, options.Encoding, add)
		w.report.Files = append(w.report.Files, File{"documents", files.textFolder, "text and Markdown files"})
	} else {
		err = w.readFiles(files.documents, options, add)
	}
	if err == nil {
		progress(w.report.Documents)
	}
	return err
}

func (w *documentWriter) readFiles(paths []string, options Options, add func(where string, document Document) error) error {
	for i, path := range paths {
		layout := layouts.Of(path, options)
		found, err := layout.ReadDocuments(path, options, func(d layouts.Document) error {
			if d.ID == "" {
				d.ID, w.numbered.IsSet = strconv.Itoa(w.report.Documents+1), true
			}
			document := Document{d.ID, d.Title, d.URL, d.Text}
			if (layout.Judged || i > 0) && w.hasSame(document) {
				return nil // A passage stands beside each of its queries, or in each split's file.
			}
			return add(place(path, d.Line), document)
		})
		if err != nil {
			return err
		}
		if name := layouts.QuestionColumn(found.Unused); name != "" && i == 0 {
			w.report.note("The column %.40q was not used. If it holds queries that their rows answer, set data.query_column to it.", name)
		}
		w.numbered.Unused = found.MayBeIDs
		w.report.Files = append(w.report.Files, File{"documents", path, found.Form})
	}
	switch w.report.Documents {
	case 0:
		return fmt.Errorf("%s has queries, but not their documents; put the corpus beside it, and set data.path to that", paths[0])
	case w.report.EmptyDocuments.Count:
		return fmt.Errorf("%s: every document is empty; check which field holds the text", paths[0])
	}
	return nil
}

// numbering says whether documents were numbered from 1, for want of ids.
type numbering struct {
	IsSet  bool
	Unused []string // columns that may hold the real ids
}

// check refuses qrels that may mean other numbers, since they would judge the wrong documents.
func (n numbering) check(qrels eval.Qrels) error {
	if len(n.Unused) > 0 {
		return fmt.Errorf("the documents have no column that is known to hold their ids; if it is one of %.40q, set data.id_column to it, and else add one", n.Unused)
	}
	if !n.IsSet {
		return nil
	}
	for _, grades := range qrels {
		if _, judged := grades["0"]; judged {
			return errors.New("it judges document 0, but documents with no ids are numbered from 1; add a column of ids")
		}
	}
	return nil
}
