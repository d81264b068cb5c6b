package text

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"ddro/engine/analysis"
)

// gramSteps make a normaliser cut these characters into overlapping grams, as [analysis.Words] does. None of
// Hugging Face's steps looks ahead, but a character map can repeat each character between two markers:
//
//	東京 → <東 東 東><京 京 京> → <東 東 東京 京 京> → 東 東京 京
//
// The text has no punctuation by then, so nothing else is taken for a marker.
func gramSteps(characters map[rune]bool) []step {
	if len(characters) == 0 {
		return nil
	}
	repeated := map[string]string{}
	for r := range characters {
		copies := []string{string(r), string(r)}
		if analysis.ScriptOf(r) == analysis.Syllables {
			copies = append(copies, string(r))
		}
		repeated[string(r)] = "<" + strings.Join(copies, " ") + ">"
	}
	return []step{{Type: "Precompiled", Charsmap: encodeCharsmap(repeated)}, replace(seam, ""), replace(pattern{Regex: "<.|.>"}, " ")}
}

var seam = pattern{String: "><"}

// gramCharacters gives the characters of the grams among some words. With one of [analysis.Letters] it
// gives them all, since a letter that stands alone is in no gram and must still be dropped.
func gramCharacters(words ...map[string]int) map[rune]bool {
	const lastLetter = 0xaa7f // of Burmese
	characters, hasLetters := map[rune]bool{}, false
	for _, counts := range words {
		for word := range counts {
			if analysis.IsGram(word) {
				for _, r := range word {
					characters[r] = true
					hasLetters = hasLetters || analysis.ScriptOf(r) == analysis.Letters
				}
			}
		}
	}
	for r := rune(0); hasLetters && r <= lastLetter; r++ {
		if analysis.ScriptOf(r) == analysis.Letters {
			characters[r] = true
		}
	}
	return characters
}

func hasGrams(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return analysis.ScriptOf(r) != analysis.Spaced })
}

// encodeCharsmap writes SentencePiece's map for single characters outside ASCII: the size of a double-array
// trie of their bytes, the trie, and the replacements.
//
// A unit holds its byte in bits 0–7, whether a key ends there in bit 8, and from bit 10 an offset: its child
// by byte b is at its own index ^ offset ^ b. Each node has a block of 256 units for its children. A last byte
// is at least 0x80, so the unit 0x80 below it is free to say where the replacement starts.
func encodeCharsmap(replacements map[string]string) []byte {
	const block, endsKey, offsetShift, isValue = 256, 1 << 8, 10, 1 << 31
	units, blocks := make([]uint32, block), map[string]uint32{}
	var spelt []byte
	for _, key := range slices.Sorted(maps.Keys(replacements)) {
		at := uint32(0)
		for i := range len(key) {
			if _, made := blocks[key[:i]]; !made {
				blocks[key[:i]] = uint32(len(units))
				units[at] |= (at ^ blocks[key[:i]]) << offsetShift
				units = append(units, make([]uint32, block)...)
			}
			at = blocks[key[:i]] ^ uint32(key[i])
			units[at] |= uint32(key[i])
		}
		units[at] |= endsKey | 0x80<<offsetShift
		units[at^0x80] = isValue | uint32(len(spelt))
		spelt = append(append(spelt, replacements[key]...), 0)
	}
	data := binary.LittleEndian.AppendUint32(nil, uint32(4*len(units)))
	for _, unit := range units {
		data = binary.LittleEndian.AppendUint32(data, unit)
	}
	return append(data, spelt...)
}

// WordStarts says of each token whether a word starts with it. Grams have no words, so one pair in a
// word's length is taken to start one.
func (t *Tokenizer) WordStarts() []bool {
	overlaps := slices.ContainsFunc(t.source.Normalizer.flatten(), func(s step) bool { return s.Pattern != nil && *s.Pattern == seam })
	starts := make([]bool, t.Size())
	for id, piece := range t.pieces {
		word, marked := strings.CutPrefix(piece, boundary)
		starts[id] = marked
		if marked && overlaps && analysis.IsGram(word) {
			first, _ := utf8.DecodeRuneInString(word)
			starts[id] = !analysis.IsCharacter(word) && crc32.ChecksumIEEE([]byte(word))%uint32(analysis.ScriptOf(first).WordLength()) == 0
		}
	}
	return starts
}
