package interchange

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ddro/internal/tabular"
)

const (
	maxWidth       = 1 << 14
	embeddingShape = "a row looks like [d108472]<TAB>0.12,-0.5,0.33"
)

// ReadEmbeddings gives every document's vector, end to end in the corpus's order. A .npy file has a row
// for each document in that order. Any other has rows of an id and numbers, and may have more than are needed.
func ReadEmbeddings(path string, ids IDs) ([]float32, error) {
	read := readEmbeddingRows
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		read = readNPY
	}
	vectors, err := read(path, ids)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(vectors, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }); at >= 0 {
		return nil, fmt.Errorf("%s: the embedding of document %q holds %v; compute it again, in fp32", path, ids.ID(at/(len(vectors)/ids.Len())), vectors[at])
	}
	return vectors, nil
}

func readEmbeddingRows(path string, ids IDs) ([]float32, error) {
	rows, lines := make([][]float32, ids.Len()), make([]int, ids.Len())
	first := -1
	_, err := tabular.Read(path, tabular.Format{Start: tabular.StartAtID}, func(row tabular.Row) (err error) {
		doc, found := ids.Find(row.Cell(0))
		if !found || len(row.Cells) < 2 {
			return nil
		}
		if lines[doc] != 0 {
			return fmt.Errorf("document %q already has an embedding on line %d; keep one row", ids.ID(doc), lines[doc])
		}
		rows[doc], err = parseVector(row.Cells[1:])
		if err != nil {
			return err
		}
		lines[doc] = row.Line
		if first < 0 {
			first = doc
		}
		if len(rows[doc]) != len(rows[first]) {
			return fmt.Errorf("%d numbers, where line %d has %d; give every row as many", len(rows[doc]), lines[first], len(rows[first]))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if doc := slices.Index(lines, 0); doc >= 0 {
		lacking := len(slices.DeleteFunc(lines, func(line int) bool { return line != 0 }))
		return nil, fmt.Errorf("%s has no embedding for %d of the %d documents, such as %q; %s", path, lacking, ids.Len(), ids.ID(doc), embeddingShape)
	}
	return slices.Concat(rows...), nil
}

// parseVector takes a number a cell, or all of them in one.
func parseVector(numbers []string) ([]float32, error) {
	if len(numbers) == 1 {
		list := strings.Trim(numbers[0], "[]")
		numbers = strings.Split(list, ",")
		if len(numbers) == 1 {
			numbers = strings.Fields(list)
		}
	}
	if len(numbers) == 0 {
		return nil, errors.New("the embedding is empty; " + embeddingShape)
	}
	if len(numbers) > maxWidth {
		return nil, fmt.Errorf("%d numbers, and the limit is %d", len(numbers), maxWidth)
	}
	vector := make([]float32, len(numbers))
	for i, number := range numbers {
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 32)
		if err != nil {
			return nil, fmt.Errorf("%.20q is not a number with a decimal point; %s", number, embeddingShape)
		}
		vector[i] = float32(value)
	}
	return vector, nil
}
