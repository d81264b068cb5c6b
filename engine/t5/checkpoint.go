package t5

import (
	"bytes"
	"fmt"
	"path/filepath"
	"unsafe"

	"ddro/engine/tensor"
	"ddro/engine/weights"
)

// Load reads a Hugging Face folder.
func Load(dir string, options Options) (*Model, error) { return load(dir, options, true) }

// LoadEncoder reads the encoder alone, from a whole model's folder or an encoder's.
func LoadEncoder(dir string, options Options) (*Model, error) { return load(dir, options, false) }

func load(dir string, options Options, decoder bool) (*Model, error) {
	config, err := ReadConfig(dir)
	if err != nil {
		return nil, err
	}
	file, err := weights.OpenModel(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	// A tied table is stored once, under any one of its names.
	stored := embeddingName
	for _, name := range []string{headName, "decoder.embed_tokens.weight", "encoder.embed_tokens.weight", embeddingName} {
		if _, ok := file.Tensor(name); ok {
			stored = name
		}
	}
	embedding, _ := file.Tensor(stored)
	head, hasHead := file.Tensor(headName)
	config.Tied = !hasHead || bytes.Equal(head.Data, embedding.Data)
	if !decoder {
		config.DecoderLayers = 0
	} else if config.DecoderLayers == 0 {
		return nil, fmt.Errorf("%s: the model has no decoder", dir)
	}

	m := layOut(config, options)
	return m, m.fill(func(p *Parameter, name string) (*tensor.Tensor, error) {
		if p.IsEmbedding() {
			name = stored
		}
		return m.Device.Read(file, name, p.shape...)
	})
}

// Save writes config.json and model.safetensors into a folder that exists.
func (m *Model) Save(dir string) error {
	if err := m.write(dir); err != nil {
		return err
	}
	return save(filepath.Join(dir, "model.safetensors"), m.Parameters, Tensors(m.Parameters))
}

// SaveLike writes tensors that are shaped like the learning parameters, such as an optimiser's state,
// under those parameters' names.
func (m *Model) SaveLike(path string, tensors []*tensor.Tensor) error {
	return save(path, m.Learning(), tensors)
}

func save(path string, parameters []*Parameter, tensors []*tensor.Tensor) error {
	sources := map[string]weights.Source{}
	for i, p := range parameters {
		for part, name := range p.Names {
			sources[name] = weights.Source{Shape: p.shape, Read: func() (data []byte, err error) {
				err = tensor.Run(func() error {
					values := tensors[i].Unpack().Narrow(0, part*p.shape[0], p.shape[0]).Floats()
					data = unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))
					return nil
				})
				return data, err
			}}
		}
	}
	return weights.Write(path, sources)
}

// LoadLike reads what SaveLike wrote, into the same tensors.
func (m *Model) LoadLike(path string, tensors []*tensor.Tensor) error {
	file, err := weights.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for i, p := range m.Learning() {
		for part, name := range p.Names {
			err := tensor.Run(func() error {
				values, err := m.Device.Read(file, name, p.shape...)
				if err == nil {
					tensors[i].Narrow(0, part*p.shape[0], p.shape[0]).Assign(values)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
