package team

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"
)

const (
	// meetingPatience allows for a node that is slow to load libtorch from a shared disk.
	meetingPatience = 5 * time.Minute
	meetingInterval = 20 * time.Millisecond
	rollFile        = "roll"
)

// A card is what a process says of itself.
type card struct {
	Token   string // no earlier process has had it
	Host    string
	Command []string
}

// meet gives every process's card, by rank. A launcher may use a name again, so the folder may hold what a
// killed team left: the first believes only cards that appear after it has come, and another only a roll that has its own.
func meet(ctx context.Context, place Place, folder string) ([]card, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, meetingPatience, fmt.Errorf(
		"the %d processes did not all come within %s: each must run this command, and see %s; to train alone, pass --processes 1", place.Size, meetingPatience, folder))
	defer cancel()
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	own := card{Token: rand.Text(), Host: host, Command: os.Args[1:]}
	if place.First() {
		return callRoll(ctx, place, folder, own)
	}
	var roll []card
	err = poll(ctx, func() (bool, error) {
		if read(filepath.Join(folder, rollFile), &roll) && len(roll) == place.Size && roll[place.Rank].Token == own.Token {
			return true, nil
		}
		return false, write(cardFile(folder, place.Rank), own)
	})
	return roll, err
}

func callRoll(ctx context.Context, place Place, folder string, own card) ([]card, error) {
	for rank := 1; rank < place.Size; rank++ {
		if err := os.RemoveAll(cardFile(folder, rank)); err != nil {
			return nil, err
		}
	}
	roll := []card{own}
	for rank := 1; rank < place.Size; rank++ {
		var other card
		if err := poll(ctx, func() (bool, error) { return read(cardFile(folder, rank), &other), nil }); err != nil {
			return nil, err
		}
		roll = append(roll, other)
	}
	return roll, write(filepath.Join(folder, rollFile), roll)
}

// checkCommands refuses processes that a launcher started for different work.
func checkCommands(place Place, roll []card) error {
	for rank, other := range roll {
		if !slices.Equal(other.Command, roll[0].Command) {
			return fmt.Errorf("%s was given %q, and the first %q: give all the same, or pass --processes 1 to have each train alone", place.name(rank), other.Command, roll[0].Command)
		}
	}
	return nil
}

// onHost counts the processes on one machine.
func onHost(roll []card, host string) (n int) {
	for _, c := range roll {
		if c.Host == host {
			n++
		}
	}
	return n
}

func cardFile(folder string, rank int) string { return filepath.Join(folder, strconv.Itoa(rank)) }

func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(meetingInterval):
		}
	}
}

func read(path string, value any) bool {
	_, _ = os.ReadDir(filepath.Dir(path)) // which makes NFS forget that the file was absent
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, value) == nil
}

func write(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
