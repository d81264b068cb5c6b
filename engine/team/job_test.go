package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

const labelling Job[string, []int, []string] = "labelling"

// label tells which process had each number, and fails on a negative one.
func label(prefix string, rank int) Work[[]int, []string] {
	return func(ctx context.Context, numbers []int) (labels []string, _ error) {
		if From(ctx) != nil {
			return nil, errors.New("a part could start a job, and wait for ever")
		}
		for _, number := range numbers {
			if number < 0 {
				return nil, errors.New("negative")
			}
			labels = append(labels, fmt.Sprintf("%s%d@%d", prefix, number, rank))
		}
		return labels, nil
	}
}

// threeProcesses are goroutines, over real sockets. held counts the jobs that the others have yet to free.
func threeProcesses(t *testing.T, held *atomic.Int32) context.Context {
	dir := t.TempDir()
	join := func(rank int) (*Team, error) {
		return Join(context.Background(), Place{Rank: rank, Size: 3, Launcher: Torchrun}, dir)
	}
	var others sync.WaitGroup
	for rank := 1; rank < 3; rank++ {
		others.Go(func() {
			other, err := join(rank)
			if err == nil {
				defer other.Close()
				err = other.Serve(labelling.Offer(func(_ context.Context, prefix string) (Work[[]int, []string], func(), error) {
					if prefix == "" && rank == 2 {
						return nil, nil, errors.New("no prefix")
					}
					held.Add(1)
					return label(prefix, rank), func() { held.Add(-1) }, nil
				}))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	first, err := join(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		first.Close()
		others.Wait()
	})
	return first.Context()
}

func TestJobsAreDealtInOrderAndSurviveFailures(t *testing.T) {
	var held atomic.Int32
	ctx := threeProcesses(t, &held)
	if _, err := labelling.Start(ctx, "", nil); fmt.Sprint(err) != "process 3 of 3: no prefix" {
		t.Errorf("a failed start gave %v", err)
	}
	job, err := labelling.Start(ctx, "n", label("n", 0))
	if err != nil {
		t.Fatal(err)
	}
	deal := func(numbers []int, most int) (labels []string, err error) {
		err = Deal(ctx, job, numbers, most, slices.Clone, func(more []string) { labels = append(labels, more...) })
		return labels, err
	}
	if _, err := deal([]int{1, -2, 3}, 1); fmt.Sprint(err) != "process 2 of 3: negative" {
		t.Errorf("a failed part gave %v", err)
	}
	if got, err := deal([]int{1, 2, 3, 4, 5, 6, 7, 8}, 2); fmt.Sprint(got) != "[n1@0 n2@0 n3@1 n4@1 n5@2 n6@2 n7@0 n8@1]" {
		t.Errorf("got %v, %v", got, err)
	}
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOf(rapid.IntRange(0, 99)).Draw(t, "numbers")
		got, err := deal(numbers, rapid.IntRange(0, 9).Draw(t, "most"))
		if err != nil || !slices.EqualFunc(got, numbers, func(label string, n int) bool { return label[:len(label)-2] == fmt.Sprint("n", n) }) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
	job.Close()
	if held.Load() != 0 {
		t.Errorf("%d jobs were never freed", held.Load())
	}
}
