package docid

import (
	"reflect"
	"testing"
)

func TestUniquePQ(t *testing.T) {
	distinct := [][]int32{{100, 102}, {101, 102}}
	if got := UniquePQ(distinct, 100, 2); !reflect.DeepEqual(got, distinct) {
		t.Errorf("distinct docids became %v", got)
	}
	got := UniquePQ([][]int32{{100, 102}, {101, 103}, {100, 102}, {100, 102}}, 100, 2)
	want := [][]int32{{100, 102, 104, 106}, {101, 103, 104, 106}, {100, 102, 104, 107}, {100, 102, 105, 106}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
