package analysis

import (
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

// A Stemmer is the name of a Snowball stemmer's language. Any other name stems nothing.
type Stemmer string

// English is the default.
const English Stemmer = "english"

var stemmers = map[Stemmer]func(*snowballstem.Env) bool{
	"arabic":     arabic.Stem,
	"danish":     danish.Stem,
	"dutch":      dutch.Stem,
	"english":    english.Stem,
	"finnish":    finnish.Stem,
	"french":     french.Stem,
	"german":     german.Stem,
	"hungarian":  hungarian.Stem,
	"irish":      irish.Stem,
	"italian":    italian.Stem,
	"norwegian":  norwegian.Stem,
	"portuguese": portuguese.Stem,
	"romanian":   romanian.Stem,
	"russian":    russian.Stem,
	"spanish":    spanish.Stem,
	"swedish":    swedish.Stem,
	"tamil":      tamil.Stem,
	"turkish":    turkish.Stem,
}

// Term is the stem of one of [Words], without accents. It may return the word itself.
//
// In most languages the stemmer needs the accents, so a word that is typed without them may have another
// stem. An index therefore looks a word up by its folded spelling first, and asks for Term only if that is new.
func (s Stemmer) Term(word []byte) []byte {
	const longestWord = 64 // the stemmers take quadratic time
	stem, known := stemmers[s]
	if !known || len(word) > longestWord || IsGram(string(word)) {
		return Fold(word)
	}
	if s == English {
		word = Fold(word)
	}
	env := snowballstem.NewEnv(string(word))
	stem(env)
	return Fold([]byte(env.Current()))
}
