package native

// #include "native.h"
import "C"

func result(call func(out *Handle) *C.char) (out Handle, failure string) {
	failure = message(call(&out))
	return out, failure
}

func flag(on bool) C.int {
	if on {
		return 1
	}
	return 0
}

// ChooseLoops says whether fp32 products take our own AVX2 loop, or oneDNN's.
func ChooseLoops(own bool) { C.ddro_choose_loops(flag(own)) }

// A Finish is done to a product as it is written: the Addend, if any, is added, and then ReLU is taken if asked.
type Finish struct {
	Addend  Handle
	Rectify bool
}

// Linear is x·weightᵀ, with the factors rounded to bf16 if asked.
func Linear(x, weight Handle, bf16 bool, f Finish) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_linear(out, x, weight, flag(bf16), f.Addend, flag(f.Rectify)) })
}

// Pack lays a weight out for LinearPacked, in elements of 4, 2 or 1 bytes: fp32, bf16 or int8.
func Pack(weight Handle, bytes int) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_pack(out, weight, C.int(bytes)) })
}

// LinearPacked is Linear, with no gradient, for a packed weight that had this many rows.
func LinearPacked(x, packed Handle, rows int, f Finish) (Handle, string) {
	return result(func(out *Handle) *C.char {
		return C.ddro_linear_packed(out, x, packed, C.int64_t(rows), f.Addend, flag(f.Rectify))
	})
}

// PickLogSoftmax gives some elements of the rows' log-softmax, by their places in the whole.
func PickLogSoftmax(logits, index Handle) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_pick_log_softmax(out, logits, index) })
}

// Choices gives each state's log-softmax over its own rows of a table: for state i, tokens[starts[i]:starts[i+1]].
func Choices(states, table Handle, tokens, starts []int64) (Handle, string) {
	return result(func(out *Handle) *C.char {
		return C.ddro_choices(out, states, table, (*C.int64_t)(&tokens[0]), (*C.int64_t)(&starts[0]))
	})
}

// Attend takes links as attention.cpp describes them.
func Attend(queries, keysValues, table, links Handle, groups int, dropout float64) (Handle, string) {
	return result(func(out *Handle) *C.char {
		return C.ddro_attend(out, queries, keysValues, table, links, C.int64_t(groups), C.double(dropout))
	})
}

// RMSNorm is T5's layer norm.
func RMSNorm(x, weight Handle, epsilon float64) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_rms_norm(out, x, weight, C.double(epsilon)) })
}

// Dropout zeroes a share of the elements and scales up the rest.
func Dropout(x Handle, share float64) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_dropout(out, x, C.double(share)) })
}

// LookUp gathers rows of a weight.
func LookUp(table, index Handle) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_look_up(out, table, index) })
}

// Affine is x·weightᵀ + bias, for a weight packed in fp32 whose rows are a multiple of 16.
func Affine(x, packed, bias Handle) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_affine(out, x, packed, bias) })
}

// ExactGELU is x·Φ(x).
func ExactGELU(x Handle) (Handle, string) {
	return result(func(out *Handle) *C.char { return C.ddro_exact_gelu(out, x) })
}

// AttendWhole takes the row at which each sequence's queries and keys start, and then the row at which the last ends.
func AttendWhole(queries, keysValues Handle, queryStarts, keyStarts []int64, heads int) (Handle, string) {
	return result(func(out *Handle) *C.char {
		return C.ddro_attend_whole(out, queries, keysValues, (*C.int64_t)(&queryStarts[0]), (*C.int64_t)(&keyStarts[0]),
			C.int64_t(len(keyStarts)-1), C.int64_t(heads))
	})
}
