package table

import (
	"regexp"
	"strings"
)

// latex writes a float that needs the booktabs package.
func (t Table) latex(out *strings.Builder) {
	out.WriteString("\\begin{table}\n\\centering\n")
	if t.Caption != "" {
		out.WriteString(`\caption{` + latexText(t.Caption) + "}\n")
	}
	if right := t.numeric(); len(right) > 0 {
		out.WriteString(`\begin{tabular}{`)
		for _, numeric := range right {
			if numeric {
				out.WriteByte('r')
			} else {
				out.WriteByte('l')
			}
		}
		out.WriteString("}\n\\toprule\n")
		lines := t.lines(latexCell)
		align(lines, right, 0)
		for i, line := range lines {
			out.WriteString(strings.Join(line, " & ") + " \\\\\n")
			if i == 0 && t.Header != nil {
				out.WriteString("\\midrule\n")
			}
		}
		out.WriteString("\\bottomrule\n\\end{tabular}\n")
	}
	for _, note := range t.Notes {
		out.WriteString(`\par\smallskip{\footnotesize ` + latexText(note) + "\\par}\n")
	}
	out.WriteString("\\end{table}\n")
}

var latexSymbols = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, "`", `\textasciigrave{}`,
	`<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	"α", `$\alpha$`, "β", `$\beta$`, "λ", `$\lambda$`, "π", `$\pi$`, "σ", `$\sigma$`, "Δ", `$\Delta$`,
	"±", `$\pm$`, "−", `$-$`, "×", `$\times$`, "·", `$\cdot$`, "≤", `$\leq$`, "≥", `$\geq$`, "→", `$\rightarrow$`,
	"★", `$\star$`, "✓", `$\surd$`, "✗", `$\times$`, "…", `\ldots{}`, "–", "--", "—", "---",
)

var (
	hyphens = regexp.MustCompile(`--+`)
	signed  = regexp.MustCompile(`^[-+−][\d.]+$`)
)

func latexText(text string) string {
	// TeX would join a user's hyphens into a dash.
	var out strings.Builder
	at := 0
	for _, span := range hyphens.FindAllStringIndex(text, -1) {
		out.WriteString(latexSymbols.Replace(text[at:span[0]]))
		out.WriteString(strings.Repeat("-{}", span[1]-span[0]))
		at = span[1]
	}
	return out.String() + latexSymbols.Replace(text[at:])
}

func latexCell(cell string) string {
	if signed.MatchString(cell) {
		return "$" + strings.Replace(cell, "−", "-", 1) + "$"
	}
	cell = latexText(strings.TrimSpace(cell))
	if strings.HasPrefix(cell, "[") || strings.HasPrefix(cell, "*") {
		return "{}" + cell // else an argument of the \\ or the rule before it
	}
	return cell
}
