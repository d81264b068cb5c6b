package train

import (
	"fmt"
	"math"

	"ddro/engine/run"
)

// Watch turns the curves into warnings in plain words. Each is given once a run.
type Watch struct {
	Beta       float64 // 0 where there are no rewards
	Documents  int
	DevQueries int
	Reference  bool // step 0 is another run
}

type watchState struct {
	Relevant  float64 `json:"relevant"` // moving means of the change in log-probability
	Negative  float64 `json:"negative"`
	Reference float64 `json:"reference_mrr"`
	Losing    bool    `json:"losing"`
	Fallen    bool    `json:"fallen"`
	Chance    bool    `json:"chance"`
}

const (
	losingNats = 0.1   // a tenth of the probability gone
	fallenMRR  = 0.005 // less than this is noise
	dipMRR     = 0.02  // while the learning rate is high, a sound run may dip this far
)

func (w Watch) stepped(s *watchState, values map[string]float64) string {
	if w.Beta == 0 {
		return ""
	}
	s.Relevant += (values[run.RelevantReward]/w.Beta - s.Relevant) / 20
	s.Negative += (values[run.NegativeReward]/w.Beta - s.Negative) / 20
	if s.Losing || s.Relevant > -losingNats {
		return ""
	}
	s.Losing = true
	who := "The relevant docid is losing probability"
	if s.Negative < 0 {
		who += ", and so is the negative"
	}
	return who + ": it goes to docids outside the pairs. Raise ddro.anchor or β, or lower ddro.learning_rate."
}

func (w Watch) checked(s *watchState, step, steps int, mrr float64) string {
	if step == 0 && w.Reference {
		s.Reference = mrr
	}
	// A random ranking's MRR@10, and the most that luck adds to it on this many queries.
	chance := 0.0
	for rank := range min(10, w.Documents) {
		chance += 1 / float64((rank+1)*w.Documents)
	}
	luck := 2 * math.Sqrt(chance*(1-chance)/float64(w.DevQueries))
	late, fall := 2*step >= steps, s.Reference-mrr
	switch {
	case !s.Chance && late && mrr <= chance+luck && chance+luck < 1: // or else no score could be above it
		s.Chance = true
		return fmt.Sprintf("The model is at chance: dev MRR@10 is %.3f, not clearly above the %.3f of guessing. Train for longer, or check the learning rate and the qrels.", mrr, chance)
	case !s.Fallen && (fall > dipMRR || late && fall > fallenMRR):
		s.Fallen = true
		return fmt.Sprintf("Dev MRR@10 has fallen below the reference's: %.3f against %.3f. The best checkpoint is kept.", mrr, s.Reference)
	}
	return ""
}

// Memorised warns, from MRR@10 on training queries and on dev, that the training queries have no more to teach.
func Memorised(train, dev float64) string {
	if train < 0.97 || train-dev < 0.05 {
		return ""
	}
	return fmt.Sprintf("The training queries are memorised: MRR@10 is %.3f on them and %.3f on dev, so pairs made from them teach little. Try ddro.teacher, or fewer sft.query_epochs.", train, dev)
}
