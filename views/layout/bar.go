package layout

import (
	"math"
	"strings"

	"ddro/views/theme"
)

var eighths = [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}

// Bar draws a fraction of w cells to the nearest eighth, unpadded. Anything above 0 shows.
func Bar(fraction float64, w int) string {
	if !(fraction > 0) || w <= 0 {
		return ""
	}
	n := max(int(math.Round(min(fraction, 1)*float64(8*w))), 1)
	return strings.Repeat("█", n/8) + eighths[n%8]
}

// Gauge draws progress in exactly w cells: a heavy line for what is done, a light one for the rest.
func Gauge(fraction float64, w int, style theme.Style) string {
	w = max(w, 0)
	halves := 0
	if fraction > 0 {
		halves = int(min(fraction, 1) * float64(2*w))
	}
	done := strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
	return style.Paint(done) + theme.Faint.Paint(strings.Repeat("─", w-(halves+1)/2))
}
