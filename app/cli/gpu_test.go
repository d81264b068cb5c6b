package cli

import (
	"math"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ddro/engine/doctor"
	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func engineFixture(t *testing.T, path string) string {
	dir, err := filepath.Abs(filepath.Join("../../engine", path))
	ok(t, err)
	return dir
}

// sameAsOnTheCPU searches on both devices, in fp32.
func sameAsOnTheCPU(t *testing.T, dir, system string) {
	t.Helper()
	on := func(device string) map[string]float64 {
		scores := map[string]float64{}
		args := []string{"-C", dir, "search", pasta, "--run", system, "-k", "20", "--set", "search.beams=20", "--set", "precision=fp32", "--set", "device=" + device}
		for _, r := range decode[struct{ Results []search.Result }](t, args...).Results {
			scores[r.Doc] = r.Score
		}
		return scores
	}
	var got map[string]float64
	if tensortest.Transfers(func() { got = on("cuda") }).Uploads == 0 || len(got) == 0 {
		t.Errorf("%s did not search on the GPU", system)
	}
	for doc, want := range on("cpu") {
		if math.Abs(got[doc]-want) > 1e-3*max(1, math.Abs(want)) {
			t.Errorf("%s gives %s %v, and on the CPU %v", system, doc, got[doc], want)
		}
	}
}

// The mock fails any command that leaves a tensor on the wrong device.
func TestEveryCommandOnTheMockGPU(t *testing.T) {
	t5, bert := engineFixture(t, "testdata/pretrained"), engineFixture(t, "bert/testdata/encoder")
	common := []string{
		"device=auto", "precision=auto", "pseudo.per_document=2", "ddro.steps=2", "ddro.teacher_queries=2", "train.dev_checks=1",
		"dense.encoder=" + bert, "rerank.model=" + engineFixture(t, "bert/testdata/cross-encoder"),
	}
	for name, c := range map[string]struct{ set, systems []string }{
		"content": {
			set:     []string{"model.trains=embeddings", "model.width=32", "model.encoder=" + bert, "model.encoder_width=4", "docid.kind=cluster", "docid.codes=4"},
			systems: []string{"ddro", "control", "taught", "ddro+terms", "sft+dense", "rerank:dense"},
		},
		"the paper's": {
			set: []string{
				"model.start=random", "model.base=" + t5, "model.scoring=vocabulary", "model.dropout=0.1", "train.micro_batch=8",
				"docid.kind=pq", "docid.parts=2", "docid.codes=4", "docid.encoder=" + t5, "pseudo.generator=" + t5,
				"ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.teacher=",
			},
			systems: []string{"ddro"},
		},
		"random": {
			set:     []string{"model.start=random", "precision=fp32", "docid.kind=rq", "docid.parts=2", "docid.codes=4", "docid.encoder=" + bert, "ddro.objective=lambda"},
			systems: []string{"ddro"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tensortest.Mock(t)
			dir, _ := changedKitchen(t, slices.Concat(common, c.set)...)
			succeed(t, "-C", dir, "update")
			log := read(t, labelled(t, dir, "sft").Dir, "events.jsonl")
			contains(t, log, `"`+tensor.Mock.String()+" ")
			second := ranked(t, dir, pasta)[1]
			for _, command := range [][]string{
				{"teach", pasta, "--doc", second},
				{"explain", pasta, "--doc", second},
				{"search", pasta, "--set", "search.beams=exact"},
				{"misses"},
				{"eval"},
				{"export", filepath.Join(t.TempDir(), "model")},
			} {
				succeed(t, append([]string{"-C", dir}, command...)...)
			}
			for _, system := range c.systems {
				sameAsOnTheCPU(t, dir, system)
			}
		})
	}
}

func TestDoctorFullHoldsAGPUToTheCPU(t *testing.T) {
	tensortest.Mock(t)
	d := decode[doctor.Diagnosis](t, "-C", t.TempDir(), "doctor", "--full", "--set", "threads=1")
	want := []string{"cpu fp32", "mock fp32", "mock bf16"}
	passed := func(trial doctor.Trial, name string) bool {
		return trial.Device+" "+trial.Precision == name && trial.MRR >= 0.7 && trial.SFTStep > 0 && (trial.ScoreError > 0) == (trial.Device != "cpu")
	}
	if !slices.EqualFunc(d.Trials, want, passed) {
		t.Errorf("got %+v, want %q", d.Trials, want)
	}
}

// The stand-in driver offers two cards, and no libtorch can compute on them.
func TestAutoNeverTrainsBesideAGPUInSilence(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("NVIDIA's driver is looked for only on Linux")
	}
	program, libraries, dir := binary(t), t.TempDir(), workspace(t, kitchen, "device=auto")
	source := engineFixture(t, "tensor/internal/driver/testdata/standin.c")
	ok(t, exec.Command("cc", "-shared", "-fPIC", "-o", filepath.Join(libraries, "libcuda.so.1"), source).Run())
	withCUDA := decode[doctor.Diagnosis](t, "-C", dir, "doctor", "--set", "device=cpu").CUDA
	t.Setenv("LD_LIBRARY_PATH", libraries)
	t.Setenv("STANDIN_ERROR", "0")
	train := func(more ...string) result {
		return start(t, append([]string{program, "-C", dir, "train", "--run", "sft"}, more...)...).end(nil)
	}

	t.Setenv("SLURM_JOB_GPUS", "0")
	refused := train()
	contains(t, refused.stderr, "the GPU cannot be used", `set device = "cpu"`)
	if h, _ := runNamed(dir, "sft").History(); refused.status != 1 || h.State != run.Broken || h.Step != 0 {
		t.Errorf("a job with a GPU left the run %s at step %d: %v", h.State, h.Step, refused)
	}
	if chosen := train("--set", "device=cpu"); chosen.status != 0 || strings.Contains(chosen.stderr, "GPU") {
		t.Errorf("where the CPU was chosen: %v", chosen)
	}

	t.Setenv("SLURM_JOB_GPUS", "")
	if other := train("--set", "seed=1"); withCUDA {
		contains(t, other.stderr, "the GPU cannot be used", "newer than the driver's 12.4")
	} else {
		contains(t, other.stderr, "Training is on the CPU, though a GPU is present", "DDRO_CUDA=1", "done in")
	}
}
