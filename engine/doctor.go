package engine

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"ddro/engine/config"
	"ddro/engine/doctor"
	"ddro/engine/progress"
)

// Diagnose examines the machine under the settings of the workspace in dir, or the default ones if
// there is none, with the assignments in set. It reads no data. If full, it adds the device's trials.
func Diagnose(ctx context.Context, dir string, set []string, full bool, report progress.Reporter) (doctor.Diagnosis, error) {
	workspace := ""
	settings, err := ReadSettings(dir, set)
	if errors.Is(err, fs.ErrNotExist) {
		settings, err = config.Config{}.With(append([]string{"preset=" + config.DefaultPreset}, set...)...)
	} else if err == nil {
		workspace, err = filepath.Abs(dir)
	}
	if err != nil {
		return doctor.Diagnosis{}, err
	}
	d := doctor.Diagnose(settings)
	d.Workspace = workspace
	if full && d.Fault == "" {
		err = d.Try(ctx, report)
	}
	return d, err
}
