package table

import (
	"regexp"
	"strings"
)

func (t Table) markdown(out *strings.Builder) {
	if t.Caption != "" {
		out.WriteString(markdownParagraph(t.Caption) + "\n\n")
	}
	if right := t.numeric(); len(right) > 0 {
		if t.Header == nil { // Markdown has no table without one.
			t.Header = make([]string, len(right))
		}
		lines := t.lines(markdownCell)
		rule := make([]string, len(right))
		for j, width := range align(lines, right, 3) {
			rule[j] = strings.Repeat("-", width)
			if right[j] {
				rule[j] = rule[j][1:] + ":"
			}
		}
		for _, line := range append([][]string{lines[0], rule}, lines[1:]...) {
			out.WriteString("| " + strings.Join(line, " | ") + " |\n")
		}
	}
	for _, note := range t.Notes {
		out.WriteString("\n" + markdownParagraph(note) + "\n")
	}
}

var (
	markdownInline = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")
	markdownBlock  = regexp.MustCompile(`^(\d+)([.)] )|^([-+#=])`) // would open a list, a heading or a rule
)

func markdownCell(cell string) string {
	if figure.MatchString(cell) {
		return cell
	}
	return markdownInline.ReplaceAllString(cell, `\$0`)
}

func markdownParagraph(text string) string {
	text = markdownInline.ReplaceAllString(strings.TrimSpace(text), `\$0`)
	return markdownBlock.ReplaceAllString(text, `$1\$2$3`)
}
