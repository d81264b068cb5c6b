package models

import (
	"context"
	"slices"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/lowrank"
	"ddro/engine/sparse"
	"ddro/engine/t5"
	"ddro/engine/terms"
	"ddro/engine/train"
)

// Refit tells a model that started from the content about some fresh documents, and leaves what it has
// learnt of the others. It solves for the docid tokens above those documents, and corrects their words.
// The model has all of the docids' tokens, and those from firstNew on are yet to be given values.
func Refit(ctx context.Context, model *t5.Model, from Content, docids *prepared.Docids, c config.Config, fresh []bool, firstNew int) error {
	termOf, counts := countWords(from, docids, c)
	byTerm := counts.Scores(terms.UsualMix.Asked)
	byDoc := byTerm.Transpose()
	now, rowOf := poolByToken(byDoc, docids.Trie)
	before, err := poolWithout(fresh, byDoc, docids.Table, rowOf)
	if err != nil {
		return err
	}

	from.Report.Begin("fitting word vectors")
	random := train.Random(c.Seed, "refit")
	bag, err := model.EditBag(random.Uint64())
	if err != nil {
		return err
	}
	meaningWidth := from.meaningWidth(c.Model, model.BagLength())
	lexical := model.BagLength() - meaningWidth
	outputs := lowrank.Vectors{Length: lexical, Values: make([]float32, now.Rows()*lexical)}
	for token, row := range rowOf {
		copy(outputs.At(row), bag.Output(int(token)))
	}
	known := termVectors(bag, termOf[:min(firstNew, len(termOf))], byTerm, lexical)
	inputs := lowrank.Vectors{Length: known.Length, Values: slices.Clone(known.Values)}
	if err := lowrank.Adjust(ctx, outputs, inputs, before, now, random); err != nil {
		return err
	}

	smoothed := outputs
	if c.Model.Smoothing > 0 {
		smoothed.Values = slices.Clone(outputs.Values)
		lowrank.Smooth(smoothed, now, c.Model.Smoothing)
	}
	starts := inputs
	if meaningWidth > 0 {
		meantInputs, meantOutputs, err := meaningEditor{bag, lexical, meaningWidth}.refit(*from.Encoder, docids, termOf, byTerm.Rows(), counts.IDF, rowOf, fresh, firstNew)
		if err != nil {
			return err
		}
		starts, outputs, smoothed = sideBySide(inputs, meantInputs, 1), sideBySide(outputs, meantOutputs, 1), sideBySide(smoothed, meantOutputs, 1)
	}
	for token := firstNew; token < model.Vocabulary; token++ {
		bag.SetOutput(token, nil)
		if token < len(termOf) {
			bag.StartInput(token, starts.At(int(termOf[token])))
		} else {
			bag.StartInput(token, nil)
		}
	}
	for token, row := range rowOf {
		if start, end := before.Span(row); start == end {
			bag.SetOutput(int(token), smoothed.At(row))
		} else {
			bag.SetOutput(int(token), outputs.At(row))
		}
	}
	for token, term := range termOf[:min(firstNew, len(termOf))] {
		was, is := known.At(int(term)), inputs.At(int(term))
		if slices.Equal(was, is) {
			continue
		}
		vector := bag.Input(token) // words of one stem have drifted apart in training, and stay so
		for i := range is {
			vector[i] += is[i] - was[i]
		}
		bag.MoveInput(token, vector)
	}
	return bag.Apply()
}

// termVectors gives each term that the collection uses the mean of its tokens' vectors, or zero if it has none of these tokens.
func termVectors(bag *t5.BagEditor, termOf []int32, byTerm sparse.Matrix, length int) lowrank.Vectors {
	vectors, counts := lowrank.Vectors{Length: length, Values: make([]float32, byTerm.Rows()*length)}, make([]float32, byTerm.Rows())
	for token, term := range termOf {
		if start, end := byTerm.Span(int(term)); start == end {
			continue
		}
		counts[term]++
		mean := vectors.At(int(term))
		for i, value := range bag.Input(token)[:length] {
			mean[i] += (value - mean[i]) / counts[term]
		}
	}
	return vectors
}

// poolWithout is poolByToken as if the fresh documents were not there, with its rows numbered by rowOf.
func poolWithout(fresh []bool, byDoc sparse.Matrix, table *docid.Table, rowOf map[int32]int) (sparse.Matrix, error) {
	renumbered := sparse.Matrix{Width: byDoc.Width, Ends: make([]int, len(rowOf))}
	trie, err := trieWithout(fresh, table)
	if trie == nil {
		return renumbered, err
	}
	pooled, keptRowOf := poolByToken(byDoc, trie)
	tokens := make([]int32, len(rowOf))
	for token, row := range rowOf {
		tokens[row] = token
	}
	for row, token := range tokens {
		if keptRow, offered := keptRowOf[token]; offered {
			columns, values := pooled.Row(keptRow)
			renumbered.Columns, renumbered.Values = append(renumbered.Columns, columns...), append(renumbered.Values, values...)
		}
		renumbered.Ends[row] = len(renumbered.Columns)
	}
	return renumbered, nil
}

// trieWithout gives nil if every document is fresh.
func trieWithout(fresh []bool, table *docid.Table) (*docid.Trie, error) {
	if !slices.Contains(fresh, false) {
		return nil, nil
	}
	ids, docids := make([]string, table.Len()), make([][]int32, table.Len())
	for doc := range ids {
		ids[doc] = table.Doc(doc)
		if !fresh[doc] {
			docids[doc] = table.Docid(doc)
		}
	}
	kept, err := docid.NewPartialTable(ids, docids)
	if err != nil {
		return nil, err
	}
	return docid.NewTrie(kept)
}
