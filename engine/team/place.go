package team

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Most is the greatest size of a team.
const Most = 1024

// A Launcher is what starts a team's processes.
type Launcher string

// The launchers.
const (
	Own      Launcher = "ddro"
	Torchrun Launcher = "torchrun"
	Srun     Launcher = "srun"
)

// A Place is a process's among those that were started together.
type Place struct {
	Rank, Size int // a Size of 1 is a process on its own
	Launcher   Launcher

	launch string // the same for them all, and for no others that are running
}

// alone is the place of a process that has no team.
var alone = Place{Size: 1}

// The variables that give a process its place.
var (
	ownVariables      = variables{Own, "DDRO_RANK", "DDRO_WORLD_SIZE", []string{"DDRO_LAUNCH"}}
	torchrunVariables = variables{Torchrun, "RANK", "WORLD_SIZE", []string{"MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RUN_ID"}}
	// A batch script has SLURM_NTASKS too, and only a step has its own count.
	srunVariables = variables{Srun, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", []string{"SLURM_JOB_ID", "SLURM_STEP_ID"}}
)

type variables struct {
	launcher   Launcher
	rank, size string
	launch     []string
}

// Locate finds this process's place. wanted is the number that the user asked for, or 0 to leave it to a launcher.
func Locate(wanted int) (Place, error) {
	if wanted < 0 || wanted > Most {
		return alone, fmt.Errorf("there can be from 1 to %d processes, not %d", Most, wanted)
	}
	if wanted == 1 {
		return alone, nil
	}
	for _, v := range []variables{ownVariables, torchrunVariables, srunVariables} {
		if v.launcher == Srun && os.Getenv("SLURM_PTY_PORT") != "" { // a shell, in which only the first task runs commands
			break
		}
		place, err := v.read()
		if err == nil && place.Size > 1 && wanted != 0 && wanted != place.Size {
			err = fmt.Errorf("%s has started %d processes, and not %d: leave the number to it", v.launcher, place.Size, wanted)
		}
		if err != nil || place.Size > 1 {
			return place, err
		}
	}
	if wanted == 0 {
		return alone, nil
	}
	return Place{Size: wanted, Launcher: Own, launch: rand.Text()}, nil
}

// LocateTask reads srun's variables alone, since a job inherits any others from where it was submitted.
func LocateTask() (Place, error) { return srunVariables.read() }

func (v variables) read() (Place, error) {
	rankText, sizeText := os.Getenv(v.rank), os.Getenv(v.size)
	if rankText == "" || sizeText == "" {
		return alone, nil
	}
	rank, rankErr := strconv.Atoi(rankText)
	size, sizeErr := strconv.Atoi(sizeText)
	if rankErr != nil || sizeErr != nil || rank < 0 || rank >= size || size > Most {
		return alone, fmt.Errorf("%s=%q and %s=%q do not name one of up to %d processes", v.rank, rankText, v.size, sizeText, Most)
	}
	var launch []string
	for _, name := range v.launch {
		launch = append(launch, os.Getenv(name))
	}
	return Place{Rank: rank, Size: size, Launcher: v.launcher, launch: strings.Join(launch, " ")}, nil
}

// First reports whether this is the process that runs the command, and gives the others their work.
func (p Place) First() bool { return p.Rank == 0 }

// String counts from 1, as in "process 2 of 4".
func (p Place) String() string { return p.name(p.Rank) }

func (p Place) name(rank int) string { return fmt.Sprintf("process %d of %d", rank+1, p.Size) }

func (p Place) folderName() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.launch))) }
