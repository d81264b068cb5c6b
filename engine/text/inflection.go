package text

import (
	"strings"

	"ddro/engine/analysis"
)

// suffixes are the pieces, beyond single characters, that follow a word's first.
var suffixes = strings.Fields(`
	s es d ed ing ings ly e ely y ies ied ily ying edly ingly
	bed bing ded ding ged ging led ling med ming ned ning ped ping red ring ted ting
	er ers est ier iest or ors al ally ial ic ics ical ian ians an ans ese ish ist ists ism
	ion ions tion tions ation ations ment ments ness ity ities ive ous ful less able ible
	ance ence ant ent ise ize ised ized isation ization ship hood like th st nd rd`)

const shortestStem = 3

// withStems appends the words' stems, and their forms in -y, for as long as there is room.
func withStems(words []string, room int) []string {
	stemOf := func(word string) string { return string(analysis.English.Term([]byte(word))) }
	listed := map[string]bool{}
	for _, word := range words {
		listed[word] = true
	}
	for _, word := range words {
		stem := stemOf(word)
		for _, form := range []string{stem, strings.TrimSuffix(stem, "i") + "y"} {
			if len(words) < room && !listed[form] && stemOf(form) == stem {
				listed[form], words = true, append(words, form)
			}
		}
	}
	return words
}

// countStems moves each inflected word's count to its stem. Kept words stay whole.
func countStems(counts, kept map[string]int) map[string]int {
	l := lexicon{counts, kept}
	stems := make(map[string]int, len(counts))
	for word, count := range counts {
		for shorter := l.shorten(word); shorter != ""; shorter = l.shorten(word) {
			word = shorter
		}
		stems[word] += count
	}
	return stems
}

// A lexicon judges inflections by which forms a corpus has.
type lexicon struct{ counts, kept map[string]int }

// shorten returns the prefix that word inflects, or "" if there is none.
func (l lexicon) shorten(word string) string {
	if l.kept[word] > 0 || l.counts[word] == 0 {
		return ""
	}
	cut := func(suffixes ...string) string {
		for _, suffix := range suffixes {
			if stem, ok := strings.CutSuffix(word, suffix); ok && len(stem) >= shortestStem {
				return stem
			}
		}
		return ""
	}
	if stem := cut("y", "ies", "ied", "ily"); l.alternates(stem, "y", "ies", "ied", "ily") && !l.has(cut("ly")) { // cit-y, cit-ies
		return stem
	}
	if stem := cut("e", "ing"); l.alternates(stem, "e", "ing") { // creat-e, creat-ing
		return stem
	}
	if stem := cut("s"); l.has(stem) && !endsIn(word, "ss", "us", "is") { // moon-s
		return stem
	}
	if stem := cut("es"); l.has(stem) && endsIn(stem, "s", "x", "z", "ch", "sh", "o") { // volcano-es
		return stem
	}
	if stem := cut("ed", "ing"); stem != "" && !endsIn(word, "eed") {
		last := len(stem) - 1
		switch silentE := l.has(stem+"e") && (!l.has(stem) || wouldDouble(stem) && l.rivals(stem+"e", stem)); {
		case silentE && endsIn(word, "ed"): // hope-d
			return stem + "e"
		case silentE: // hoping is no form of hop
			return ""
		case l.has(stem): // orbit-ed
			return stem
		case last >= shortestStem && stem[last] == stem[last-1] && strings.Contains("bdglmnprt", stem[last:]) && l.has(stem[:last]): // run-ning
			return stem[:last]
		}
	}
	if stem := cut("ly"); len(stem) > shortestStem && l.has(stem) { // quick-ly, but not ear-ly
		return stem
	}
	return ""
}

func (l lexicon) has(word string) bool { return l.counts[word] > 0 || l.kept[word] > 0 }

// alternates reports whether stem+plain has a form that replaces plain by one of
// the suffixes, and the bare stem is free to stand for them all.
func (l lexicon) alternates(stem, plain string, suffixes ...string) bool {
	base := stem + plain
	if stem == "" || l.counts[base] == 0 || l.kept[base] > 0 || l.kept[stem] > 0 || l.rivals(stem, base) {
		return false
	}
	for _, suffix := range suffixes {
		if l.counts[stem+suffix] > 0 && l.kept[stem+suffix] == 0 {
			return true
		}
	}
	return false
}

// rivals reports whether word is too common beside other to be a stray.
func (l lexicon) rivals(word, other string) bool { return 10*l.counts[word] >= l.counts[other] }

// wouldDouble reports whether stem ends in one vowel and a consonant, as hop does.
func wouldDouble(stem string) bool {
	vowel := func(fromEnd int) bool { return strings.IndexByte("aeiou", stem[len(stem)-fromEnd]) >= 0 }
	return !vowel(1) && vowel(2) && !vowel(3)
}

func endsIn(word string, endings ...string) bool {
	for _, ending := range endings {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}
