package interchange

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strconv"
)

const npyMagic = "\x93NUMPY"

var (
	npyType    = regexp.MustCompile(`'descr':\s*'([<>])f([248])'`)
	npyShape   = regexp.MustCompile(`'shape':\s*\((\d{1,9}),\s*(\d{1,9}),?\s*\)`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*True`)
)

type npyHeader struct {
	length        int // of all that comes before the numbers
	rows, columns int
	size          int // of one number
	order         binary.ByteOrder
	byColumn      bool
}

func readNPY(path string, ids IDs) ([]float32, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source := bufio.NewReaderSize(file, 1<<16)
	h, err := readNPYHeader(source)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; write it with numpy.save, from floats of the shape (documents, width)", path, err)
	case h.rows != ids.Len():
		return nil, fmt.Errorf("%s has %d rows, and the corpus has %d documents; give each a row, in the corpus's order", path, h.rows, ids.Len())
	case h.columns < 1 || h.columns > maxWidth:
		return nil, fmt.Errorf("%s has %d columns, and must have from 1 to %d", path, h.columns, maxWidth)
	}
	if want := int64(h.length + h.rows*h.columns*h.size); info.Size() != want {
		return nil, fmt.Errorf("%s has %d bytes, and its header calls for %d; copy or save it again", path, info.Size(), want)
	}
	vectors, number := make([]float32, h.rows*h.columns), make([]byte, h.size)
	for i := range vectors {
		if _, err := io.ReadFull(source, number); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if h.byColumn {
			i = i%h.rows*h.columns + i/h.rows
		}
		vectors[i] = h.decode(number)
	}
	return vectors, nil
}

func readNPYHeader(source *bufio.Reader) (h npyHeader, err error) {
	start, err := source.Peek(12)
	if err != nil || string(start[:len(npyMagic)]) != npyMagic {
		return h, errors.New("not a .npy file")
	}
	h.length = 10 + int(binary.LittleEndian.Uint16(start[8:]))
	if start[6] > 1 {
		h.length = 12 + int(binary.LittleEndian.Uint32(start[8:]))
	}
	text, err := source.Peek(h.length)
	if err != nil {
		return h, errors.New("its header is cut short")
	}
	kind, shape := npyType.FindSubmatch(text), npyShape.FindSubmatch(text)
	if kind == nil || shape == nil {
		return h, fmt.Errorf("it holds %.80q", text[10:])
	}
	h.size, h.order, h.byColumn = int(kind[2][0]-'0'), binary.LittleEndian, npyFortran.Match(text)
	if kind[1][0] == '>' {
		h.order = binary.BigEndian
	}
	h.rows, _ = strconv.Atoi(string(shape[1])) // nine digits at most
	h.columns, _ = strconv.Atoi(string(shape[2]))
	_, err = source.Discard(h.length)
	return h, err
}

func (h npyHeader) decode(number []byte) float32 {
	switch h.size {
	case 8:
		return float32(math.Float64frombits(h.order.Uint64(number)))
	case 4:
		return math.Float32frombits(h.order.Uint32(number))
	}
	half := uint32(h.order.Uint16(number))
	bits := half>>15<<31 | half&0x7fff<<13
	if half&0x7c00 == 0x7c00 { // infinite, or not a number
		return math.Float32frombits(bits | 0x7f800000)
	}
	return math.Float32frombits(bits) * 0x1p112 // the difference between the exponents' biases
}
