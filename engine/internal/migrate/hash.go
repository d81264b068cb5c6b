package migrate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// A hasher works out the names that format 1 gave to folders. None of this may ever change.
type hasher struct {
	dir  workdir.Dir
	data corpus.Fingerprint
}

func hash(parts ...any) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%v\x00", part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:4])
}

// hashOf cuts the name off a run's ID.
func hashOf(id string) string { return id[strings.LastIndex(id, "-")+1:] }

func docidKeys(v values) []string {
	keys := []string{"model.base", "docid.kind", "docid.unique"}
	if v.text("model.base") == "" {
		keys = append(keys, "model.words")
	}
	if v.text("docid.kind") == "tu" {
		return append(keys, "docid.max_tokens")
	}
	return append(keys, "seed", "docid.parts", "docid.codes", "docid.encoder", "docid.embeddings")
}

// shapeKeys lists the settings and sections that shaped a run.
func shapeKeys(kind run.Kind, v values) []string {
	keys := []string{"seed", "train.dev_checks", "train.dev_queries", "train.dev_beams"}
	if kind == run.SFT || v.text("ddro.reference") == "" {
		keys = slices.Concat(keys, docidKeys(v), []string{"model", "pseudo", "sft", "bm25.stem"})
	}
	if kind != run.SFT {
		keys = append(keys, "ddro", "bm25", "sft.learning_rate", "sft.embedding_learning_rate", "sft.weight_decay")
	}
	if kind == run.Control {
		keys = append(keys, "control", "model.dropout", "pseudo", "sft")
	}
	return keys
}

func isAmong(key string, keysAndSections []string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains(keysAndSections, key) || slices.Contains(keysAndSections, section)
}

// assignments spells the settings among keys that are not zero.
func assignments(v values, keys []string) []string {
	var spelt []string
	for key, value := range v {
		if isAmong(key, keys) && !slices.Contains([]any{"", false, int64(0), 0.0}, value) {
			spelt = append(spelt, key+"="+spell(value))
		}
	}
	slices.Sort(spelt)
	return spelt
}

var needsNoQuotes = regexp.MustCompile(`^[\w./+-]+$`)

func spell(value any) string {
	text := fmt.Sprint(value)
	if number, is := value.(float64); is {
		text = strings.Replace(strconv.FormatFloat(number, 'g', -1, 64), "e-0", "e-", 1)
	}
	if needsNoQuotes.MatchString(text) {
		return text
	}
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

func (h hasher) docids(v values) (string, error) {
	parts := []any{h.data.Documents, assignments(v, docidKeys(v))}
	if v.text("model.base") == "" {
		parts = append(parts, h.data.Train)
	}
	var source string
	var err error
	switch {
	case v.text("docid.kind") == "tu":
	case v.text("docid.encoder") == "" && v.text("docid.embeddings") == "":
		asTU := maps.Clone(v)
		asTU["docid.kind"] = "tu"
		source, err = h.run(run.Manifest{Kind: run.SFT}, asTU)
	default:
		source, err = h.dir.Digest("docid.embeddings", v.text("docid.embeddings"))
	}
	return v.text("docid.kind") + "-" + hash(append(parts, source)...), err
}

// run gives the hash that a run would have with the files that are there today.
func (h hasher) run(m run.Manifest, v values) (string, error) {
	parts := []any{m.Kind, h.data.Documents, h.data.Train, h.data.Dev, hashOf(m.Parent), hashOf(m.Matches), assignments(v, shapeKeys(m.Kind, v))}
	files := []string{"pseudo.file"}
	switch m.Kind {
	case run.SFT:
		docids, err := h.docids(v)
		if err != nil {
			return "", err
		}
		parts = append(parts, docids)
	case run.DDRO:
		files = []string{"ddro.triples", "ddro.teacher"}
	}
	for _, key := range files {
		name := v.text(key)
		if key == "ddro.teacher" && strings.EqualFold(name, "bm25") {
			name = ""
		}
		digest, err := h.dir.Digest(key, name)
		if err != nil {
			return "", err
		}
		parts = append(parts, digest)
	}
	return hash(parts...), nil
}

// generated names the folder of a generator's queries.
func (h hasher) generated(v values) string {
	return "queries-" + hash(h.data.Documents, v["pseudo.generator"], v["pseudo.prompt"], v["pseudo.top_k"], v["pseudo.per_document"])
}
