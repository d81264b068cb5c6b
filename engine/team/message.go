package team

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"slices"
)

type verb int

const (
	start verb = iota
	perform
	finish
	dismiss
)

// An order goes from the first process to another, which answers with a reply.
type order struct {
	Verb verb
	Job  int    // counted as they are started
	Name string // of a job that is to start
	Body []byte
}

type reply struct {
	Body    []byte
	Failure string
}

func (t *Team) toOthers(o order) []order { return slices.Repeat([]order{o}, t.Size-1) }

// exchange gives an order each to the processes after the first, calls meanwhile unless it is nil, and
// returns the bodies of their replies.
func (t *Team) exchange(orders []order, meanwhile func() error) (bodies [][]byte, failure error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, o := range orders {
		if err := t.send(i+1, o); err != nil {
			return nil, err
		}
	}
	if meanwhile != nil {
		failure = meanwhile()
	}
	for i := range orders {
		r, err := receive[reply](t, i+1)
		if err != nil {
			return nil, err
		}
		if r.Failure != "" && failure == nil {
			failure = fmt.Errorf("%s: %s", t.name(i+1), r.Failure)
		}
		bodies = append(bodies, r.Body)
	}
	return bodies, failure
}

func (t *Team) send(to int, message any) error {
	return t.await(func() error {
		data, err := encode(message)
		if err != nil {
			return err
		}
		if err := t.group.Send(to, binary.LittleEndian.AppendUint64(nil, uint64(len(data)))); err != nil {
			return err
		}
		return t.group.Send(to, data)
	})
}

func receive[T any](t *Team, from int) (none T, _ error) {
	var message T
	err := t.await(func() (err error) {
		length := make([]byte, 8)
		if err := t.group.Receive(from, length); err != nil {
			return err
		}
		data := make([]byte, binary.LittleEndian.Uint64(length))
		if err := t.group.Receive(from, data); err != nil {
			return err
		}
		message, err = decode[T](data)
		return err
	})
	if err != nil {
		return none, err
	}
	return message, nil
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
