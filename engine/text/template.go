package text

import (
	"errors"
	"fmt"
	"math"
)

// An Input is what a BERT reads: its tokens, and which text of a pair each belongs to.
type Input struct {
	IDs, Types []int32
}

// An InputMaker tokenises texts for a BERT, with the special tokens that its tokenizer puts around them.
type InputMaker struct {
	*Tokenizer
	single, pair template
}

// A template lists the parts of an input.
type template []slot

type slot struct {
	text   int // 0 or 1 for one of the texts, or special
	token  int32
	typeID int32
}

const special = -1

// A postProcessor is the templates, as tokenizer.json spells them.
type postProcessor struct {
	Type         string
	Single, Pair []struct {
		SpecialToken, Sequence *struct {
			ID     string
			TypeID int32 `json:"type_id"`
		}
	}
	First     [2]any `json:"cls"` // a token and its id
	Separator [2]any `json:"sep"`
}

// LoadInputMaker reads the WordPiece or Unigram tokenizer of a BERT's folder: its tokenizer.json, or else its vocab.txt.
func LoadInputMaker(dir string) (*InputMaker, error) {
	source, path, err := readSpecification(dir, "vocab.txt", readWordList)
	if err != nil {
		return nil, err
	}
	m := &InputMaker{}
	m.Tokenizer, err = newTokenizer(source)
	if err == nil {
		err = m.readTemplates(source.PostProcessor)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m *InputMaker) readTemplates(p *postProcessor) error {
	var problem error
	token := func(spelling any, typeID int32) slot {
		id, ok := m.ID(fmt.Sprint(spelling))
		if !ok {
			problem = fmt.Errorf("the vocabulary lacks the special token %.40q", spelling)
		}
		return slot{special, id, typeID}
	}
	switch {
	case p == nil:
		return errors.New("it has no post_processor to put a BERT's special tokens around a text")
	case p.Type == "BertProcessing":
		m.single = template{token(p.First[0], 0), {text: 0}, token(p.Separator[0], 0)}
		m.pair = append(m.single[:3:3], slot{text: 1, typeID: 1}, token(p.Separator[0], 1))
	case p.Type == "TemplateProcessing":
		for i, part := range append(p.Single, p.Pair...) {
			into := &m.single
			if i >= len(p.Single) {
				into = &m.pair
			}
			switch {
			case part.SpecialToken != nil:
				*into = append(*into, token(part.SpecialToken.ID, part.SpecialToken.TypeID))
			case part.Sequence != nil && part.Sequence.ID == "A":
				*into = append(*into, slot{text: 0, typeID: part.Sequence.TypeID})
			case part.Sequence != nil:
				*into = append(*into, slot{text: 1, typeID: part.Sequence.TypeID})
			}
		}
	default:
		return fmt.Errorf("the post_processor is a %.40q, and ddro runs only TemplateProcessing and BertProcessing", p.Type)
	}
	if m.single.specials() == 0 || len(m.single) != m.single.specials()+1 || len(m.pair) != m.pair.specials()+2 {
		return errors.New("the post_processor must put special tokens around one text, and around two")
	}
	return problem
}

// Single makes an input of at most limit tokens from the start of a text.
func (m *InputMaker) Single(text string, limit int) Input {
	return m.single.fill(m.EncodeUpTo(text, m.single.room(limit)), nil)
}

// Pair makes an input of at most limit tokens from two texts. As in Hugging Face's longest_first,
// the longer is cut first, and keeps the odd token if both are cut.
func (m *InputMaker) Pair(first, second string, limit int) Input {
	room := m.pair.room(limit)
	a := m.EncodeUpTo(first, math.MaxInt)
	b := m.EncodeUpTo(second, max(room, len(a)))
	shorter, longer := &a, &b
	if len(a) > len(b) {
		shorter, longer = &b, &a
	}
	*shorter = (*shorter)[:min(len(*shorter), room/2)]
	*longer = (*longer)[:min(len(*longer), room-len(*shorter))]
	return m.pair.fill(a, b)
}

func (t template) specials() (count int) {
	for _, s := range t {
		if s.text == special {
			count++
		}
	}
	return count
}

func (t template) room(limit int) int { return max(limit-t.specials(), 0) }

func (t template) fill(texts ...[]int32) Input {
	var input Input
	for _, s := range t {
		if s.text == special {
			input.IDs = append(input.IDs, s.token)
		} else {
			input.IDs = append(input.IDs, texts[s.text]...)
		}
		for len(input.Types) < len(input.IDs) {
			input.Types = append(input.Types, s.typeID)
		}
	}
	return input
}
