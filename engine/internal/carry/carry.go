// Package carry takes a trained model over to a collection whose documents have changed.
package carry

import (
	"context"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
)

// Grow gives a trainable model of the earlier docids the tokens that today's add. A model that started
// from the content is also told of the fresh documents, so that it finds them before its first step.
func Grow(ctx context.Context, model *t5.Model, earlier, today *prepared.Docids, from models.Content, fresh []bool, c config.Config) error {
	firstNew := model.Vocabulary
	var phrases [][]int32
	for token := firstNew; token < today.Vocabulary; token++ {
		phrase := earlier.Encode(strings.ReplaceAll(today.Piece(int32(token)), prepared.Beneath, " "))
		if len(phrase) == 0 {
			phrase = []int32{text.Unknown}
		}
		phrases = append(phrases, phrase)
	}
	if len(phrases) > 0 {
		if err := model.Extend(phrases); err != nil {
			return err
		}
	}
	if !c.Model.FromContent() {
		return nil
	}
	return models.Refit(ctx, model, from, today, c, fresh, firstNew)
}

// Inherit adds to an updated reference what a later stage had changed in the earlier one. The stage so
// keeps what it learnt, without being trained again. All three models are trainable.
func Inherit(updated, stage, reference *t5.Model) error {
	learning, before := stage.Learning(), reference.Learning()
	for i, p := range updated.Learning() {
		err := tensor.Run(func() error {
			shared := p.Narrow(0, 0, learning[i].Shape()[0]) // the tables have grown
			shared.Assign(shared.Add(learning[i].Sub(before[i].Tensor)))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
