package table

import (
	"encoding/csv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func written(t interface{ Fatal(...any) }, table Table, format string) string {
	var out strings.Builder
	if err := table.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	table := Table{
		Caption: "Tuning β",
		Header:  []string{"run", "Δ", "p"},
		Rows:    [][]string{{"土星", "+0.017", "<0.001"}, {"a|b_c", "−0.31"}},
		Notes:   []string{"1. Mean ± 5%"},
	}
	for format, want := range map[string]string{
		"text": `Tuning β

run         Δ       p
土星   +0.017  <0.001
a|b_c   −0.31

1. Mean ± 5%
`,
		"Markdown": `Tuning β

| run     |      Δ |      p |
| ------- | -----: | -----: |
| 土星    | +0.017 | <0.001 |
| a\|b\_c |  −0.31 |        |

1\. Mean ± 5%
`,
		"csv": "run,Δ,p\n土星,+0.017,<0.001\na|b_c,-0.31,\n",
		"latex": `\begin{table}
\centering
\caption{Tuning $\beta$}
\begin{tabular}{lrr}
\toprule
run             & $\Delta$ &                p \\
\midrule
土星            & $+0.017$ & \textless{}0.001 \\
a\textbar{}b\_c &  $-0.31$ &                  \\
\bottomrule
\end{tabular}
\par\smallskip{\footnotesize 1. Mean $\pm$ 5\%\par}
\end{table}
`,
	} {
		if got := written(t, table, format); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
	if err := table.Write(&strings.Builder{}, "html"); err == nil || !strings.Contains(err.Error(), "text, markdown, csv, latex") {
		t.Errorf("an unknown format gave %v", err)
	}
}

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct {
		escape   func(string) string
		in, want string
	}{
		{Plain, "a\x1b[31mb\a", `a\x1b[31mb\x07`},
		{Plain, "a\r\nb\tc\u2028d", "a b c d"},
		{Plain, "\u202eabc\u2066\u009b\x7f", `\u202eabc\u2066\x9b\x7f`},
		{Plain, "a\x9bb", "a\ufffdb"},
		{Plain, "é 土星 👩\u200d🔬 C:\\x", "é 土星 👩\u200d🔬 C:\\x"},
		{csvCell, "=1+1", "'=1+1"},
		{csvCell, " @SUM(A1)", "' @SUM(A1)"},
		{csvCell, "-1+A1", "'-1+A1"},
		{csvCell, "+44 20", "'+44 20"},
		{csvCell, "-1e-05", "-1e-05"},
		{markdownCell, `<b>[a](b) *c* \|`, `\<b\>\[a\](b) \*c\* \\\|`},
		{markdownParagraph, "    # a", `\# a`},
		{latexCell, `\input{a} ^^5c ~#$&`, `\textbackslash{}input\{a\} \textasciicircum{}\textasciicircum{}5c \textasciitilde{}\#\$\&`},
		{latexCell, " [d1]", "{}[d1]"},
		{latexCell, "--run 1–2", "-{}-{}run 1--2"},
	} {
		if got := c.escape(c.in); got != c.want {
			t.Errorf("%q became %q, want %q", c.in, got, c.want)
		}
	}
}

func TestNoCellChangesTheShape(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[\\|&{}%"=,\n\r\x1b\x{202e} a1-]{0,8}`))
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(text, 0, 3), 0, 4).Draw(t, "rows")
		table := Table{Header: []string{"a", "b", text.Draw(t, "header")}, Rows: rows}
		for _, format := range Formats {
			out := written(t, table, format)
			if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Fatalf("%s is not safe to print: %q", format, out)
			}
			unescaped := strings.NewReplacer(`\\`, "", `\|`, "", `\&`, "").Replace(out)
			var got, want int
			switch format {
			case "text":
				got, want = strings.Count(out, "\n"), len(rows)+1
			case "markdown":
				got, want = strings.Count(unescaped, "|"), 4*(len(rows)+2)
			case "latex":
				got, want = strings.Count(unescaped, "&"), 2*(len(rows)+1)
			case "csv":
				records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
				if err != nil {
					t.Fatal(err)
				}
				got, want = len(records), len(rows)+1
			}
			if got != want {
				t.Fatalf("%s: counted %d, want %d, in %q", format, got, want, out)
			}
		}
	})
}
