package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
)

const (
	exportedTable  = "docids.tsv"
	exportedFile   = "ddro.json"
	exportedFormat = 1

	// generate has no exact search, so a wide beam stands in.
	exactBeams = 100
)

// exportedKeys are the settings that an import takes back from an exported folder.
var exportedKeys = []string{"model.scoring", "model.input_tokens", "search.beams", "search.length_penalty"}

// Exported says what an exported folder holds.
type Exported struct {
	Format   int      `json:"format"`
	Run      string   `json:"run"` // its ID
	Step     int      `json:"step"`
	Settings []string `json:"settings"` // assignments
}

// Export writes a run's best checkpoint into dir, which must be absent or empty, as a folder that
// transformers loads, with its docid table, its search settings and a model card.
func (w *Workspace) Export(ctx context.Context, system, dir string) (exported Exported, err error) {
	r, err := w.Run(system)
	if system == BM25 || err == nil && r.Kind == run.External {
		return exported, fmt.Errorf("%s has no model to export: choose a trained run", system)
	} else if err != nil {
		return exported, err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return exported, err
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return exported, fmt.Errorf("%s is in the way: name a new folder, or an empty one", dir)
	}
	c := w.searchSettings(r)
	exported = Exported{Format: exportedFormat, Run: r.ID}
	for _, key := range exportedKeys {
		value, _ := c.Get(key)
		exported.Settings = append(exported.Settings, key+"="+value)
	}
	err = r.LoadBest(func(best run.Checkpoint) error {
		docids, err := w.docidsOf(ctx, r, nil)
		if err != nil {
			return err
		}
		exported.Step = best.Step
		files, err := w.exportedFiles(r, exported, docids, c)
		if err != nil {
			return err
		}
		return prepared.Stage(dir, func(staging string) error {
			err := cmp.Or(exportModel(best.Dir, staging, docids, c), docids.CopyTokenizer(staging), prepared.WriteFiles(staging, files), ctx.Err())
			if err == nil {
				_ = os.Remove(dir) // it is empty or absent, or else the renaming reports it
			}
			return err
		})
	})
	return exported, err
}

// exportModel saves a model that scales its output just if its head is tied, which is all that
// transformers 4 can say. The last norm's weights take up the difference, so the logits are unchanged.
func exportModel(from, to string, docids *prepared.Docids, c config.Config) error {
	model, err := t5.Load(from, t5.Options{Device: tensor.CPU, Precision: tensor.Float32, Trainable: true})
	if err != nil {
		return err
	}
	model, err = settle(model, docids, c, nil)
	if err != nil {
		return err
	}
	defer model.Close()
	if model.ScaleOutput != model.Tied {
		factor := math.Sqrt(float64(model.Width))
		if model.ScaleOutput {
			factor = 1 / factor
		}
		model.ScaleOutput = model.Tied
		norm := model.Parameters[slices.IndexFunc(model.Parameters, func(p *t5.Parameter) bool { return p.Names[0] == "decoder.final_layer_norm.weight" })]
		if err := tensor.Run(func() error { norm.Assign(norm.Scale(factor)); return nil }); err != nil {
			return err
		}
	}
	return model.Save(to)
}

func (w *Workspace) exportedFiles(r *run.Run, exported Exported, docids *prepared.Docids, c config.Config) (map[string][]byte, error) {
	var docs []string
	var tokens [][]int32
	for doc := range docids.Table.Len() {
		if docid := docids.Table.Docid(doc); !slices.Equal(docid, interchange.Placeholder) {
			docs, tokens = append(docs, docids.Table.Doc(doc)), append(tokens, docid)
		}
	}
	table, err := docid.NewTable(docs, tokens)
	if err != nil {
		return nil, err
	}
	beams := int(c.Search.Beams)
	if c.Search.Beams == config.Exact {
		beams = exactBeams
	}
	generation := map[string]any{
		"decoder_start_token_id": t5.Start, "pad_token_id": text.Pad, "eos_token_id": text.EOS,
		"do_sample": false, "num_beams": beams, "num_return_sequences": min(topK, beams),
		"max_new_tokens": docids.Trie.Longest(docid.Root), "renormalize_logits": c.Model.Scoring == "trie",
	}
	if beams > 1 { // transformers refuses a length penalty without a beam
		generation["length_penalty"] = json.Number(fmt.Sprintf("%#g", c.Search.LengthPenalty))
	}
	var rows, card bytes.Buffer
	err = errors.Join(table.Write(&rows), w.writeCard(&card, r, exported, docids, c))
	files := map[string][]byte{exportedTable: rows.Bytes(), "README.md": card.Bytes()}
	for name, value := range map[string]any{"generation_config.json": generation, exportedFile: exported} {
		data, failure := json.MarshalIndent(value, "", "  ")
		files[name], err = append(data, '\n'), errors.Join(err, failure)
	}
	return files, err
}

// readExported gives the zero value for a folder that ddro did not export.
func readExported(dir string) (exported Exported, err error) {
	path := filepath.Join(dir, exportedFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return exported, nil
	} else if err != nil {
		return exported, err
	}
	if err := json.Unmarshal(data, &exported); exported.Format > exportedFormat {
		return exported, fmt.Errorf("%s has format %d, and this ddro reads up to %d: upgrade ddro", path, exported.Format, exportedFormat)
	} else if err != nil {
		return exported, fmt.Errorf("%s: %w", path, err)
	}
	for _, setting := range exported.Settings {
		key, _, _ := strings.Cut(setting, "=")
		if _, err := (config.Config{}).With(setting); err != nil || !slices.Contains(exportedKeys, key) {
			return exported, fmt.Errorf("%s: %.60q is not a setting that ddro exports", path, setting)
		}
	}
	return exported, nil
}
