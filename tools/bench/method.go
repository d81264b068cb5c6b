package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"

	"ddro/engine/tensor"
)

// method says what a reader of the figures must know.
func (b *bench) method(measurements []measurement) []string {
	notes := []string{fmt.Sprintf("%s, device %s, %d threads, libtorch %s. MB is peak resident memory on the host.", processor(), b.device, b.threads, tensor.Version())}
	if at := slices.IndexFunc(measurements, func(m measurement) bool { return m.peer.Stack != "" }); at >= 0 {
		notes = append(notes, fmt.Sprintf("The peer is %s, in fp32. It has %s a row, so it sees the first few of our queries and batches.", measurements[at].peer.Stack, b.budget))
	}
	if b.shape == "base" {
		notes = append(notes, "Weights: t5-base's shape, random, so MRR says nothing and no beam is pruned as a trained model's would be.")
	} else {
		notes = append(notes, fmt.Sprintf("Weights: t5-small after %d steps of %d under trie, and %d more under vocabulary, on the very %d queries that are searched: "+
			"those of the most asked documents. The trie holds the whole corpus.", b.steps["trie"], weightsBatch, b.steps["vocabulary"], b.queries))
	}
	notes = append(notes,
		fmt.Sprintf("PQ's docids (M %d, K %d) quantise a random projection of tf-idf. Both sides are given tokens.", parts, codes),
		fmt.Sprintf("Training is examples or pairs a second at batch %d, with no dropout, on batches of typical padded size.", b.batch),
	)
	if b.skipPeer {
		notes = append(notes, "* The peer did not run: its figures are saved from an earlier run.")
	}
	if b.quick {
		notes = append(notes, "This was a smoke test: MRR is not judged, and the figures are not to be quoted.")
	}
	return notes
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	name := runtime.GOARCH
	if found := regexp.MustCompile(`(?m)^model name\s*: (.*)$`).FindSubmatch(info); found != nil {
		name = string(found[1])
	}
	if tensor.CPU.HasBFloat16() {
		return name + " with bf16"
	}
	return name + " without bf16"
}
