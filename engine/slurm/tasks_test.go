package slurm

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"ddro/engine/config"
	"ddro/engine/run"
)

func TestAJobHasATaskForEachGPU(t *testing.T) {
	for settings, want := range map[config.Slurm]string{
		{GPUs: 1, Nodes: 1}: "--gres=gpu:1 --ntasks=1",
		{GPUs: 4, Nodes: 1}: "--gres=gpu:4 --ntasks=4 --nodes=1 --ntasks-per-node=4",
		{GPUs: 4, Nodes: 2}: "--gres=gpu:4 --ntasks=8 --nodes=2 --ntasks-per-node=4",
		{GPUs: 0, Nodes: 3}: "--ntasks=3 --nodes=3 --ntasks-per-node=1",
	} {
		s := newSite(t)
		s.Settings = settings
		s.ok(s.submit(s.run("sft", run.SFT, nil)))
		call := s.calls("sbatch")[0]
		script := slices.Index(call, "/dev/stdin")
		s.expectOptions(call[:script], strings.Fields(want)...)
		if underSrun := call[script+1] == "srun"; underSrun != (Tasks(settings) > 1) {
			t.Errorf("with %+v the job runs %q", settings, call[script+1:])
		}
	}
}

func TestARequestForTooFewGPUsIsRefused(t *testing.T) {
	for options, refused := range map[string]bool{
		"--gres=gpu:h100:1": true, "--gres=gpu": true, "--gres=gpu:h100": true, "--gres=tmp:9G,gpu:3": true, "--gpus-per-node=a100:2": true,
		"--gres=gpu:h100:4": false, "--gres=gpu:4,tmp:1": false, "--gres=gpu:2080ti:4": false, "--gres=gpu:a:2,gpu:b:2": false,
		"--gres=gpumem:1": false, "--gpus-per-task=1": false, "--gpus-per-node=4": false,
	} {
		s := newSite(t)
		s.Settings = config.Slurm{GPUs: 4, Options: options}
		if err := s.submit(s.run("sft", run.SFT, nil)); (err != nil) != refused {
			t.Errorf("%s gave %v", options, err)
		}
	}
}

func TestAJobThatLosesANodeIsRequeuedAndOneThatLosesAProcessIsNot(t *testing.T) {
	for cause, requeued := range map[error]bool{os.ErrDeadlineExceeded: true, errors.New("killed"): false} {
		s := newSite(t)
		task, r := s.enter("0")
		s.answer("squeue.out", "N/A None\n")
		ctx, lose := context.WithCancelCause(t.Context())
		err := task.Serve(ctx, r, func(context.Context) error {
			lose(cause)
			s.attempt(r, run.Event{Kind: run.Failed, Text: cause.Error()})
			return cause
		})
		if !errors.Is(err, cause) || (len(s.calls("scontrol")) == 1) != requeued {
			t.Errorf("%v gave %v, after scontrol %q", cause, err, s.calls("scontrol"))
		}
	}
}
