package bm25

import (
	"bytes"

	"ddro/engine/corpus/mapped"
)

// vocabulary numbers words in the order in which they were added. It is a hash table with
// linear probing, in three flat arrays that can be stored and mapped as they are.
type vocabulary struct {
	letters []byte   // the words, end to end
	ends    []uint64 // where each word ends
	slots   []uint32 // a word's number plus one, or 0; a power of two long, at most half full
}

func (v *vocabulary) put(w *mapped.Writer, name string) {
	mapped.Put(w, name+" letters", v.letters)
	mapped.Put(w, name+" ends", v.ends)
	mapped.Put(w, name+" slots", v.slots)
}

func mapVocabulary(file *mapped.File, name string) vocabulary {
	return vocabulary{
		letters: mapped.Section[byte](file, name+" letters"),
		ends:    mapped.Section[uint64](file, name+" ends"),
		slots:   mapped.Section[uint32](file, name+" slots"),
	}
}

func (v *vocabulary) word(number uint32) []byte {
	if number == 0 {
		return v.letters[:v.ends[0]]
	}
	return v.letters[v.ends[number-1]:v.ends[number]]
}

// slot returns the place that holds the word, or where it would go.
func (v *vocabulary) slot(word []byte) *uint32 {
	hash := uint64(14695981039346656037) // FNV-1a
	for _, letter := range word {
		hash = (hash ^ uint64(letter)) * 1099511628211
	}
	for at := hash ^ hash>>32; ; at++ {
		slot := &v.slots[at&uint64(len(v.slots)-1)]
		if *slot == 0 || bytes.Equal(v.word(*slot-1), word) {
			return slot
		}
	}
}

func (v *vocabulary) find(word []byte) (number uint32, found bool) {
	if len(v.slots) == 0 {
		return 0, false
	}
	slot := *v.slot(word)
	return slot - 1, slot != 0
}

// add returns the word's number, and whether the word is new.
func (v *vocabulary) add(word []byte) (number uint32, added bool) {
	if 2*len(v.ends) >= len(v.slots) {
		v.slots = make([]uint32, max(2*len(v.slots), 16))
		for known := range uint32(len(v.ends)) {
			*v.slot(v.word(known)) = known + 1
		}
	}
	slot := v.slot(word)
	if *slot != 0 {
		return *slot - 1, false
	}
	v.letters = append(v.letters, word...)
	v.ends = append(v.ends, uint64(len(v.letters)))
	*slot = uint32(len(v.ends))
	return *slot - 1, true
}
