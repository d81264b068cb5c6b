package sentence

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheLengthIsFoundWhereEachVersionKeepsIt(t *testing.T) {
	const modules = `[{"path": "", "type": "sentence_transformers.base.modules.transformer.Transformer"}]`
	for want, files := range map[int]map[string]string{
		512:  {"tokenizer_config.json": `{"model_max_length": 1e30}`},
		100:  {"modules.json": modules, "sentence_bert_config.json": `{"max_seq_length": 100}`, "tokenizer_config.json": `{"model_max_length": 1e30}`},
		40:   {"modules.json": modules, "sentence_bert_config.json": `{}`, "tokenizer_config.json": `{"model_max_length": 40}`},
		2048: {"sentence_bert_config.json": `{"max_seq_length": 100000}`},
	} {
		dir := t.TempDir()
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if p, err := readPipeline(dir); err != nil || p.Tokens != want {
			t.Errorf("%v gives %d tokens, %v; want %d", files, p.Tokens, err, want)
		}
	}
}
