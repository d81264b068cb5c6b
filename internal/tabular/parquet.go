package tabular

import (
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"ddro/internal/textfile"
)

// readParquet holds a page of each column at a time.
func readParquet(path string, each func(Row) error) (err error) {
	damaged := func(cause any) error {
		return fmt.Errorf("%s: not a whole Parquet file (%v); download it again, with Git LFS if it is from a repository", path, cause)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var reader *parquet.GenericReader[any]
	limit, declared := textfile.ExpansionLimit(info.Size()), int64(0)
	err = withoutPanic(func() error {
		content, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err == nil {
			reader, declared = parquet.NewGenericReader[any](content), declaredSize(content)
		}
		return err
	})
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = reader.Close() }()

	// A dictionary repeats a value at no cost, so what the rows hold is counted too.
	for number, total := 1, int64(0); max(declared, total) <= limit; number++ {
		var row [1]any
		count := 0
		err := withoutPanic(func() (err error) {
			count, err = reader.Read(row[:])
			return err
		})
		if count == 0 && errors.Is(err, io.EOF) {
			return nil
		}
		if count == 0 || err != nil && !errors.Is(err, io.EOF) {
			return damaged(err)
		}
		size := 0
		value := plainValue(row[0], &size)
		if size > textfile.MaxLine {
			return At(number, fmt.Errorf("the row passes the limit of %d MiB", textfile.MaxLine>>20))
		}
		total += int64(size)
		if err := each(ValueRow(number, value)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s: expands to over %d times its size; if that is right, save it as JSON Lines", path, textfile.MaxExpansion)
}

// declaredSize is the size of the pages once decompressed, and a byte for each value.
func declaredSize(file *parquet.File) (size int64) {
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			size += max(0, column.MetaData.TotalUncompressedSize) + max(0, column.MetaData.NumValues)
		}
	}
	return size
}

// plainValue gives a value the types that JSON would, and adds its bytes to size.
func plainValue(value any, size *int) any {
	*size++
	switch value := value.(type) {
	case []byte:
		*size += len(value)
		if utf8.Valid(value) {
			return string(value)
		}
	case string:
		*size += len(value)
		if !utf8.ValidString(value) {
			return []byte(value) // no text, and so refused if it is asked for
		}
	case []any:
		for i, item := range value {
			value[i] = plainValue(item, size)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = plainValue(member, size)
		}
	}
	return value
}

// withoutPanic returns as an error the panic with which a library meets some damaged files.
func withoutPanic(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return call()
}
