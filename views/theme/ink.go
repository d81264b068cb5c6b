package theme

// Ink is how one run looks in every pane: a colour, and a marker that says the same without it.
type Ink struct {
	Style
	Marker string
}

var named = map[string]Ink{
	"sft":     {firstRun, "●"},
	"ddro":    {firstRun + 1, "◆"},
	"control": {firstRun + 2, "▲"},
	"bm25":    {firstRun + 3, "■"},
	"tu-sft":  {firstRun + 4, "▼"},
}

var markers = []string{"○", "◇", "△", "□", "▽", "◎", "◈"}

// Named returns the ink that is kept for sft, ddro, control, bm25 or tu-sft.
func Named(label string) (Ink, bool) {
	ink, ok := named[label]
	return ink, ok
}

// Nth returns the ink of the nth of all other runs. The first 56 differ.
func Nth(n int) Ink {
	first := int(firstRun) + len(named)
	return Ink{Style(first + n%(len(shades)-first)), markers[n%len(markers)]}
}

// Mark returns the painted marker.
func (i Ink) Mark() string { return i.Paint(i.Marker) }

// Tag returns a painted name behind its marker.
func (i Ink) Tag(name string) string { return i.Paint(i.Marker + " " + name) }
