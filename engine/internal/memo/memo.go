// Package memo keeps values that are costly to make for as long as the process lives.
package memo

import (
	"maps"
	"slices"
	"sync"
)

// A Map makes each value once. Unlike sync.OnceValue it forgets a failure, which may be only a
// caller's cancelled context, and one key's making does not hold up another's.
type Map[K comparable, V any] struct {
	mutex  sync.Mutex
	making map[K]*sync.Mutex
	values map[K]V
}

// Get returns the key's value, first building it if need be.
func (m *Map[K, V]) Get(key K, build func() (V, error)) (V, error) {
	m.mutex.Lock()
	if m.making == nil {
		m.making, m.values = map[K]*sync.Mutex{}, map[K]V{}
	}
	if m.making[key] == nil {
		m.making[key] = &sync.Mutex{}
	}
	turn := m.making[key]
	m.mutex.Unlock()

	turn.Lock()
	defer turn.Unlock()
	m.mutex.Lock()
	value, made := m.values[key]
	m.mutex.Unlock()
	if made {
		return value, nil
	}
	value, err := build()
	if err == nil {
		m.mutex.Lock()
		m.values[key] = value
		m.mutex.Unlock()
	}
	return value, err
}

// Values lists those that have been made.
func (m *Map[K, V]) Values() []V {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Collect(maps.Values(m.values))
}
