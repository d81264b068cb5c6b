package bert

import (
	"fmt"
	"math"

	"ddro/engine/tensor"
	"ddro/engine/weights"
)

// Load reads the encoder in a Hugging Face folder, whatever head it was saved with.
func Load(dir string, device tensor.Device, precision tensor.Type) (*Model, error) {
	return load(dir, device, precision, func(*loader) {})
}

// LoadCrossEncoder reads a BertForSequenceClassification with one label.
func LoadCrossEncoder(dir string, device tensor.Device, precision tensor.Type) (*Model, error) {
	return load(dir, device, precision, (*loader).head)
}

func load(dir string, device tensor.Device, precision tensor.Type, head func(*loader)) (*Model, error) {
	config, err := ReadConfig(dir)
	if err != nil {
		return nil, err
	}
	file, err := weights.OpenModel(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	l := &loader{Model: &Model{Config: config, device: device, precision: precision}, file: file}
	if _, hasHead := file.Tensor("bert.embeddings.word_embeddings.weight"); hasHead {
		l.prefix = "bert."
	}
	head(l)
	l.encoder()
	if l.err != nil {
		l.Close()
		return nil, l.err
	}
	return l.Model, nil
}

// A loader fills a model from a file. After its first error it does nothing.
type loader struct {
	*Model
	file   *weights.File
	prefix string // of the encoder's tensors
	err    error
}

func (l *loader) encoder() {
	at, width := l.prefix+"embeddings.", l.Width
	l.tokens = l.read(asItIs, []int{l.Vocabulary, width}, at+"word_embeddings.weight")
	l.positions = l.read(asItIs, []int{l.Positions, width}, at+"position_embeddings.weight")
	l.types = l.read(asItIs, []int{l.Types, width}, at+"token_type_embeddings.weight")
	l.norm = l.readNorm(at)
	for i := range l.Layers {
		at := fmt.Sprintf("%sencoder.layer.%d.", l.prefix, i)
		l.blocks = append(l.blocks, block{
			query:           l.readLinear(width, width, 1/math.Sqrt(float64(width/l.Heads)), at+"attention.self.query"),
			keysValues:      l.readLinear(width, width, 1, at+"attention.self.key", at+"attention.self.value"),
			output:          l.readLinear(width, width, 1, at+"attention.output.dense"),
			attentionNorm:   l.readNorm(at + "attention.output."),
			up:              l.readLinear(l.FeedForward, width, 1, at+"intermediate.dense"),
			down:            l.readLinear(width, l.FeedForward, 1, at+"output.dense"),
			feedForwardNorm: l.readNorm(at + "output."),
		})
	}
}

func (l *loader) head() {
	stored, ok := l.file.Tensor("classifier.weight")
	if !ok || len(stored.Shape) != 2 || stored.Shape[0] != 1 {
		l.err = fmt.Errorf("%s is not a cross-encoder: it has no classifier that gives one score", l.file.Path)
	}
	l.pooler = l.readLinear(l.Width, l.Width, 1, l.prefix+"pooler.dense")
	l.classifier = linear{l.read(asItIs, []int{1, l.Width}, "classifier.weight"), l.read(asItIs, []int{1}, "classifier.bias")}
}

// readLinear stacks some layers, so that they take one product, and scales their output.
func (l *loader) readLinear(out, in int, scale float64, layers ...string) linear {
	var matrices, biases []string
	for _, layer := range layers {
		matrices, biases = append(matrices, layer+".weight"), append(biases, layer+".bias")
	}
	return linear{
		weight: l.read(func(t *tensor.Tensor) *tensor.Tensor { return t.Scale(scale).Pack(l.precision) }, []int{out, in}, matrices...),
		bias:   l.read(func(t *tensor.Tensor) *tensor.Tensor { return t.Scale(scale) }, []int{out}, biases...),
	}
}

func (l *loader) readNorm(at string) norm {
	weight, bias := at+"LayerNorm.weight", at+"LayerNorm.bias"
	if _, fromTensorFlow := l.file.Tensor(at + "LayerNorm.gamma"); fromTensorFlow {
		weight, bias = at+"LayerNorm.gamma", at+"LayerNorm.beta"
	}
	return norm{l.read(asItIs, []int{l.Width}, weight), l.read(asItIs, []int{l.Width}, bias)}
}

func asItIs(t *tensor.Tensor) *tensor.Tensor { return t }

// read joins tensors of one shape along their first dimension, and keeps what finish makes of them.
func (l *loader) read(finish func(*tensor.Tensor) *tensor.Tensor, shape []int, names ...string) (kept *tensor.Tensor) {
	if l.err != nil {
		return nil
	}
	l.err = tensor.Run(func() error {
		var parts []*tensor.Tensor
		for _, name := range names {
			part, err := l.device.Read(l.file, name, shape...)
			if err != nil {
				return err
			}
			parts = append(parts, part.To(tensor.Float32))
		}
		kept = l.store.Keep(finish(tensor.Concat(parts...)))
		return nil
	})
	return kept
}
