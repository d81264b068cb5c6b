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
	"ddro/engine/doctor"
	"ddro/internal/table"
)

func doctorCommand(c *call) *cobra.Command {
	var full bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Show libtorch, the device and the threads, and say why a GPU is unused",
		Long: `Shows what training would run on, with the settings of the workspace here if there
is one, and tries a small product on that device. With --full it also trains and
searches a small model there in each precision, compares with the CPU, and prints
the times.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			d, err := engine.Diagnose(command.Context(), c.folder(), c.set, full, c.progress.task)
			if err != nil {
				return err
			}
			result := struct {
				Version string `json:"version"`
				doctor.Diagnosis
			}{programVersion(), d}
			if err := c.print(result, func(out io.Writer) error { return writeDiagnosis(out, d) }); err != nil || d.Fault == "" {
				return err
			}
			return errors.New(d.Fault)
		},
	}
	command.Flags().BoolVar(&full, "full", false, "train and search a small model on the device, and compare with the CPU")
	return command
}

func writeDiagnosis(out io.Writer, d doctor.Diagnosis) error {
	build := "CPU only"
	if d.CUDA {
		build = "with CUDA"
	}
	t := table.Table{Notes: d.Advice, Rows: [][]string{
		{"ddro", programVersion() + ", " + d.Platform},
		{"libtorch", strings.TrimSuffix(fmt.Sprintf("%s, %s, %s", d.Libtorch, build, d.Library), ", ")},
		{"CPU", cmp.Or(d.Processor, "unknown")},
		{"GPUs", fmt.Sprintf("%d present, %d usable", d.GPUsPresent, d.GPUsUsable)},
	}}
	if d.DriverCUDA != "" {
		t.Rows = append(t.Rows, []string{"driver", "runs CUDA up to " + d.DriverCUDA})
	}
	for i, card := range d.Cards {
		t.Rows = append(t.Rows, []string{fmt.Sprint("GPU ", i), card.String()})
	}
	t.Rows = append(t.Rows, [][]string{
		{"device", d.Device},
		{"precision", d.Precision},
		{"threads", strconv.Itoa(d.Threads)},
		{"collectives", cmp.Or(d.Collectives, "none, so a run trains in one process")},
		{"workspace", cmp.Or(d.Workspace, "none here; these are the default settings")},
	}...)
	if err := t.Write(out, "text"); err != nil || d.Trials == nil {
		return err
	}
	if _, err := fmt.Fprintln(out); err != nil {
		return err
	}
	return trialsTable(d.Trials).Write(out, "text")
}

func trialsTable(trials []doctor.Trial) table.Table {
	t := table.Table{
		Header: []string{"trial", "SFT step", "DDRO step", "query", "MRR@10", "step error", "score error", ""},
		Notes:  []string{"Times are medians, in ms, of a model too small to fill a GPU.", "Errors are the largest differences from cpu fp32."},
	}
	for _, trial := range trials {
		name, verdict := trial.Device+" "+trial.Precision, "ok"
		if trial.Fault != "" {
			verdict, t.Notes = "FAILED", append(t.Notes, name+": "+trial.Fault)
		}
		row := []string{name, "", "", "", "", "", "", verdict}
		if trial.Query > 0 { // it came to its end
			copy(row[1:], strings.Fields(fmt.Sprintf("%.1f %.1f %.2f %.3f %.1e %.1e",
				trial.SFTStep, trial.DDROStep, trial.Query, trial.MRR, trial.StepError, trial.ScoreError)))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
