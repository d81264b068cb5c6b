package tabular

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"ddro/internal/textfile"
)

var errEnough = errors.New("enough rows were read")

// readWorkbook reads one sheet of those that the format asks for: the first with a header that it knows,
// or else the first with rows.
func readWorkbook(path string, format Format, each func(Row) error) (form string, err error) {
	book, err := openWorkbook(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = book.Close() }()
	var sheets []string
	var openings []cutting
	for _, sheet := range book.GetSheetList() {
		opening, err := book.opening(sheet)
		if err != nil {
			return "", err
		}
		if visible, _ := book.GetSheetVisible(sheet); visible && len(opening.rows) > 0 {
			sheets, openings = append(sheets, sheet), append(openings, opening)
		}
	}
	if len(sheets) == 0 {
		return "", nil
	}
	at := chooseSheet(sheets, openings, format)
	s, found, err := findHeader(openings[at:at+1], format)
	if !found {
		s, err = findStart(openings[at:at+1], format)
	}
	if err != nil {
		return "", err
	}
	form = s.describe(fmt.Sprintf("Excel, sheet %q", sheets[at]), openings[at].rows[0].Line)
	if len(sheets) > 1 {
		form += "; other sheets: " + strings.Join(slices.Concat(sheets[:at], sheets[at+1:]), ", ")
	}
	return form, book.rows(sheets[at], func(row Row) error {
		row.Width = max(row.Width, s.width) // A sheet does not store the empty cells that end a row.
		if s.header != nil && len(row.Cells) > s.width {
			row = row.with(row.Cells[:s.width]) // a remark in the margin
		}
		return s.emit(row, each)
	})
}

func chooseSheet(sheets []string, openings []cutting, format Format) int {
	byName := format.IsSheet != nil && slices.ContainsFunc(sheets, format.IsSheet)
	for i, sheet := range sheets {
		_, found, _ := findHeader(openings[i:i+1], format)
		if found && (!byName || format.IsSheet(sheet)) {
			return i
		}
	}
	if byName {
		return slices.IndexFunc(sheets, format.IsSheet)
	}
	return 0
}

// Sheets returns the names of a workbook's sheets. Any other file has none.
func Sheets(path string) []string {
	if textfile.Extension(path) != ".xlsx" {
		return nil
	}
	book, err := openWorkbook(path)
	if err != nil {
		return nil // Read says why.
	}
	defer func() { _ = book.Close() }()
	return book.GetSheetList()
}

type workbook struct {
	*excelize.File
	path  string
	limit int64
}

func openWorkbook(path string) (workbook, error) {
	info, err := os.Stat(path)
	if err != nil {
		return workbook{}, err
	}
	book := workbook{path: path, limit: textfile.ExpansionLimit(info.Size())}
	err = withoutPanic(func() (err error) {
		book.File, err = excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: book.limit})
		return err
	})
	if err != nil && book.File != nil {
		_ = book.Close()
	}
	if err != nil {
		return book, book.unreadable(err)
	}
	return book, nil
}

func (b workbook) unreadable(cause error) error {
	return fmt.Errorf("%s: not an Excel workbook, or one that expands to over %d times its size (%w); save it as CSV", b.path, textfile.MaxExpansion, cause)
}

func (b workbook) opening(sheet string) (cutting, error) {
	opening := cutting{separator: '\t'}
	err := b.rows(sheet, func(row Row) error {
		opening.rows = append(opening.rows, row)
		if len(opening.rows) == openingRows {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return opening, err
}

// rows calls each for the rows that are not empty. Numbers are as stored, not as a cell's format shows them.
func (b workbook) rows(sheet string, each func(Row) error) error {
	rows, err := b.Rows(sheet)
	if err != nil {
		return b.unreadable(err)
	}
	defer func() { _ = rows.Close() }()
	for number, total := 1, int64(0); rows.Next(); number++ {
		var cells []string
		err := withoutPanic(func() (err error) {
			cells, err = rows.Columns(excelize.Options{RawCellValue: true})
			return err
		})
		if err != nil {
			return b.unreadable(err)
		}
		size := len(cells)
		for _, cell := range cells {
			size += len(cell)
		}
		total += int64(size) // Shared strings repeat a text at no cost.
		if total > b.limit || size > textfile.MaxLine {
			return b.unreadable(fmt.Errorf("row %d passes the limit", number))
		}
		row := Row{Line: number, Separator: '\t'}.with(cells)
		if len(row.Cells) == 0 {
			continue
		}
		if err := each(row); err != nil {
			return err
		}
	}
	if err := rows.Error(); err != nil {
		return b.unreadable(err)
	}
	return nil
}
