package slurm

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/shlex"

	"ddro/engine/config"
)

const (
	defaultGraceSeconds = 120
	// signalSlack is how much earlier than asked Slurm may send a signal.
	signalSlack = time.Minute
)

// options are the words of slurm.options. They go on sbatch's command line, where they override
// the SBATCH_* variables; on an #SBATCH line the variables would override them.
type options []string

func parseOptions(text string) (options, error) {
	refuse := func(problem string) error { return &config.SettingError{Key: "slurm.options", Problem: problem} }
	if strings.ContainsFunc(text, unicode.IsControl) {
		return nil, refuse("must be one line of options, with spaces between them")
	}
	words, err := shlex.Split(text)
	if err != nil {
		return nil, refuse("has a quote that is not closed")
	}
	for i, word := range words {
		isValue := i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=")
		if word == "--" || !strings.HasPrefix(word, "-") && !isValue { // sbatch would take it for the script
			return nil, refuse(fmt.Sprintf("has %.40q, which is not an option: quote a value that has spaces", word))
		}
	}
	return words, nil
}

// An option is one of sbatch's, by its names. Any but the long one may be empty.
type option struct{ long, short, variable string }

var (
	timeOption        = option{"--time", "-t", "SBATCH_TIMELIMIT"}
	minTimeOption     = option{long: "--time-min"}
	gresOption        = option{"--gres", "", "SBATCH_GRES"}
	gpusPerNodeOption = option{"--gpus-per-node", "", "SBATCH_GPUS_PER_NODE"}
	clusterOption     = option{"--clusters", "-M", "SBATCH_CLUSTERS"}
	gpuOptions        = []option{
		{"--gpus", "-G", "SBATCH_GPUS"},
		gpusPerNodeOption,
		{"--gpus-per-task", "", "SBATCH_GPUS_PER_TASK"},
		{long: "--gpus-per-socket"},
	}
)

// value is what sbatch will take for an option: its last mention, or else its variable. source says which.
func (o options) value(wanted option) (value, source string) {
	for i, word := range slices.Backward(o) {
		if (word == wanted.long || word == wanted.short) && i+1 < len(o) {
			return o[i+1], "slurm.options"
		}
		for _, prefix := range []string{wanted.long + "=", wanted.short} {
			if value, ok := strings.CutPrefix(word, prefix); ok && prefix != "" {
				return value, "slurm.options"
			}
		}
	}
	return os.Getenv(wanted.variable), wanted.variable
}

var gpuResource = regexp.MustCompile(`(^|,)(gres[:/])?gpu(:|,|$)`)

func (o options) askForGPU() bool {
	gres, _ := o.value(gresOption)
	return gpuResource.MatchString(gres) || slices.ContainsFunc(gpuOptions, func(gpus option) bool {
		value, _ := o.value(gpus)
		return value != "" && value != "0"
	})
}

// AsksForGPU reports whether a job will, through the settings or sbatch's variables.
func AsksForGPU(settings config.Slurm) bool {
	o, _ := parseOptions(settings.Options) // Submit reports the error
	return settings.GPUs > 0 || o.askForGPU()
}

// withGPUs adds a request for GPUs, unless there is one, which may name their type. It keeps other generic resources.
func (o options) withGPUs(count int) options {
	if count == 0 || o.askForGPU() {
		return o
	}
	gres := fmt.Sprintf("gpu:%d", count)
	if others, _ := o.value(gresOption); others != "" && others != "none" {
		gres = others + "," + gres
	}
	return append(slices.Clip(o), "--gres="+gres)
}

func graceSeconds(settings config.Slurm) int {
	return cmp.Or(settings.GraceSeconds, defaultGraceSeconds)
}

// checkTime refuses a time limit that would end a job as soon as it began, wherever the limit is set.
func (o options) checkTime(settings config.Slurm) error {
	limit, source := settings.Time, "slurm.time"
	if limit == "" {
		limit, source = o.value(timeOption)
	}
	if err := checkLimit(limit, source, graceSeconds(settings)); err != nil {
		return err
	}
	limit, source = o.value(minTimeOption)
	return checkLimit(limit, source, graceSeconds(settings))
}

func checkLimit(limit, source string, grace int) error {
	if limit == "" {
		return nil
	}
	duration, ok := parseTime(limit)
	if !ok {
		return &config.SettingError{Key: source, Problem: fmt.Sprintf("must give the time limit as minutes, hours:minutes:seconds or days-hours:minutes, not %.60q", limit)}
	}
	if duration > 0 && duration <= time.Duration(grace)*time.Second+signalSlack {
		return &config.SettingError{Key: source, Problem: fmt.Sprintf(
			"leaves no time to train: Slurm reads %q as %s, and it must be more than a minute over slurm.grace_seconds, %d", limit, duration, grace)}
	}
	return nil
}

var timeLimit = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,7})(?::(\d{1,7}))?(?::(\d{1,7}))?$`)

// parseTime reads sbatch's spellings of a time limit. Zero is no limit.
func parseTime(text string) (time.Duration, bool) {
	if strings.EqualFold(text, "unlimited") || strings.EqualFold(text, "infinite") {
		return 0, true
	}
	parts := timeLimit.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	units := []float64{86400, 3600, 60, 1}
	if parts[1] == "" && parts[4] == "" {
		units = []float64{0, 60, 1, 0}
	}
	seconds := 0.0
	for i, unit := range units {
		number, _ := strconv.ParseFloat(cmp.Or(parts[i+1], "0"), 64)
		seconds += number * unit
	}
	return time.Duration(min(seconds, 1e9)) * time.Second, true
}
