package text

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers and values of sentencepiece_model.proto.
const (
	modelPiece      = 1
	modelTrainer    = 2
	modelNormalizer = 3

	pieceText  = 1
	pieceScore = 2
	pieceType  = 3

	trainerAlgorithm   = 3
	normalizerCharsmap = 2

	algorithmUnigram = 1
	typeNormal       = 1
	typeUserDefined  = 4
	typeUnused       = 5
	typeByte         = 6
)

const defaultSentinels = 100

func readSentencePiece(path string) (specification, error) {
	data, err := readFile(path)
	if err != nil {
		return specification{}, err
	}
	source, err := parseSentencePiece(data)
	if err != nil {
		return source, fmt.Errorf("%s: %w", path, err)
	}
	return source, source.readAddedTokens(filepath.Dir(path))
}

func parseSentencePiece(data []byte) (specification, error) {
	source := specification{Version: formatVersion, PreTokenizer: &metaspace}
	source.Model.UnknownID = Unknown
	fields, intact := parseMessage(data)
	for _, field := range fields {
		if field.number > modelNormalizer {
			continue
		}
		inner, ok := parseMessage(field.data)
		intact = intact && ok
		switch field.number {
		case modelPiece:
			text, score := string(inner.get(pieceText).data), math.Float32frombits(uint32(inner.get(pieceScore).value))
			switch kind := cmp.Or(inner.get(pieceType).value, typeNormal); kind {
			case typeNormal, typeUnused:
			case typeByte:
				source.Model.ByteFallback = true
			default:
				source.AddedTokens = append(source.AddedTokens, addedToken{ID: int32(len(source.Model.Vocab)), Content: text, Special: kind != typeUserDefined})
			}
			source.Model.Vocab = append(source.Model.Vocab, piece{text, float64(score)})
		case modelTrainer:
			if inner.get(trainerAlgorithm).value > algorithmUnigram {
				return source, errors.New("not a Unigram model, as T5's is")
			}
		case modelNormalizer:
			source.Normalizer = &step{Type: "Sequence", Normalizers: []step{}}
			if charsmap := inner.get(normalizerCharsmap).data; len(charsmap) > 0 {
				source.Normalizer = &step{Type: "Precompiled", Charsmap: charsmap}
			}
		}
	}
	if !intact || source.Normalizer == nil {
		return source, errors.New("not a whole SentencePiece model: download it again (in a clone, run git lfs pull)")
	}
	return source, nil
}

// readAddedTokens continues the vocabulary as T5Tokenizer does: with the
// sentinels <extra_id_99> down to <extra_id_0>, then the checkpoint's own tokens.
func (s *specification) readAddedTokens(dir string) error {
	settings := struct {
		Sentinels int                   `json:"extra_ids"`
		Added     map[string]addedToken `json:"added_tokens_decoder"`
	}{Sentinels: defaultSentinels}
	settingsPath := filepath.Join(dir, "tokenizer_config.json")
	if err := readJSON(settingsPath, &settings); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if settings.Sentinels < 0 || settings.Sentinels > maxVocabulary {
		return fmt.Errorf("%s: extra_ids is %d; it must be from 0 to %d", settingsPath, settings.Sentinels, maxVocabulary)
	}
	var listed map[string]int32
	if err := readJSON(filepath.Join(dir, "added_tokens.json"), &listed); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	tokens := map[string]addedToken{}
	for _, token := range s.AddedTokens {
		tokens[token.Content] = token
	}
	for i := range settings.Sentinels {
		content := fmt.Sprintf("<extra_id_%d>", settings.Sentinels-1-i)
		tokens[content] = addedToken{ID: int32(len(s.Model.Vocab) + i), Content: content, Special: true}
	}
	for content, id := range listed {
		tokens[content] = addedToken{ID: id, Content: content, Special: tokens[content].Special, Normalized: !tokens[content].Special}
	}
	for key, token := range settings.Added {
		id, err := strconv.ParseInt(key, 10, 32)
		if err != nil {
			return fmt.Errorf("%s: added_tokens_decoder has the key %.20q, which is not a token id", settingsPath, key)
		}
		token.ID = int32(id)
		tokens[token.Content] = token
	}
	s.AddedTokens = s.AddedTokens[:0]
	for _, token := range tokens {
		s.AddedTokens = append(s.AddedTokens, token)
	}
	slices.SortFunc(s.AddedTokens, func(a, b addedToken) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Content, b.Content))
	})
	return nil
}

// A message is the fields of a protocol buffer, in order.
type message []messageField

type messageField struct {
	number protowire.Number
	value  uint64
	data   []byte
}

func parseMessage(data []byte) (m message, intact bool) {
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeTag(data)
		if size < 0 {
			return nil, false
		}
		data = data[size:]
		field := messageField{number: number}
		switch kind {
		case protowire.VarintType:
			field.value, size = protowire.ConsumeVarint(data)
		case protowire.Fixed32Type:
			var bits uint32
			bits, size = protowire.ConsumeFixed32(data)
			field.value = uint64(bits)
		case protowire.BytesType:
			field.data, size = protowire.ConsumeBytes(data)
		default:
			size = protowire.ConsumeFieldValue(number, kind, data)
		}
		if size < 0 {
			return nil, false
		}
		m, data = append(m, field), data[size:]
	}
	return m, true
}

func (m message) get(number protowire.Number) messageField {
	for _, field := range m {
		if field.number == number {
			return field
		}
	}
	return messageField{}
}
