package weights

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"path"

	"github.com/nlpodyssey/gopickle/types"
)

// readTorch reads a state dict in either of torch.save's layouts, without copying its elements.
func readTorch(data []byte, into map[string]Tensor) error {
	read := readLegacy
	if bytes.HasPrefix(data, []byte("PK")) {
		read = readArchive
	}
	root, err := read(data, storages{})
	if err != nil {
		return err
	}
	var entries types.Dict
	switch root := root.(type) {
	case *types.Dict:
		entries = *root
	case *types.OrderedDict:
		for key, entry := range root.Map {
			entries.Set(key, entry.Value)
		}
	}
	before := len(into)
	for _, entry := range entries {
		name, named := entry.Key.(string)
		if v, ok := entry.Value.(*torchView); named && ok && v.storage.floats {
			into[name], err = v.tensor()
			if err != nil {
				return err
			}
		}
	}
	if len(into) == before {
		return errors.New("it holds no weights by name: save the model's state_dict()")
	}
	return nil
}

// readArchive reads the layout of PyTorch 1.6 and later: a zip of the pickle, and of each storage.
func readArchive(data []byte, declared storages) (any, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, truncated(err)
	}
	records := map[string][]byte{}
	for _, file := range archive.File {
		if file.Method != zip.Store {
			return nil, errors.New("the archive is compressed, which torch.save's never is: save the weights as safetensors")
		}
		start, err := file.DataOffset()
		if err != nil || start > int64(len(data)) || file.CompressedSize64 > uint64(int64(len(data))-start) {
			return nil, truncated("a record lies outside the archive")
		}
		records[path.Base(file.Name)] = data[start:][:file.CompressedSize64]
	}
	root, _, err := unpickle(records["data.pkl"], declared)
	for key, s := range declared {
		s.data = records[key]
	}
	return root, err
}

// readLegacy reads the older layout. Five pickles give a magic number, a version, the platform, the
// state dict and the storages' keys; then comes each storage, after its number of elements.
func readLegacy(data []byte, declared storages) (any, error) {
	var pickles [5]any
	for i := range pickles {
		var err error
		pickles[i], data, err = unpickle(data, declared)
		if err != nil {
			return nil, err
		}
	}
	keys, ok := pickles[4].(*types.List)
	if !ok {
		return nil, truncated("it lists no storages")
	}
	for _, key := range *keys {
		name, _ := key.(string)
		s := declared[name]
		if s == nil || len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64((len(data)-8)/s.size) {
			return nil, truncated("a tensor's elements are missing")
		}
		end := 8 + int(binary.LittleEndian.Uint64(data))*s.size
		s.data, data = data[8:end], data[end:]
	}
	return pickles[3], nil
}
