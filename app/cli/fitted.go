package cli

import (
	"io"
	"os"

	"github.com/charmbracelet/x/term"

	"ddro/internal/table"
)

// writeFitted writes a table. As text on a terminal, the named columns are cut so that its rows do not wrap.
func writeFitted(out io.Writer, t table.Table, format string, columns ...string) error {
	if file, ok := out.(*os.File); ok && format == "text" {
		if width, _, err := term.GetSize(file.Fd()); err == nil && width > 0 {
			t = t.Narrowed(width, columns...)
		}
	}
	return t.Write(out, format)
}
