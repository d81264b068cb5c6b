package docid

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"ddro/internal/table"
)

const (
	maxLine  = 1 << 20
	rowShape = "a row looks like [d108472]<TAB>594,858,1"
)

// Write writes the table in the format of the paper's authors, one row a
// document: [d108472]<TAB>594,858,1. An id that is not plain text, such as one with a
// tab, a line break or an escape code, is written as a quoted Go string instead of in brackets.
func (t *Table) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var row []byte
	for i, doc := range t.docs {
		if needsQuotes(doc) {
			row = strconv.AppendQuote(row[:0], doc)
		} else {
			row = append(append(append(row[:0], '['), doc...), ']')
		}
		separator := byte('\t')
		for _, token := range t.Docid(i) {
			row = strconv.AppendInt(append(row, separator), int64(token), 10)
			separator = ','
		}
		row = append(row, '\n')
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

func needsQuotes(doc string) bool {
	return table.Plain(doc) != doc
}

// ReadTable reads the format that [Table.Write] writes, from UTF-8 text such as
// textfile.Open gives; name is the file's name in errors. The brackets are
// optional, and padding after a docid's EOS is dropped.
func ReadTable(r io.Reader, name string) (*Table, error) {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	t := &Table{starts: []int{0}}
	var lines []int
	line := 0
	for scanner.Scan() {
		line++
		row := bytes.TrimSpace(scanner.Bytes())
		if len(row) == 0 {
			continue
		}
		if bytes.IndexByte(row, '\r') >= 0 {
			return nil, fmt.Errorf("%s:%d: lines end in a bare carriage return; save the file with LF or CRLF line ends", name, line)
		}
		if err := t.appendRow(row); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		lines = append(lines, line)
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d: the line is longer than %d bytes; %s", name, line+1, maxLine, rowShape)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if t.Len() == 0 {
		return nil, fmt.Errorf("%s: no docids; %s", name, rowShape)
	}
	if first, again, found := repeated(t.docs); found {
		return nil, fmt.Errorf("%s:%d: document %q already has a docid on line %d; keep one row", name, lines[again], t.docs[again], lines[first])
	}
	return t, nil
}

func (t *Table) appendRow(row []byte) error {
	tab := bytes.LastIndexByte(row, '\t')
	if tab < 0 {
		return fmt.Errorf("no tab between a document and its tokens in %.40q; %s", row, rowShape)
	}
	doc, err := parseDoc(string(bytes.TrimSpace(row[:tab])))
	if err != nil {
		return err
	}
	var buffer [maxLength]int32
	docid, err := parseDocid(buffer[:0], bytes.Trim(row[tab+1:], `" `))
	if err != nil {
		return err
	}
	if len(t.tokens)+len(docid) > cap(t.tokens) { // append alone would copy a large table many times
		t.tokens = append(make([]int32, 0, 2*cap(t.tokens)+maxLength), t.tokens...)
	}
	t.docs = append(t.docs, doc)
	t.tokens = append(t.tokens, docid...)
	t.starts = append(t.starts, len(t.tokens))
	return nil
}

func parseDoc(field string) (string, error) {
	if strings.HasPrefix(field, `"`) {
		doc, err := strconv.Unquote(field)
		if err != nil {
			return "", fmt.Errorf("the document id %.40q is badly quoted; %s", field, rowShape)
		}
		if needsQuotes(doc) {
			return doc, nil
		}
		field = doc // a spreadsheet's quotes, around the brackets
	}
	if strings.HasPrefix(field, "[") && strings.HasSuffix(field, "]") {
		return field[1 : len(field)-1], nil
	}
	if strings.Contains(field, "\t") {
		return "", fmt.Errorf("more than two columns in %.40q; %s", field, rowShape)
	}
	return field, nil
}

func parseDocid(docid []int32, list []byte) ([]int32, error) {
	padding := 0 // zeros since an EOS, which count only if a token follows
	for len(list) > 0 {
		token, rest, ok := cutToken(list)
		if !ok {
			field, _, _ := bytes.Cut(list, []byte(","))
			return nil, fmt.Errorf("%.20q is not a token id; %s", field, rowShape)
		}
		list = rest
		if token == pad && len(docid) > 0 && docid[len(docid)-1] == eos {
			padding++
			continue
		}
		if len(docid)+padding >= maxLength {
			return nil, fmt.Errorf("the docid has more than %d tokens, which is the limit", maxLength)
		}
		for ; padding > 0; padding-- {
			docid = append(docid, pad)
		}
		docid = append(docid, token)
	}
	if len(docid) == 0 {
		return nil, fmt.Errorf("the docid is empty; %s", rowShape)
	}
	return docid, nil
}

// cutToken reads a number and the comma after it.
func cutToken(list []byte) (token int32, rest []byte, ok bool) {
	var value int64
	i := 0
	for ; i < len(list) && list[i]-'0' <= 9 && value <= math.MaxInt32; i++ {
		value = 10*value + int64(list[i]-'0')
	}
	if i == 0 || value > math.MaxInt32 || i < len(list) && list[i] != ',' {
		return 0, nil, false
	}
	for i++; i < len(list) && list[i] == ' '; i++ {
	}
	return int32(value), list[min(i, len(list)):], true
}
