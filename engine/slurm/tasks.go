package slurm

import (
	"fmt"
	"strconv"
	"strings"

	"ddro/engine/config"
)

// Tasks is the number of processes that train one run: one for each GPU, or for each node where there is none.
func Tasks(settings config.Slurm) int { return max(1, settings.Nodes) * max(1, settings.GPUs) }

// taskOptions are sbatch's for them.
func taskOptions(settings config.Slurm) []string {
	options := []string{"--ntasks=" + strconv.Itoa(Tasks(settings))}
	if Tasks(settings) > 1 {
		options = append(options, "--nodes="+strconv.Itoa(max(1, settings.Nodes)), "--ntasks-per-node="+strconv.Itoa(max(1, settings.GPUs)))
	}
	return options
}

// launcher goes before the command of a job that has several tasks. When one ends, the first gets time to save and say why.
func launcher(settings config.Slurm) []string {
	if Tasks(settings) == 1 {
		return nil
	}
	return append([]string{"srun", "--export=ALL", "--mpi=none", "--kill-on-bad-exit=0", "--wait=25"}, taskOptions(settings)...)
}

// gpusIn counts those of a list such as "gpu:h100:2,tmp:9G". It reports false if the list names none.
func gpusIn(resources string) (gpus int, named bool) {
	for resource := range strings.SplitSeq(resources, ",") {
		if gpuResource.MatchString(resource) {
			n, _ := strconv.Atoi(resource[strings.LastIndexByte(resource, ':')+1:])
			gpus, named = gpus+max(1, n), true
		}
	}
	return gpus, named
}

// checkGPUs refuses a request of the user's own for fewer GPUs on a node than there will be processes.
func (o options) checkGPUs(settings config.Slurm) error {
	for asked, prefix := range map[option]string{gresOption: "", gpusPerNodeOption: "gpu:"} {
		value, source := o.value(asked)
		if gpus, named := gpusIn(prefix + strings.ReplaceAll(value, ",", ","+prefix)); value != "" && named && gpus < settings.GPUs {
			return &config.SettingError{Key: source, Problem: fmt.Sprintf("asks for %s on each node, and slurm.gpus for %d: make them agree", value, settings.GPUs)}
		}
	}
	return nil
}
