package sentence

import (
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
)

type t5Backbone struct {
	model     *t5.Model
	tokenizer *text.Tokenizer
}

func loadT5(dir string, options Options) (backbone, error) {
	model, err := t5.LoadEncoder(dir, t5.Options{Device: options.Device, Precision: options.Precision})
	if err != nil {
		return nil, err
	}
	tokenizer, err := text.Load(dir)
	if err == nil {
		err = checkVocabulary(dir, tokenizer, model.Vocabulary)
	}
	if err != nil {
		model.Close()
		return nil, err
	}
	return t5Backbone{model, tokenizer}, nil
}

func (b t5Backbone) width() int { return b.model.Width }

func (b t5Backbone) input(content string, limit int) text.Input {
	return text.Input{IDs: append(b.tokenizer.EncodeUpTo(content, limit-1), text.EOS)}
}

func (b t5Backbone) states(inputs []text.Input) *tensor.Tensor {
	tokens := make([][]int32, len(inputs))
	for i, input := range inputs {
		tokens[i] = input.IDs
	}
	return b.model.Encode(tokens).States
}

func (b t5Backbone) close() { b.model.Close() }
