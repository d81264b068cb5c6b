// Package documents shows the collection's documents: a list that narrows to a filter, and one document's text.
package documents

import (
	"context"
	"slices"
	"strings"

	"ddro/engine/search"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/layout"
)

// Filter asks for the documents that hold every word of Text, as a []int32. Its job calls Run.
type Filter struct {
	Text       string
	Deep       bool // look in URLs, docids and text as well as in titles and ids
	Collection *collection.Collection
	Index      *search.Index // nil if there are no docids yet
}

// Run lists the documents whose id or title is the text, then those whose id or title holds its
// words, then the rest that hold them.
func (f Filter) Run(ctx context.Context, progress func(done, total int)) ([]int32, error) {
	c, whole := f.Collection, strings.ToLower(strings.TrimSpace(f.Text))
	words := strings.Fields(whole)
	var exact, named, rest []int32
	var wanted []string
	// matches takes the words that a text holds off wanted, and reports whether none is left.
	matches := func(text string) (all bool) {
		wanted = slices.DeleteFunc(wanted, func(word string) bool { return strings.Contains(text, word) })
		return len(wanted) == 0
	}
	for i, name := range c.LowerNames() {
		if i%2048 == 2047 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			progress(i, c.Len())
		}
		wanted = append(wanted[:0], words...)
		switch {
		case matches(name):
			if id, title, _ := strings.Cut(name, "\n"); id == whole || title == whole {
				exact = append(exact, int32(i))
			} else {
				named = append(named, int32(i))
			}
		case f.Deep:
			d := c.Document(i)
			if matches(strings.ToLower(d.Text)) || matches(strings.ToLower(d.URL)) || f.Index != nil && matches(strings.ToLower(f.Index.Spell(i))) {
				rest = append(rest, int32(i))
			}
		}
	}
	return slices.Concat(exact, named, rest), nil
}

// List is a list of a collection's documents that narrows as a filter is typed. Titles and ids
// are matched first, so that the list answers at once, and the text afterwards.
type List struct {
	Input      layout.Input
	Cursor     layout.Cursor
	Collection *collection.Collection
	Index      *search.Index

	narrowed    bool
	docs        []int32
	busy        bool
	done, total int
}

// Len gives the number of documents in the list.
func (d *List) Len() int {
	switch {
	case d.Collection == nil:
		return 0
	case d.narrowed:
		return len(d.docs)
	}
	return d.Collection.Len()
}

// At gives the document in a row.
func (d *List) At(row int) int {
	if d.narrowed {
		return int(d.docs[row])
	}
	return row
}

// Chosen gives the document under the cursor.
func (d *List) Chosen() (doc int, ok bool) {
	if d.Len() == 0 {
		return 0, false
	}
	return d.At(min(d.Cursor.Index, d.Len()-1)), true
}

// Narrowed reports whether only some documents are listed.
func (d *List) Narrowed() bool { return d.narrowed }

// Only lists just these documents, in place of any filter.
func (d *List) Only(docs []int32) views.Intent {
	d.Input.Set("")
	d.narrowed, d.docs, d.busy, d.Cursor.Index = true, docs, false, 0
	return views.Cancel{Intent: Filter{}}
}

// Clear lists every document again, and keeps the cursor on its own.
func (d *List) Clear() views.Intent {
	d.Input.Set("")
	return d.Edited()
}

// Edited starts filtering by what has been typed.
func (d *List) Edited() views.Intent {
	if strings.TrimSpace(d.Input.Value()) == "" || d.Collection == nil {
		d.Cursor.Index, _ = d.Chosen()
		d.narrowed, d.docs, d.busy = false, nil, false
		return views.Cancel{Intent: Filter{}}
	}
	d.busy, d.total = true, 0
	return Filter{Text: d.Input.Value(), Collection: d.Collection, Index: d.Index}
}

// Update takes the Progress and the Done of a Filter, and ignores any other message.
func (d *List) Update(msg any) views.Intent {
	switch msg := msg.(type) {
	case views.Progress:
		if f, ok := msg.Intent.(Filter); ok && f.Deep {
			d.done, d.total = msg.Done, msg.Total
		}
	case views.Done:
		f, ok := msg.Intent.(Filter)
		if !ok {
			break
		}
		d.busy = false
		if msg.Err != nil {
			return views.Say{Text: msg.Err.Error(), Failed: true}
		}
		d.narrowed, d.docs = true, msg.Value.([]int32)
		if !f.Deep {
			d.Cursor.Index, d.busy, f.Deep = 0, true, true
			return f
		}
	}
	return nil
}

// Status counts the documents, and says how far the filter has read.
func (d *List) Status() string {
	if d.Collection == nil {
		return ""
	}
	status := layout.Count(d.Collection.Len()) + " documents"
	if d.narrowed {
		status = layout.Count(len(d.docs)) + " of " + status
	}
	if d.busy && d.total > 0 {
		status += " · reading their text, " + layout.Count(100*d.done/d.total) + "%"
	}
	return status
}

// Nothing fills the list's box when it has no rows.
func (d *List) Nothing(w, h int) []string {
	if d.busy {
		return layout.Loading(w, h, "No title matches; reading the text", d.done, d.total, "")
	}
	return layout.Empty(w, h, "No document holds all those words.", "Try fewer, or `ctrl+u` in the filter to clear it.")
}
