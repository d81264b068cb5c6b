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
		culprit := "The model is"
		if e.Guided {
			culprit = "The model and its guide are"
		}
		return fmt.Sprintf("%s at fault, not the beam: even exact search puts it %s.", culprit, e.exactPlace())
	}
}

// FoundBy adds that a guided system, searching as this one did, returns the document.
func (e *Explanation) FoundBy(system string, rank int) {
	e.Rescue = &Rescue{system, rank}
	e.Sentence += fmt.Sprintf(" A guide finds it: %s has it at rank %d.", system, rank)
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
