package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/internal/table"
)

func doctorCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show libtorch, the device and the threads, and say why a GPU is unused",
		Long: `Shows what training would run on, with the settings of the workspace here if there
is one, and tries a small product on that device.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			d, err := engine.Diagnose(c.folder(), c.set)
			if err != nil {
				return err
			}
			build := "CPU only"
			if d.CUDA {
				build = "with CUDA"
			}
			t := table.Table{Notes: d.Advice, Rows: [][]string{
				{"ddro", programVersion() + ", " + d.Platform},
				{"libtorch", strings.TrimSuffix(fmt.Sprintf("%s, %s, %s", d.Libtorch, build, d.Library), ", ")},
				{"GPUs", fmt.Sprintf("%d present, %d usable", d.GPUsPresent, d.GPUsUsable)},
				{"device", d.Device},
				{"precision", d.Precision},
				{"threads", strconv.Itoa(d.Threads)},
				{"workspace", cmp.Or(d.Workspace, "none here; these are the default settings")},
			}}
			result := struct {
				Version string `json:"version"`
				engine.Diagnosis
			}{programVersion(), d}
			if err := c.print(result, func(out io.Writer) error { return t.Write(out, "text") }); err != nil || d.Fault == "" {
				return err
			}
			return errors.New(d.Fault)
		},
	}
}
