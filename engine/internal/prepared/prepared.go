// Package prepared stores a docid table with the tokenizer that spells it. A model is of no use
// without the very table that it was trained on, so these folders are kept, and never change.
package prepared

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ddro/docid"
	"ddro/engine/search"
	"ddro/engine/text"
)

const (
	format    = 1
	tableFile = "docids.tsv"
)

// ManifestFile holds a Manifest, beside its table.
const ManifestFile = "docids.json"

// Beneath leads the label of a token that narrows down what stands before it.
const Beneath = " › "

// Manifest says what a table's tokens mean.
type Manifest struct {
	Format     int    `json:"format"`
	Kind       string `json:"kind,omitempty"`       // a docid.kind; format 1 workspaces and others' checkpoints leave it out
	Vocabulary int    `json:"vocabulary"`           // the tokens that a model needs
	FirstCode  int    `json:"first_code,omitempty"` // PQ: code c of part p is the token FirstCode + Codes·p + c
	Codes      int    `json:"codes,omitempty"`
	Numbered   int    `json:"numbered,omitempty"` // documents whose docids collided, and were told apart

	// A scheme may add tokens of its own, and say how each is shown: token FirstLabel + i as Labels[i],
	// which is led by a space where it starts a word. Vocabulary counts them.
	FirstLabel int      `json:"first_label,omitempty"`
	Labels     []string `json:"labels,omitempty"`

	// FittedTo is set in a table that extends another: the fingerprint of the documents that the scheme was fitted to.
	FittedTo string `json:"fitted_to,omitempty"`
}

// Scheme is the docid.kind that made the table. One that does not say is of the paper's two.
func (m Manifest) Scheme() string {
	switch {
	case m.Kind != "":
		return m.Kind
	case m.Codes > 0:
		return "pq"
	}
	return "tu"
}

// ReadManifest reads that of a table's folder, or of an exported model's.
func ReadManifest(dir string) (m Manifest, err error) {
	path := filepath.Join(dir, ManifestFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(data, &m); m.Format > format {
		return m, fmt.Errorf("%s has format %d, and this ddro reads up to %d: upgrade ddro", path, m.Format, format)
	} else if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Docids is one folder's content. Row i of the table is document i of the corpus.
type Docids struct {
	Manifest
	Dir       string
	Table     *docid.Table
	Trie      *docid.Trie
	Tokenizer *text.Tokenizer
	Inputs    Inputs // of an imported test set
}

// Exists reports whether dir holds a table.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ManifestFile))
	return err == nil
}

// Write makes the folder, with any further files, whole or not at all. If another process has made
// it meanwhile, that one stands.
func Write(dir string, m Manifest, table *docid.Table, tokenizer *text.Tokenizer, files map[string][]byte) error {
	var rows bytes.Buffer
	m.Format = format
	manifest, err := json.MarshalIndent(m, "", "  ")
	err = errors.Join(err, table.Write(&rows))
	if err != nil {
		return err
	}
	err = Stage(dir, func(staging string) error {
		own := map[string][]byte{tableFile: rows.Bytes(), ManifestFile: append(manifest, '\n')}
		return cmp.Or(tokenizer.Save(staging), WriteFiles(staging, files), WriteFiles(staging, own))
	})
	if Exists(dir) {
		return nil
	}
	return err
}

// Read loads a folder.
func Read(dir string) (*Docids, error) {
	manifest, err := ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	d := &Docids{Manifest: manifest, Dir: dir}
	d.Inputs, err = ReadInputs(dir, d.Vocabulary)
	if err != nil {
		return nil, err
	}
	loaded := make(chan error, 1)
	go func() {
		var err error
		d.Tokenizer, err = text.Load(dir)
		loaded <- err
	}()
	return d, errors.Join(d.readTable(filepath.Join(dir, tableFile)), <-loaded)
}

func (d *Docids) readTable(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	d.Table, err = docid.ReadTable(file, path)
	if err != nil {
		return err
	}
	d.Trie, err = docid.NewTrie(d.Table)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Encode tokenises a model's input, which is always in lower case. It adds no EOS.
func (d *Docids) Encode(input string) []int32 { return d.Tokenizer.Encode(strings.ToLower(input)) }

// Piece is a token's text, led by a space where it starts a word. A code is its number, and so is a
// token of an imported table that neither the tokenizer nor a label names.
func (d *Docids) Piece(token int32) string {
	switch label := int(token) - d.FirstLabel; {
	case label >= 0 && label < len(d.Labels):
		return d.Labels[label]
	case d.Codes > 0 && int(token) >= d.FirstCode:
		return " " + strconv.Itoa((int(token)-d.FirstCode)%d.Codes)
	case token == text.EOS:
		return ""
	case int(token) >= d.Tokenizer.Size():
		return " " + strconv.Itoa(int(token))
	}
	return strings.ReplaceAll(d.Tokenizer.Piece(token), "▁", " ")
}

// Spell is the text of some tokens.
func (d *Docids) Spell(tokens []int32) string {
	var spelt strings.Builder
	for _, token := range tokens {
		spelt.WriteString(d.Piece(token))
	}
	return strings.TrimSpace(spelt.String())
}

// Index is the table as a search walks it.
func (d *Docids) Index(title func(doc int) string) *search.Index {
	return &search.Index{Table: d.Table, Trie: d.Trie, Kind: d.Scheme(), Codes: d.Codes > 0, Numbered: d.Numbered, Title: title, Piece: d.Piece}
}

// CopyTokenizer puts the tokenizer's files into a checkpoint's folder.
func (d *Docids) CopyTokenizer(dir string) error {
	for _, name := range []string{"tokenizer.json", "tokenizer_config.json"} {
		data, err := os.ReadFile(filepath.Join(d.Dir, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// TokenizerFile is the file that holds the whole tokenizer.
func (d *Docids) TokenizerFile() string { return filepath.Join(d.Dir, "tokenizer.json") }
