package app

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ddro/engine/corpus"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
)

// maxCopy is the most bytes that are copied: in base64, the 100,000 that terminals commonly take.
const maxCopy = 74_994

// askToCopy lists what the pane has that can be copied.
func (m *model) askToCopy(string) views.Intent {
	return exportMenu("Copy", m.pane().Exportables(), m.copy)
}

// askToExport lists what the pane has that can be written to a file.
func (m *model) askToExport(string) views.Intent {
	files := slices.DeleteFunc(m.pane().Exportables(), func(e views.Exportable) bool { return e.File == "" })
	return exportMenu("Export", files, m.export)
}

// exportMenu asks the user to choose one of exports, and gives its content to deliver.
func exportMenu(title string, exports []views.Exportable, deliver func(views.Exportable, []byte)) views.Intent {
	if len(exports) == 0 {
		return views.Say{Text: "There is nothing to " + strings.ToLower(title) + " here yet."}
	}
	asked := views.Menu{Title: title}
	for _, o := range exports {
		asked.Items = append(asked.Items, views.Item{Label: table.Plain(o.Label), Aside: o.Format, Do: func() views.Intent {
			var content bytes.Buffer
			if err := o.Write(&content); err != nil {
				return views.Say{Text: err.Error(), Failed: true}
			}
			deliver(o, content.Bytes())
			return nil
		}})
	}
	return asked
}

// copy asks the terminal, by OSC 52, to set the clipboard of the machine that it runs on.
func (m *model) copy(o views.Exportable, content []byte) {
	if len(content) > maxCopy {
		m.say(views.Say{Text: layout.Count(len(content)) + " bytes are too many to copy; ctrl+s exports them", Failed: true})
		return
	}
	m.inBackground(func() error {
		_, err := io.WriteString(m.clipboard, ansi.SetSystemClipboard(string(content)))
		return err
	}, func() { m.say(views.Say{Text: fmt.Sprintf("Copied: %s (%s)", o.Label, o.Format)}) })
}

func (m *model) export(o views.Exportable, content []byte) {
	var name string
	folder := "."
	if m.backend != nil && m.workspace.Corpus().Covers(folder) { // where the file would be read as data
		folder = corpus.ExportsFolder
	}
	m.inBackground(func() (err error) {
		name, err = writeNew(folder, o.File, content)
		return err
	}, func() { m.say(views.Say{Text: "Exported to ./" + name}) })
}

// writeNew writes a file in a folder, with a number after its stem if the name is taken.
func writeNew(folder, wanted string, content []byte) (name string, err error) {
	_ = os.Mkdir(folder, 0o777) // it is there already, or else opening the file reports what is wrong
	wanted = filepath.Join(folder, strings.ReplaceAll(wanted, "/", "-"))
	extension := filepath.Ext(wanted)
	name = wanted
	for n := 2; ; n++ {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, extension), n, extension)
			continue
		}
		if err != nil {
			return "", fmt.Errorf("exports go to the folder that ddro was started in: %w", err)
		}
		_, err = file.Write(content)
		return name, errors.Join(err, file.Close())
	}
}
