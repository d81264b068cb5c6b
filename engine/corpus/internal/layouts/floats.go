package layouts

import "ddro/internal/tabular"

// floatIDs drops the ".0" that a data frame adds to a column of whole numbers. It does so only if
// the first ids all have it, so that the sections 1.0, 1.1 and 2.0 keep their names.
type floatIDs struct {
	emit           func(Document) error
	held           []Document
	decided, trims bool
}

const floatsToDecide = 32

func (f *floatIDs) add(document Document) error {
	if f.decided {
		if f.trims {
			document.ID = tabular.WholeNumber(document.ID)
		}
		return f.emit(document)
	}
	f.held = append(f.held, document)
	f.trims = tabular.WholeNumber(document.ID) != document.ID
	if f.trims && len(f.held) < floatsToDecide {
		return nil
	}
	return f.flush()
}

// flush passes on the documents that are held.
func (f *floatIDs) flush() error {
	held := f.held
	f.held, f.decided = nil, true
	for _, document := range held {
		if err := f.add(document); err != nil {
			return err
		}
	}
	return nil
}
