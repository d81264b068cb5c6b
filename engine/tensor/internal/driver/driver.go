// Package driver asks NVIDIA's driver about the cards. It needs neither CUDA's headers nor a libtorch
// with CUDA, and makes no context, so it takes none of a card's memory.
package driver

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

// Each of the driver's functions returns 0, or the number of an error.
static int init(void *f) { return ((int (*)(unsigned))f)(0); }
static int number(void *f, int *out) { return ((int (*)(int *))f)(out); }
static int device(void *f, int *out, int ordinal) { return ((int (*)(int *, int))f)(out, ordinal); }
static int attribute(void *f, int *out, int which, int card) { return ((int (*)(int *, int, int))f)(out, which, card); }
static int name(void *f, char *out, int size, int card) { return ((int (*)(char *, int, int))f)(out, size, card); }
static int memory(void *f, size_t *out, int card) { return ((int (*)(size_t *, int))f)(out, card); }
static int describe(void *f, int error, const char **out) { return ((int (*)(int, const char **))f)(error, out); }
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"
)

// Library is the driver's name on Linux.
const Library = "libcuda.so.1"

// Numbers from cuda.h.
const (
	noDevice        = 100 // CUDA_ERROR_NO_DEVICE
	capabilityMajor = 75  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
	capabilityMinor = 76
)

// ErrAbsent means that the driver's library is not installed.
var ErrAbsent = errors.New("NVIDIA's " + Library + " cannot be loaded")

// A Driver has the cards that this process may use, in libtorch's order.
type Driver struct {
	CUDA  string `json:"cuda"` // the newest that it can run, as in "12.4"
	Cards []Card `json:"cards"`
}

// A Card is one GPU.
type Card struct {
	Name  string `json:"name"`
	Major int    `json:"major"` // of its compute capability
	Minor int    `json:"minor"`
	Bytes int64  `json:"bytes"`
}

// HasBFloat16 holds from Ampere on.
func (c Card) HasBFloat16() bool { return c.Major >= 8 }

func (c Card) String() string {
	return fmt.Sprintf("%s (compute %d.%d, %.0f GiB)", c.Name, c.Major, c.Minor, float64(c.Bytes)/(1<<30))
}

type functions map[string]unsafe.Pointer

// Open starts the driver in a library. Having no card is no error.
func Open(library string) (d Driver, err error) {
	f, err := load(library)
	if err != nil {
		return d, err
	}
	var version, count C.int
	if C.number(f["cuDriverGetVersion"], &version) == 0 {
		d.CUDA = fmt.Sprintf("%d.%d", version/1000, version%1000/10)
	}
	code := cmp.Or(C.init(f["cuInit"]), C.number(f["cuDeviceGetCount"], &count))
	if code == noDevice {
		return d, nil
	}
	for ordinal := C.int(0); ordinal < count && code == 0; ordinal++ {
		var card Card
		card, code = f.card(ordinal)
		d.Cards = append(d.Cards, card)
	}
	if code != 0 {
		var text *C.char
		C.describe(f["cuGetErrorString"], code, &text)
		return Driver{CUDA: d.CUDA}, fmt.Errorf("NVIDIA's driver gives error %d (%s)", code, cmp.Or(C.GoString(text), "unknown"))
	}
	return d, nil
}

// load leaves the library open, since libtorch shares it.
func load(library string) (functions, error) {
	path := C.CString(library)
	defer C.free(unsafe.Pointer(path))
	handle := C.dlopen(path, C.RTLD_LAZY)
	if handle == nil {
		return nil, ErrAbsent
	}
	f := functions{}
	for _, name := range []string{
		"cuInit", "cuDriverGetVersion", "cuGetErrorString", "cuDeviceGetCount", "cuDeviceGet", "cuDeviceGetAttribute", "cuDeviceGetName", "cuDeviceTotalMem_v2",
	} {
		symbol := C.CString(name)
		f[name] = C.dlsym(handle, symbol)
		C.free(unsafe.Pointer(symbol))
		if f[name] == nil {
			return nil, fmt.Errorf("%s has no %s", library, name)
		}
	}
	return f, nil
}

func (f functions) card(ordinal C.int) (Card, C.int) {
	var (
		card, major, minor C.int
		bytes              C.size_t
		name               [256]C.char
	)
	code := cmp.Or(
		C.device(f["cuDeviceGet"], &card, ordinal),
		C.attribute(f["cuDeviceGetAttribute"], &major, capabilityMajor, card),
		C.attribute(f["cuDeviceGetAttribute"], &minor, capabilityMinor, card),
		C.name(f["cuDeviceGetName"], &name[0], C.int(len(name)-1), card),
		C.memory(f["cuDeviceTotalMem_v2"], &bytes, card),
	)
	return Card{Name: C.GoString(&name[0]), Major: int(major), Minor: int(minor), Bytes: int64(bytes)}, code
}
