package analysis_test

import (
	"testing"

	"ddro/engine/analysis"
	"ddro/engine/config"
)

func TestEachLanguageOfTheSettingHasAStemmer(t *testing.T) {
	inflected := map[string]string{
		"english": "lakes", "arabic": "الكتاب", "danish": "husene", "dutch": "boeken", "finnish": "talossa", "french": "maisons",
		"german": "kindern", "hungarian": "házak", "irish": "bhean", "italian": "ragazzi", "norwegian": "husene", "portuguese": "casas",
		"romanian": "casele", "russian": "книги", "spanish": "casas", "swedish": "flickorna", "tamil": "மரங்கள்", "turkish": "kitaplar",
	}
	_, languages := config.Describe("language")
	for _, language := range languages {
		word := []byte(inflected[language])
		stem := analysis.Stemmer(language).Term(word)
		if language != "none" && len(stem) >= len(analysis.Fold(word)) {
			t.Errorf("%s leaves %q as %q", language, word, stem)
		}
	}
}
