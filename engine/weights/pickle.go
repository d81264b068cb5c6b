package weights

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
)

// The opcodes that torch.save uses, by what follows them.
const (
	bareOpcodes     = "()}]NQRabestu\x81\x85\x86\x87\x88\x89"
	oneByteOpcodes  = "\x80Khq"
	fourByteOpcodes = "Jjr"
)

// pickleLength finds where a pickle ends. The library allocates whatever length a pickle claims, so
// each is held to the file's size here first.
func pickleLength(data []byte) (int, error) {
	at := 0
	for at < min(len(data), maxHeader) {
		opcode, rest := data[at], data[at+1:]
		switch at++; {
		case opcode == '.':
			return at, nil
		case strings.IndexByte(bareOpcodes, opcode) >= 0:
		case strings.IndexByte(oneByteOpcodes, opcode) >= 0:
			at++
		case opcode == 'M':
			at += 2
		case strings.IndexByte(fourByteOpcodes, opcode) >= 0:
			at += 4
		case opcode == 'G':
			at += 8
		case len(rest) < 4:
			at = len(data)
		case opcode == 'U' || opcode == 0x8a:
			at += 1 + int(rest[0])
		case opcode == 'X' || opcode == 'T':
			at += 4 + int(binary.LittleEndian.Uint32(rest))
		case opcode == 'c': // a module and a name, each a line
			for range 2 {
				_, after, _ := bytes.Cut(data[at:], []byte("\n"))
				at = len(data) - len(after)
			}
		default:
			return 0, fmt.Errorf("not weights as torch.save writes them by default (pickle opcode %#x): save them as safetensors", opcode)
		}
	}
	if at < len(data) {
		return 0, fmt.Errorf("the list of tensors is past the limit of %d MB", maxHeader>>20)
	}
	return 0, truncated("its list of tensors breaks off")
}

// A refusal marks an error as ours, so that it is reported as it is and not as a damaged pickle.
type refusal struct{ error }

// unpickle reads the first pickle in data. It runs nothing: a name in the pickle is looked up in
// torchNames, and any other is refused.
func unpickle(data []byte, storages storages) (value any, rest []byte, err error) {
	length, err := pickleLength(data)
	if err != nil {
		return nil, nil, err
	}
	defer func() { // the library, and the functions that it calls here, panic on a value of the wrong type
		if recover() != nil {
			err = truncated("its list of tensors is malformed")
		}
	}()
	unpickler := pickle.NewUnpickler(bytes.NewReader(data[:length]))
	unpickler.PersistentLoad = storages.declare
	unpickler.FindClass = func(module, name string) (any, error) {
		if known, ok := torchNames[module+"."+name]; ok {
			return known, nil
		}
		return nil, refusal{fmt.Errorf("it calls for the Python code %.80q, and ddro runs none: save the model's state_dict() alone, or use safetensors", module+"."+name)}
	}
	value, err = unpickler.Load()
	if _, ours := errors.AsType[refusal](err); err != nil && !ours {
		err = truncated("its list of tensors is malformed")
	}
	return value, data[length:], err
}
