package search

import (
	"fmt"
	"strings"

	"ddro/engine/config"
)

// sentence puts the verdict and its main evidence in plain words.
func (e Explanation) sentence() string {
	switch e.Verdict {
	case Found:
		return fmt.Sprintf("Not missed: it is at rank %d.", e.Rank)
	case LostToBeam:
		remedy := fmt.Sprintf("%s beams return", e.KeptAt)
		if e.KeptAt == config.Exact {
			remedy = fmt.Sprintf("no beam tried up to %d keeps it, but exact search returns", widest)
		}
		return fmt.Sprintf("The beam lost it: %s; %s it at rank %d.", e.dropped(), remedy, e.KeptRank)
	case SharedDocid:
		return fmt.Sprintf("Its docid reaches the top %d, but %d documents share it, and the tie is broken against this one.",
			e.K, len(e.SharedWith)+1)
	case LengthPenalty:
		return fmt.Sprintf("Lost to the length penalty: exact search puts it %s, but at rank %d without the penalty.",
			e.exactPlace(), e.UnpenalisedRank)
	case BelowCut:
		return fmt.Sprintf("It finished, but at rank %d, below the cut of %d; exact search puts it %s.", e.Rank, e.K, e.exactPlace())
	default:
		return fmt.Sprintf("The model is at fault, not the beam: even exact search puts it %s.", e.exactPlace())
	}
}

func (e Explanation) dropped() string {
	switch d := e.Drop; {
	case d == nil:
		return fmt.Sprintf("it finished, but a beam of %s holds no more docids than that", e.Beams)
	case d.Stopped:
		return fmt.Sprintf("the search stopped at token %d, “%s”, before it could finish", d.Step, strings.TrimSpace(d.Token))
	default:
		return fmt.Sprintf("pruned at token %d, “%s”, %.2f nats under the cut", d.Step, strings.TrimSpace(d.Token), d.Margin)
	}
}

func (e Explanation) exactPlace() string {
	if e.ExactRank == 0 {
		return fmt.Sprintf("below rank %d", max(e.K, ExactDepth))
	}
	return fmt.Sprintf("at rank %d", e.ExactRank)
}
