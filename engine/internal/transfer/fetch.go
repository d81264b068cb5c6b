package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ddro/engine/config"
	"ddro/engine/exchange"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/scheme"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
)

// Fetch puts every model and file that the settings need into the Hugging Face cache. It goes on past
// a failure, and returns what it got beside the error.
func Fetch(ctx context.Context, dir workdir.Dir, runs *catalog.Catalog, c config.Config, report progress.Reporter) (fetched []exchange.Fetched, failures error) {
	teacher, teacherErr := runs.System("ddro.teacher", c.DDRO.Teacher)
	negatives, negativesErr := runs.System("ddro.negatives_from", c.DDRO.NegativesSystem())
	failures = errors.Join(teacherErr, negativesErr)
	ifUsed := func(system, model string) string {
		if slices.Contains(c.DDRO.TrainsWith(), system) {
			return model
		}
		return ""
	}
	if !scheme.Embeds(c) {
		c.Docid.Encoder, c.Docid.Embeddings = "", ""
	}
	for _, wanted := range []struct {
		setting, name string
		get           func(context.Context, string, progress.Reporter) (string, error)
	}{
		{"docid.encoder", c.Docid.Encoder, dir.Encoder},
		{"docid.embeddings", c.Docid.Embeddings, dir.File},
		{"model.base", c.Model.Base, dir.Model},
		{"model.encoder", c.Model.Encoder, dir.Encoder},
		{"pseudo.generator", c.Pseudo.Generator, dir.Model},
		{"pseudo.file", c.Pseudo.File, dir.File},
		{"ddro.triples", c.DDRO.Triples, dir.File},
		{"ddro.teacher", teacher.File, dir.File},
		{"ddro.negatives_from", negatives.File, dir.File},
		{"dense.encoder", ifUsed("dense", c.Dense.Encoder), dir.Encoder},
		{"rerank.model", ifUsed("rerank", c.Rerank.Model), dir.Encoder},
	} {
		if wanted.name == "" {
			continue
		}
		path, err := wanted.get(ctx, wanted.name, report)
		if ctx.Err() != nil {
			return fetched, ctx.Err()
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", wanted.setting, err))
		} else {
			fetched = append(fetched, exchange.Fetched{Setting: wanted.setting, Name: wanted.name, Path: path})
		}
	}
	return fetched, failures
}
