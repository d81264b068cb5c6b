package tensor

import (
	"sync"

	"ddro/engine/tensor/internal/driver"
)

type (
	// A Driver is NVIDIA's, with the cards that this process may use.
	Driver = driver.Driver
	// A Card is one GPU.
	Card = driver.Card
)

// ErrNoDriver means that NVIDIA's driver is not installed.
var ErrNoDriver = driver.ErrAbsent

// OpenDriver asks the driver, once, whatever libtorch was built with.
var OpenDriver = sync.OnceValues(func() (Driver, error) { return driver.Open(driver.Library) })

// Card describes a CUDA device, if the driver can.
func (d Device) Card() (Card, bool) {
	if d < CUDA {
		return Card{}, false
	}
	nvidia, _ := OpenDriver() // which then has no cards
	if int(d) >= len(nvidia.Cards) {
		return Card{}, false
	}
	return nvidia.Cards[d], true
}
