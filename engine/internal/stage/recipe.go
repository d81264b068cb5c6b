package stage

import (
	"fmt"

	"ddro/engine/config"
)

// misfitRecipe warns of SFT that has kept the few gentle steps of a start from the content, for a model
// that has much to learn. It is empty if the recipe suits the model.
func misfitRecipe(c config.Config) string {
	var model, set string
	switch {
	case !c.Model.EmbeddingsOnly():
		return ""
	case c.Model.Base != "":
		model, set = "a pretrained model", "--set model.base=NAME"
	case !c.Model.FromContent():
		model, set = "a model that starts at random", "--set model.start=random"
	case c.Model.Scoring == "vocabulary":
		model, set = "a model that is scored over the whole vocabulary", "--set model.start=random"
	default:
		return ""
	}
	if c.Model.Scoring == "vocabulary" {
		set += " --set model.scoring=vocabulary"
	}
	return fmt.Sprintf(`This recipe will teach %s little: it trains only the embeddings, as suits a start from the content with trie scoring. `+
		`Let init choose the rates and epochs, in a new folder: "ddro init DIR --data PATH %s".`, model, set)
}
