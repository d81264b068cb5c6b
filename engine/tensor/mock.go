package tensor

import "os"

// The Mock device stands in for a GPU where there is none. Its elements lie in the host's memory, but
// it is a device apart: it takes a GPU's way through every layer, an operation that mixes its tensors
// with the CPU's fails, no CPU kernel may read them, their transfers are counted, and its memory can run out.

// MockVariable names the environment variable which, at 1, has "auto" and "cuda" choose the Mock.
const MockVariable = "DDRO_MOCK_GPU"

func mocking() bool { return os.Getenv(MockVariable) == "1" }

// mockMemory counts the tensors that Go holds. It does not see what libtorch keeps for the backward pass.
type mockMemory struct{ held, peak, limit int64 }

var mock mockMemory

// LimitMock leaves the Mock this many bytes beyond those that it holds now, or with 0 lifts the limit.
// It is called outside any scope.
func LimitMock(spare int64) {
	onThread(func() {
		mock.limit = 0
		if spare > 0 {
			mock.limit = mock.held + spare
		}
	})
}

// allocate charges for a new tensor, if it lives on the Mock.
func (m *mockMemory) allocate(t *Tensor) *Tensor {
	if t.device != Mock {
		return t
	}
	bytes := int64(elements(t.Shape()) * t.Type().size())
	if m.limit > 0 && m.held+bytes > m.limit {
		fail("%w: the mock GPU has %d bytes free, and was asked for %d", ErrOutOfMemory, m.limit-m.held, bytes)
	}
	t.block = &block{bytes: bytes, handles: 1}
	m.held += bytes
	m.peak = max(m.peak, m.held)
	return t
}

// A block is memory on the Mock, which a tensor shares with its views. That of any other device is nil.
type block struct {
	bytes   int64
	handles int
}

func (b *block) retain() *block {
	if b != nil {
		b.handles++
	}
	return b
}

func (b *block) release() {
	if b == nil {
		return
	}
	b.handles--
	if b.handles == 0 {
		mock.held -= b.bytes
	}
}
