package main

import (
	"errors"
	"os"
	"runtime/pprof"

	"ddro/docid"
	"ddro/engine/policy"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// A worker is ours, ready for one job.
type worker struct {
	job
	policy policy.Policy
	table  *docid.Table
}

// serve does the job in one file, and writes its result to another, if one is named.
func serve(in, out string) error {
	var j job
	if err := readJSON(in, &j); err != nil {
		return err
	}
	r, err := do(j)
	if err != nil || out == "" {
		return err
	}
	return writeJSON(out, r)
}

func do(j job) (r result, err error) {
	tensor.SetThreads(j.Threads)
	device, err := tensor.Choose(j.Device)
	if err != nil {
		return r, err
	}
	if j.Work == workLimits {
		r.Limits, err = measureLimits(device, j.Budget)
		return r, err
	}
	s := worker{job: j, policy: policy.Policy{Renormalised: j.Scoring == "trie"}}
	s.table, s.policy.Trie, err = readDocids(j.Docids)
	if err != nil {
		return r, err
	}
	options := t5.Options{Device: device, Precision: types[j.Precision], Trainable: j.Work == workSFT || j.Work == workDDRO || j.Work == workWeights}
	if j.Work == workWeights {
		return r, s.trainWeights(options)
	}
	s.policy.Model, err = t5.Load(j.Weights, options)
	if err != nil {
		return r, err
	}
	s.policy.Model.Dropout = 0
	switch j.Work {
	case workQuery, workEvaluate:
		return s.search()
	case workReference:
		return s.reference()
	default:
		return s.train()
	}
}

// profiled does the timed part of a job.
func (s worker) profiled(work func() error) error {
	if s.Profile == "" {
		return work()
	}
	file, err := os.Create(s.Profile)
	if err != nil {
		return err
	}
	err = pprof.StartCPUProfile(file)
	if err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

func readDocids(path string) (*docid.Table, *docid.Trie, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	table, err := docid.ReadTable(file, path)
	if err != nil {
		return nil, nil, err
	}
	trie, err := docid.NewTrie(table)
	return table, trie, err
}
