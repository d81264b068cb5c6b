package tabular

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"ddro/internal/textfile"
)

const mebibyte = 1 << 20

// count returns the number of rows of a file with this name and content.
func count(t *testing.T, name string, content []byte) (rows int, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = Read(path, Format{Start: StartAtID}, func(Row) error {
		rows++
		return nil
	})
	return rows, err
}

func wantRefusal(t *testing.T, name string, content []byte, want string) {
	t.Helper()
	if _, err := count(t, name, content); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %.200v, want %q", name, err, want)
	}
}

func TestJSONLimitsARecordAndNotALine(t *testing.T) {
	text := `"` + strings.Repeat("a", mebibyte) + `"`
	if rows, err := count(t, "wide.json", []byte("["+strings.Repeat(text+",", 65)+text+"]")); rows != 66 || err != nil {
		t.Errorf("got %d rows, %v", rows, err)
	}
	wantRefusal(t, "open.json", []byte(`["`+strings.Repeat("a", textfile.MaxLine+mebibyte)), "limit of 64 MiB")
}

func TestWorkbooksThatExpandTooFarAreRefused(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	sheet, err := archive.Create("xl/worksheets/sheet1.xml")
	for i := 0; i < 129 && err == nil; i++ {
		_, err = io.WriteString(sheet, strings.Repeat(" ", mebibyte))
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, "packed.xlsx", packed.Bytes(), "unzip size exceeds")

	book, long := excelize.NewFile(), strings.Repeat("a", excelize.TotalCellChars)
	for i := range 4200 {
		cell, _ := excelize.CoordinatesToCellName(1, i+1)
		err = errors.Join(err, book.SetCellStr("Sheet1", cell, long))
	}
	shared, saveErr := book.WriteToBuffer()
	if err := errors.Join(err, saveErr); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, "shared.xlsx", shared.Bytes(), "passes the limit")
	wantRefusal(t, "text.xlsx", []byte("id,text"), "not an Excel workbook")
}

func TestParquetThatExpandsTooFarIsRefused(t *testing.T) {
	type row struct {
		Text string `parquet:"text,dict,zstd"`
	}
	rows, long := make([]row, 2200), strings.Repeat("a", 64<<10)
	for i := range rows {
		rows[i].Text = long
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.SkipPageBounds("text")); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, "repeats.parquet", file.Bytes(), "expands to over 200 times")
}

func TestDamagedParquetNeverPanics(t *testing.T) {
	type row struct {
		ID    int64
		Words []string
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{1, []string{"a", "b"}}, {2, nil}}); err != nil {
		t.Fatal(err)
	}
	if rows, err := count(t, "whole.parquet", file.Bytes()); rows != 2 || err != nil {
		t.Fatalf("got %d rows, %v", rows, err)
	}
	for at := range file.Len() {
		damaged := bytes.Clone(file.Bytes())
		damaged[at] ^= 0x55
		if _, err := count(t, "damaged.parquet", damaged); err != nil && !strings.Contains(err.Error(), "damaged.parquet") {
			t.Errorf("byte %d: the error names no file: %v", at, err)
		}
	}
}
