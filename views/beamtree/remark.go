package beamtree

import (
	"fmt"
	"strings"

	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/theme"
)

// How much a remark says.
const (
	terse = iota
	brief
	long
)

func (r row) fitRemark(w int) string {
	switch {
	case w >= 36:
		return r.remark(long)
	case w >= 18:
		return r.remark(brief)
	}
	return r.remark(terse)
}

// remark says what became of a branch, and what is folded away beneath it.
func (r row) remark(length int) string {
	var parts []string
	say := func(style theme.Style, forms ...string) {
		if text := forms[min(length, len(forms)-1)]; text != "" {
			parts = append(parts, style.Paint(text))
		}
	}
	sign, margin := signs[r.fate], fmt.Sprintf("%.2f", r.margin)
	switch {
	case r.gathered > 0:
		say(theme.Dim, "sum", "sum, not a step", fmt.Sprintf("sum of %d, not a step", r.gathered))
	case r.rank > 0:
		say(theme.Bold, fmt.Sprintf("#%d", r.rank))
	case r.fate == search.Finished:
		say(theme.Dim, "#–", "#– below the cut")
	case r.dropped():
		say(sign.Style, sign.Marker)
	case r.fresh:
		say(sign.Style, sign.Marker, sign.Marker+" kept")
	}
	if r.shares != nil && r.shares.saved {
		say(savedSign.Style, savedSign.Marker, savedSign.Marker, savedSign.Marker+" saved")
	}
	marked := r.grade > 0 && r.chain != 0 && r.shown == 0
	if marked && !r.dropped() {
		say(theme.Good, Mark(r.grade, r.best))
	}
	switch r.fate {
	case search.Pruned:
		say(theme.Dim, margin, "pruned by "+margin, "pruned, "+margin+" under the cut")
	case search.Bounded:
		say(theme.Dim, margin, "bound by "+margin, "cut by bound, "+margin+" short")
	case search.Kept, search.Finished:
	}
	if marked && r.dropped() {
		say(theme.Good, Mark(r.grade, r.best))
	}
	if r.lost > 0 && !marked {
		say(theme.Good, Mark(r.lost, r.best), Mark(r.lost, r.best)+" lost here")
	}
	if r.more > 0 {
		say(theme.Accent, fmt.Sprintf("▸%d", r.more), fmt.Sprintf("▸ %d more", r.more))
	}
	if hidden := layout.Count(r.hidden); r.hidden > 0 && r.rank == 0 && (length == long || r.more == 0 && !r.dropped()) {
		say(theme.Dim, "", "+"+hidden+" dropped")
	}
	if r.title != "" && r.rank > 0 {
		say(theme.Text, "", table.Plain(r.title))
	} else if r.title != "" {
		say(theme.Dim, "", "", "("+table.Plain(r.title)+")")
	}
	return strings.Join(parts, " ")
}

// Mark is the sign of a document's grade, for a query whose best grade is given: ✓ if it is among
// the most relevant, ~ if it is relevant but less so, and else a space.
func Mark(grade, best int) string {
	switch {
	case grade < 1:
		return " "
	case grade < best:
		return "~"
	}
	return "✓"
}
