// Package jsonlines answers each line of a stream with one line of JSON.
package jsonlines

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"ddro/internal/table"
)

// MaxLine is the most bytes in a request.
const MaxLine = 16 << 20

// A Reply is the members of an answer's object.
type Reply map[string]any

// Serve answers requests in order until the input or the context ends. A reply repeats its request's "id".
// Whatever is wrong with a request, or goes wrong in answer, becomes the reply's "error".
func Serve[Request any](ctx context.Context, in io.Reader, out io.Writer, answer func(Request) (Reply, error)) error {
	reader := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := nextLine(ctx, reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var request Request
		var reply Reply
		id, err := decode(line, &request)
		if err == nil {
			reply, err = answer(request)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, err := io.WriteString(out, encode(id, reply, err)); err != nil {
			return err
		}
	}
}

// nextLine returns when the context ends, though the read cannot be interrupted.
func nextLine(ctx context.Context, reader *bufio.Reader) ([]byte, error) {
	var line []byte
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = readLine(reader)
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// readLine keeps little more than MaxLine of a line that is longer.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for more := true; more; {
		var part []byte
		part, more, err = reader.ReadLine()
		if errors.Is(err, io.EOF) && len(line) > 0 {
			return line, nil
		} else if err != nil {
			return nil, err
		}
		if len(line) <= MaxLine {
			line = append(line, part...)
		}
	}
	return line, nil
}

func decode(line []byte, request any) (id json.RawMessage, err error) {
	if len(line) > MaxLine {
		return nil, fmt.Errorf("the line is longer than the limit of %d MiB: send less at once", MaxLine>>20)
	}
	if !utf8.Valid(line) {
		return nil, errors.New("the line is not UTF-8")
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &members); err != nil || members == nil {
		return nil, errors.New(`write each request as one JSON object on one line, such as {"op": "search", "query": "…"}`)
	}
	id = members["id"]
	delete(members, "id")
	rest, err := json.Marshal(members)
	if err != nil {
		return id, err
	}
	decoder := json.NewDecoder(bytes.NewReader(rest))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(request)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return id, fmt.Errorf("%q cannot take a JSON %.40s", mistyped.Field, mistyped.Value)
	} else if err != nil {
		return id, fmt.Errorf("%.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return id, nil
}

func encode(id json.RawMessage, reply Reply, failure error) string {
	if failure != nil {
		reply = Reply{"error": failure.Error()}
	}
	if id != nil {
		reply["id"] = id
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil { // as for a score that is not a number
		return encode(id, nil, err)
	}
	return table.PlainJSON(line.String())
}
