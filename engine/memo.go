package engine

import (
	"maps"
	"slices"
	"sync"
)

// A memo makes each value once. Unlike sync.OnceValue it forgets a failure, which may be only a
// caller's cancelled context, and one key's making does not hold up another's.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	making map[K]*sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) get(key K, build func() (V, error)) (V, error) {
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

func (m *memo[K, V]) all() []V {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Collect(maps.Values(m.values))
}
