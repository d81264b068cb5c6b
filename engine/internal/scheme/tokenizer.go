package scheme

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/t5"
	"ddro/engine/text"
)

// tokenizer gives the base model's tokenizer and the size of its embedding table, or builds one from
// the documents and training queries, in which every word of `keep` is a token.
func (s *Store) tokenizer(ctx context.Context, c config.Config, keep []string, report progress.Reporter) (*text.Tokenizer, int, error) {
	m := c.Model
	if m.Base != "" {
		dir, err := s.Dir.Model(ctx, m.Base, report)
		if err != nil {
			return nil, 0, err
		}
		shape, err := t5.ReadConfig(dir)
		if err != nil {
			return nil, 0, err
		}
		tokenizer, err := text.Load(dir)
		return tokenizer, shape.Vocabulary, err
	}
	// From the content, a word's forms start alike, and rank better as whole words. At random they must share a row.
	english := analysis.Stemmer(c.Language) == analysis.English
	options := text.BuildOptions{Words: m.Words, Keep: keep, SplitInflections: english && !m.FromContent(), AddStems: english && m.FromContent()}
	known, err := s.encoderWords(ctx, m, report)
	if err != nil {
		return nil, 0, blame("model.encoder", err)
	}
	done := report.Task("counting words", s.Corpus.Len())
	tokenizer, err := text.Build(func(yield func(string) bool) {
		for i := 0; i < s.Corpus.Len() && ctx.Err() == nil; i++ {
			if doc := s.Corpus.Document(i); !yield(doc.Title) || !yield(doc.Text) {
				return
			}
			done(i)
		}
		for _, query := range s.Corpus.Split(corpus.Train) {
			if !yield(query.Text) {
				return
			}
		}
		yield(strings.Join(known, " "))
	}, options)
	if err != nil {
		return nil, 0, err
	}
	return tokenizer, tokenizer.Size(), ctx.Err()
}

// encoderWords gives the first words of an encoder's vocabulary, which are its commonest. A model that
// starts from the encoder can then read a word that the collection lacks.
func (s *Store) encoderWords(ctx context.Context, m config.Model, report progress.Reporter) (words []string, err error) {
	if !m.FromContent() || m.Encoder == "" || m.EncoderWords == 0 {
		return nil, nil
	}
	dir, err := s.Dir.Encoder(ctx, m.Encoder, report)
	if err != nil {
		return nil, err
	}
	tokenizer, err := text.LoadInputMaker(dir)
	if err != nil {
		return nil, err
	}
	for token := int32(0); int(token) < tokenizer.Size() && len(words) < m.EncoderWords; token++ {
		word := strings.TrimPrefix(tokenizer.Piece(token), "▁")
		if utf8.RuneCountInString(word) < 3 || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			continue
		}
		if spelt := tokenizer.Encode(word); len(spelt) == 1 && spelt[0] == token { // and so no mere part of a word
			words = append(words, word)
		}
	}
	return words, nil
}
