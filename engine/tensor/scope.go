// Package tensor is libtorch with scoped memory and Go errors.
//
// All tensor work happens inside Run or Differentiate, on one locked thread, because libtorch keeps
// its last error, its gradient mode and its thread pool by OS thread. Every tensor belongs to the
// innermost open scope and is freed when that ends, unless a Store has taken it. A failed operation
// unwinds to the edge and leaves it as an error, so that model code reads like its formula.
package tensor

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"ddro/engine/tensor/internal/native"
)

var (
	// ErrOutOfMemory matches an allocation that the device refused.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrWrongDevice matches a tensor that was used where it does not live, which is always a bug.
	ErrWrongDevice = errors.New("tensor: wrong device")
)

// A failure is the panic that carries an error to the scope's edge.
type failure struct{ error }

// The thread's state. Only the thread touches it.
var (
	owned    []*Tensor // the tensors of all open scopes, the innermost last
	open     bool
	tracking bool // gradients are being recorded
	counts   Counts
)

// Counts are running totals for the process.
type Counts struct {
	Live                 int // tensors made and not yet freed
	Reads, ReadBytes     int // copies back to the host, each of which waits for a GPU
	Uploads, UploadBytes int // copies to a device other than the CPU
}

// Count returns the totals. It is called outside any scope.
func Count() (c Counts) {
	onThread(func() { c = counts })
	return c
}

var thread = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		native.AvoidCuDNNAttention()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func onThread(job func()) {
	done := make(chan struct{})
	thread() <- func() {
		defer close(done)
		job()
	}
	<-done
}

// Run does tensor work in a new scope, without gradients. It must not be called from inside one.
func Run(work func() error) error { return run(false, work) }

// Differentiate is Run with gradients recorded.
func Differentiate(work func() error) error { return run(true, work) }

func run(gradients bool, work func() error) (err error) {
	var bug string
	onThread(func() {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case failure:
				err = cause.error
			default:
				bug = fmt.Sprintf("%v\n%s", cause, debug.Stack())
			}
			unwind(0, err)
			open = false
		}()
		open, tracking = true, gradients
		libtch.AtGradSetEnabled(int(flag(gradients)))
		err = work()
	})
	if bug != "" {
		panic(bug) // on the caller's goroutine, where a TUI can still restore the terminal
	}
	return err
}

// Try does work inside the open scope. If an operation fails, it frees all that work made and returns the error.
func Try(work func()) (err error) {
	mark := len(owned)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
			unwind(mark, err)
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// unwind is release for a scope that may have failed. cuBLAS and CUDA itself cannot use the memory that
// libtorch keeps in reserve, so after a refusal that goes back too.
func unwind(mark int, err error) {
	release(mark)
	if errors.Is(err, ErrOutOfMemory) {
		native.ReleaseGPUMemory()
	}
}

// Scoped frees all that work makes, but for the tensor that it returns, which may be nil.
func Scoped(work func() *Tensor) *Tensor {
	mark := len(owned)
	result := work()
	if result == nil || result.handle == nil {
		release(mark)
		return result
	}
	kept := result.clone()
	release(mark)
	return own(kept)
}

func own(t *Tensor) *Tensor {
	if !open {
		panic("tensor: used outside Run")
	}
	owned = append(owned, t)
	counts.Live++
	return t
}

func release(mark int) {
	for _, t := range owned[mark:] {
		t.free()
	}
	clear(owned[mark:])
	owned = owned[:mark]
}

// A Store owns tensors that outlive a scope: weights, optimiser state and caches.
type Store struct{ tensors []*Tensor }

// Keep returns a handle to the same tensor, which lives until the store is closed.
func (s *Store) Keep(t *Tensor) *Tensor {
	kept := t.clone()
	s.tensors = append(s.tensors, kept)
	counts.Live++
	return kept
}

// Drop frees one of the store's tensors early.
func (s *Store) Drop(t *Tensor) { t.free() }

// Close frees the store's tensors. It is called outside any scope.
func (s *Store) Close() {
	onThread(func() {
		for _, t := range s.tensors {
			t.free()
		}
		s.tensors = nil
	})
}

// check follows every call into gotch, whose error would otherwise outlive later successes.
func check() { raise(native.Message(unsafe.Pointer(libtch.GetAndResetLastErr()))) }

// refusal is how libtorch's allocators, CUDA, cuBLAS and C++ say that memory has run out.
var refusal = regexp.MustCompile(`out of memory|can't allocate memory|_STATUS_ALLOC_FAILED|std::bad_alloc`)

func raise(message string) {
	if message == "" {
		return
	}
	line, _, _ := strings.Cut(message, "\n") // the rest is a C++ backtrace
	if refusal.MatchString(line) {
		fail("%w: %s", ErrOutOfMemory, line)
	}
	if strings.Contains(line, "no kernel image is available") {
		fail("this libtorch was not built for this GPU; one for CUDA 12 has the older cards: %s", line)
	}
	fail("libtorch: %s", line)
}

func fail(format string, arguments ...any) { panic(failure{fmt.Errorf(format, arguments...)}) }

func flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}
