package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine/run"
)

// standIn plays each of Slurm's commands. It records its arguments and input, and answers with the
// file <name>.out, or fails with <name>.err, or after <name>.signal dies of SIGTERM once. Left to itself,
// sbatch counts jobs from 101.
const standIn = `#!/bin/sh
at=$0
{ printf '%s\0' "$@"; printf '\n'; } >>"$at.calls"
case $at in *sbatch) cat >"$at.input" ;; esac
if [ -f "$at.signal" ]; then rm "$at.signal"; kill -TERM $$; fi
if [ -f "$at.err" ]; then cat "$at.err" >&2; exit 1; fi
case $at in *sbatch) ;; *) if [ -n "$SQUEUE_PARTITION$SLURM_CLUSTERS" ]; then exit; fi ;; esac
if [ -f "$at.out" ]; then cat "$at.out"; exit; fi
case $at in *sbatch) echo $((100 + $(wc -l <"$at.calls"))) ;; esac
`

// site is a workspace beside stand-ins for Slurm.
type site struct {
	*testing.T
	Cluster
	bin string
}

func newSite(t *testing.T) *site {
	s := &site{T: t, bin: t.TempDir(), Cluster: Cluster{Workspace: t.TempDir(), Command: []string{"ddro", "job"}}}
	for _, name := range []string{"sbatch", "squeue", "scancel", "scontrol", "sacct"} {
		s.ok(os.WriteFile(filepath.Join(s.bin, name), []byte(standIn), 0o777))
	}
	t.Setenv("PATH", s.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return s
}

func (s *site) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) answer(file, text string) {
	s.ok(os.WriteFile(filepath.Join(s.bin, file), []byte(text), 0o666))
}

// calls lists the arguments of each call of a command.
func (s *site) calls(name string) (calls [][]string) {
	data, _ := os.ReadFile(filepath.Join(s.bin, name+".calls"))
	for line := range strings.Lines(string(data)) {
		calls = append(calls, strings.Split(strings.TrimSuffix(line, "\x00\n"), "\x00"))
	}
	return calls
}

func (s *site) run(name string, kind run.Kind, needs *run.Run) *run.Run {
	m := run.Manifest{Name: name, Kind: kind}
	if needs != nil {
		m.Parent = needs.ID
	}
	r, err := run.Create(filepath.Join(s.Workspace, "runs"), m, "00")
	s.ok(err)
	return r
}

func (s *site) held(name, id string) *run.Run {
	r := s.run(name, run.SFT, nil)
	s.ok(r.SetJob(run.Job{ID: id, Owner: os.Getuid(), State: "PENDING"}))
	return r
}

func (s *site) submit(runs ...*run.Run) error {
	return s.Submit(s.Context(), runs, func(r *run.Run) ([]*run.Run, error) {
		if r.Parent == "" {
			return nil, nil
		}
		parent, err := run.Open(filepath.Join(s.Workspace, "runs", r.Parent))
		return []*run.Run{parent}, err
	})
}

// attempt logs one trainer's turn.
func (s *site) attempt(r *run.Run, events ...run.Event) {
	a, err := r.Begin()
	s.ok(err)
	for _, e := range append([]run.Event{{Kind: run.Started}}, events...) {
		s.ok(a.Log(e))
	}
	s.ok(a.Close())
}

func (s *site) expect(r *run.Run, state run.State, job, failure string) {
	s.Helper()
	h, err := r.History()
	s.ok(err)
	if h.State != state || h.Job.String() != job || !strings.Contains(h.Failure, failure) {
		s.Errorf("%s is %s, with %q and failure %q; want %s, %q and %q", r.Name, h.State, h.Job, h.Failure, state, job, failure)
	}
}
