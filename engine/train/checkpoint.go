package train

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"ddro/engine/tensor"
)

// A checkpoint's files, beside the model's own.
const (
	stateFile   = "trainer.json"
	meansFile   = "adamw-means.safetensors"
	squaresFile = "adamw-squares.safetensors"

	stateFormat = 1
)

// state is all that a resume needs beside tensors. The schedule, the random state and the place in
// the data all follow from the step.
type state struct {
	Format   int        `json:"format"`
	Step     int        `json:"step"`
	Moments  bool       `json:"moments"` // AdamW's are saved too; there is no need at the first step or the last
	Checked  int        `json:"checked"` // one more than the step of the last dev check
	Best     float64    `json:"best_mrr"`
	BestLoss float64    `json:"best_loss"` // on dev, at the best checkpoint
	Lowest   float64    `json:"lowest_loss"`
	Stale    int        `json:"stale_checks"`
	Watch    watchState `json:"watch"`
}

func (t *Trainer) checkpoint(best, last bool) error {
	t.state.Format, t.state.Moments, t.saved = stateFormat, t.state.Step > 0 && !last, t.state.Step
	return t.Save(t.state.Step, best, func(dir string) error {
		data, err := json.MarshalIndent(t.state, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, stateFile), data, 0o666); err != nil {
			return err
		}
		if t.state.Moments {
			if err := t.eachMoment(dir, t.Policy.Model.SaveLike); err != nil {
				return err
			}
		}
		return t.Policy.Model.Save(dir)
	})
}

// Resume restores all but the weights, which the caller has loaded from the same folder.
func (t *Trainer) Resume(dir string) error {
	path := filepath.Join(dir, stateFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &t.state); t.state.Format > stateFormat {
		return fmt.Errorf("%s has format %d, and this ddro reads up to %d: upgrade ddro", path, t.state.Format, stateFormat)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !t.state.Moments {
		return nil
	}
	if err := tensor.Run(func() error { t.allocate(); return nil }); err != nil {
		return err
	}
	return t.eachMoment(dir, t.Policy.Model.LoadLike)
}

func (t *Trainer) eachMoment(dir string, transfer func(path string, tensors []*tensor.Tensor) error) error {
	if err := transfer(filepath.Join(dir, meansFile), t.adamw.Means); err != nil {
		return err
	}
	return transfer(filepath.Join(dir, squaresFile), t.adamw.Squares)
}
