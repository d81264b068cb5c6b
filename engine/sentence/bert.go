package sentence

import (
	"ddro/engine/bert"
	"ddro/engine/tensor"
	"ddro/engine/text"
)

type bertBackbone struct {
	model *bert.Model
	maker *text.InputMaker
}

func loadBERT(dir string, options Options) (backbone, error) {
	return openBERT(dir, options, bert.Load)
}

func openBERT(dir string, options Options, load func(string, tensor.Device, tensor.Type) (*bert.Model, error)) (b bertBackbone, err error) {
	b.model, err = load(dir, options.Device, options.Precision)
	if err != nil {
		return b, err
	}
	b.maker, err = text.LoadInputMaker(dir)
	if err == nil {
		err = checkVocabulary(dir, b.maker.Tokenizer, b.model.Vocabulary)
	}
	if err != nil {
		b.close()
	}
	return b, err
}

func (b bertBackbone) width() int { return b.model.Width }

func (b bertBackbone) input(content string, limit int) text.Input {
	return b.maker.Single(content, min(limit, b.model.Positions))
}

func (b bertBackbone) states(inputs []text.Input) *tensor.Tensor { return b.model.States(inputs) }

func (b bertBackbone) close() { b.model.Close() }
