package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"ddro/engine/tensor"
)

// method says what a reader of the figures must know.
func (b *bench) method(measurements []measurement) []string {
	notes := []string{fmt.Sprintf("%s, device %s, %d threads, libtorch %s. MB is peak resident memory on the host.", processor(), b.device, b.threads, tensor.Version())}
	var stacks []string
	for _, m := range measurements {
		for _, s := range m.sides {
			if stack := m.results[s].Stack; stack != "" && !slices.Contains(stacks, stack) {
				stacks = append(stacks, stack)
			}
		}
	}
	if len(stacks) > 0 {
		notes = append(notes, "The peers are "+strings.Join(stacks, " and ")+", with our allocator's settings. The queries are of the test split.")
	}
	if b.shape == "base" {
		notes = append(notes, "Weights: t5-base's shape, random, so MRR says nothing and no beam is pruned as a trained model's would be.")
	} else {
		notes = append(notes, fmt.Sprintf("Weights: t5-small after %d (TU) or %d (PQ) steps of %d under trie, and %d more under vocabulary, on the training queries "+
			"of the documents that are searched for. The trie holds the whole corpus.",
			b.steps("tu", "trie"), b.steps("pq", "trie"), weightsBatch, b.steps("tu", "vocabulary")))
	}
	notes = append(notes,
		fmt.Sprintf("PQ's docids (M %d, K %d) quantise a random projection of tf-idf. All sides are given tokens.", parts, codes),
		fmt.Sprintf("Training is examples or pairs a second at batch %d, with no dropout, on batches of typical size. The peer's are grouped by length.", b.batch),
	)
	if b.skipPeer {
		notes = append(notes, "The peers did not run: their figures are saved from an earlier run.")
	}
	if b.quick {
		notes = append(notes, "This was a smoke test: the figures are not to be quoted.")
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
