// Package transfer takes checkpoints and run files into a workspace, and models out of it.
package transfer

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
	"syscall"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/exchange"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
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

// Export writes a model's best checkpoint into dir, which must be absent or empty, as a folder that
// transformers loads, with its docid table, its search settings and a model card.
func Export(ctx context.Context, m *retriever.Model, collection *corpus.Corpus, workspace workdir.Dir, dir string) (exported exchange.Exported, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return exported, err
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return exported, fmt.Errorf("%s is in the way: name a new folder, or an empty one", dir)
	}
	r, c := m.Run, m.Settings
	exported = exchange.Exported{Format: exportedFormat, Run: r.ID}
	for _, key := range exportedKeys {
		value, _ := c.Get(key)
		exported.Settings = append(exported.Settings, key+"="+value)
	}
	err = r.LoadBest(func(best run.Checkpoint) error {
		docids, err := m.Docids(ctx, nil)
		if err != nil {
			return err
		}
		exported.Step = best.Step
		card, err := modelCard(m, exported.Step, docids, collection, workspace)
		if err != nil {
			return err
		}
		files, err := exportedFiles(exported, card, docids, c)
		if err != nil {
			return err
		}
		return prepared.Stage(dir, func(staging string) error {
			err := cmp.Or(exportModel(best.Dir, staging, docids, c), docids.CopyTokenizer(staging), prepared.WriteFiles(staging, files), ctx.Err())
			if err == nil {
				_ = syscall.Rmdir(dir) // it is empty or absent, or else the renaming reports it
			}
			return err
		})
	})
	return exported, err
}

// fullPrecision loads a model as it was saved, so that it can be saved again.
var fullPrecision = t5.Options{Device: tensor.CPU, Precision: tensor.Float32, Trainable: true}

// exportModel saves a model that scales its output if and only if its head is tied, since transformers 4
// has one flag for both. The last norm's weights take up the difference, so the logits are unchanged.
func exportModel(from, to string, docids *prepared.Docids, c config.Config) error {
	model, err := models.Load(from, docids, c, fullPrecision)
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

func exportedFiles(exported exchange.Exported, card []byte, docids *prepared.Docids, c config.Config) (map[string][]byte, error) {
	var docs []string
	var tokens [][]int32
	for doc := range docids.Table.Len() {
		if docid := docids.Table.Docid(doc); len(docid) > 0 && !slices.Equal(docid, interchange.Placeholder) {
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
		"do_sample": false, "num_beams": beams, "num_return_sequences": min(retriever.TopK, beams),
		"max_new_tokens": docids.Trie.Longest(docid.Root), "renormalize_logits": c.Model.Scoring == "trie",
	}
	if beams > 1 { // transformers refuses a length penalty without a beam
		generation["length_penalty"] = json.Number(fmt.Sprintf("%#g", c.Search.LengthPenalty))
	}
	var rows bytes.Buffer
	err = table.Write(&rows)
	files := map[string][]byte{exportedTable: rows.Bytes(), "README.md": card}
	for name, value := range map[string]any{"generation_config.json": generation, exportedFile: exported, prepared.ManifestFile: docids.Manifest} {
		data, failure := json.MarshalIndent(value, "", "  ")
		files[name], err = append(data, '\n'), errors.Join(err, failure)
	}
	return files, err
}

// readExported gives the zero value for a folder that ddro did not export.
func readExported(dir string) (exported exchange.Exported, err error) {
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
