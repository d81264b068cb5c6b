package prepared

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// InputsFile holds an imported test set's Inputs.
const InputsFile = "inputs.json"

// Inputs are queries that came as tokens, by their decoded text, which may not give the same tokens back.
type Inputs map[string][]int32

type inputsFile struct {
	Format int    `json:"format"`
	Inputs Inputs `json:"input_ids"`
}

// Bytes is the content of an InputsFile.
func (inputs Inputs) Bytes() []byte {
	data, _ := json.Marshal(inputsFile{format, inputs}) // strings and integers always can be
	return append(data, '\n')
}

// ReadInputs reads a folder's InputsFile. It gives nil if there is none.
func ReadInputs(dir string, vocabulary int) (Inputs, error) {
	path := filepath.Join(dir, InputsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file inputsFile
	if err := json.Unmarshal(data, &file); file.Format > format {
		return nil, fmt.Errorf("%s has format %d, and this ddro reads up to %d: upgrade ddro", path, file.Format, format)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for query, input := range file.Inputs {
		if len(input) == 0 || slices.Min(input) < 0 || int(slices.Max(input)) >= vocabulary {
			return nil, fmt.Errorf("%s: the tokens of %.40q are not among the model's %d", path, query, vocabulary)
		}
	}
	return file.Inputs, nil
}
