package weights

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// The folders' tensors, as tools/fixtures_weights.py made them.
var stored = map[string]Tensor{
	"table":      floats([]int{2, 3}, 0, 1, 2, 3, 4, 5),
	"tied":       floats([]int{2, 3}, 0, 1, 2, 3, 4, 5),
	"transposed": floats([]int{3, 2}, 0, 3, 1, 4, 2, 5),
	"row":        floats([]int{3}, 3, 4, 5),
	"scalar":     floats(nil, 5),
	"parameter":  floats([]int{1, 1}, 4),
	"half":       {Type: Float16, Shape: []int{2}, Data: []byte{0x00, 0x3c, 0x01, 0x00}},
	"brain":      {Type: BFloat16, Shape: []int{2}, Data: []byte{0x80, 0x3f, 0x00, 0xc0}},
}

var wholeFiles = []string{"safetensors/model.safetensors", "torch/pytorch_model.bin", "legacy/pytorch_model.bin"}

func floats(shape []int, values ...float32) Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return Tensor{Type: Float32, Shape: shape, Data: data}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

func holds(t *testing.T, dir string, want map[string]Tensor) {
	t.Helper()
	file, err := OpenModel(dir)
	must(t, err)
	defer file.Close()
	got := map[string]Tensor{}
	for name := range file.tensors {
		got[name], _ = file.Tensor(name)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s holds\n%v, want\n%v", dir, got, want)
	}
}

func TestEveryFormatGivesTheSameTensors(t *testing.T) {
	for _, name := range []string{"safetensors", "safetensors-sharded", "torch", "torch-sharded", "legacy"} {
		folder, err := filepath.Abs(filepath.Join("testdata/folders", name))
		must(t, err)
		holds(t, folder, stored)

		links := t.TempDir() // as in the hub's cache
		files, err := os.ReadDir(folder)
		must(t, err)
		for _, file := range files {
			must(t, os.Symlink(filepath.Join(folder, file.Name()), filepath.Join(links, file.Name())))
		}
		holds(t, links, stored)
	}
}

func TestWrittenFileIsReadBackAndPreferred(t *testing.T) {
	dir, table := t.TempDir(), stored["table"]
	must(t, os.WriteFile(filepath.Join(dir, "pytorch_model.bin"), read(t, "module.bin"), 0o666))
	must(t, Write(filepath.Join(dir, "model.safetensors"), map[string]Source{"table": {table.Shape, func() ([]byte, error) { return table.Data, nil }}}))
	holds(t, dir, map[string]Tensor{"table": table})

	lost := errors.New("the device was lost")
	if err := Write(filepath.Join(dir, "other"), map[string]Source{"table": {table.Shape, func() ([]byte, error) { return nil, lost }}}); !errors.Is(err, lost) {
		t.Errorf("a failed source gives %v", err)
	}
}

// refuses puts one file in a folder, and expects an error that names it, at little cost in memory.
func refuses(t *testing.T, dir, name, content, want string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(content), 0o666))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := OpenModel(dir)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
		t.Fatalf("%.60q gives %v, want its path and %q", content, err, want)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("refusing %.60q allocated %d bytes", content, allocated)
	}
}

func TestTruncatedFilesAreNamed(t *testing.T) {
	for _, name := range wholeFiles {
		dir, data := t.TempDir(), read(t, "folders/"+name)
		for length := len(data) - 1; length >= 0; length -= min(7, max(1, length/10)) {
			refuses(t, dir, filepath.Base(name), string(data[:length]), "truncated")
		}
	}
}

func header(json string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(json)))) + json
}

// legacy is a file of one tensor over four floats. Its offset, shape and strides are given as pickle.
func legacy(view string) string {
	const key = "U\x010"
	return "N.N.N.}U\x01wctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nFloatStorage\n" + key + "NK\x04tQ" + view + "tRs." +
		"]" + key + "a.\x04" + strings.Repeat("\x00", 7+16)
}

func TestBadFilesAreRefused(t *testing.T) {
	const safe, torch, index = "model.safetensors", "pytorch_model.bin", "model.safetensors.index.json"
	shaped := func(shape string, bytes int) string {
		return header(fmt.Sprintf(`{"w":{"dtype":"F32","shape":%s,"data_offsets":[0,%d]}}`, shape, bytes))
	}
	for _, c := range []struct{ name, content, want string }{
		{safe, "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"},
		{safe, "<html>Sign in to continue</html>", "not a safetensors file"},
		{safe, header(strings.Repeat(" ", maxHeader) + "{}"), "limit of 16 MB"},
		{safe, shaped("[1000000,1000000]", 4e12), "truncated"},
		{safe, shaped("[0,18446744073709551615]", 0), "limit of 8 dimensions"},
		{safe, shaped("[0,1,1,1,1,1,1,1,1]", 0), "limit of 8 dimensions"},

		{torch, string(read(t, "module.bin")), `Python code "torch.nn.modules.linear.Linear"`},
		{torch, "\x80\x02cbuiltins\nprint\n)R.", `Python code "builtins.print"`},
		{torch, string(read(t, "nested.bin")), "state_dict()"},
		{torch, "<html>Sign in to continue</html>", "not weights"},
		{torch, "\x80\x02X\xff\xff\xff\xff.", "truncated"},
		{torch, strings.Repeat("N", maxHeader+1) + ".", "limit of 16 MB"},
		{torch, legacy("K\x01K\x04\x85K\x01\x85"), "larger than its storage"},
		{torch, legacy("K\x00K\x03\x85K\x02\x85"), "larger than its storage"},
		{torch, legacy("K\x00K\x02\x85J\xff\xff\xff\xff\x85"), "larger than its storage"},
		{torch, legacy("K\x00J\xff\xff\xff\x7f\x85K\x00\x85"), "larger than its storage"}, // one element, repeated
		{torch, legacy("K\x00J\xff\xff\xff\xff\x85K\x01\x85"), "limit of 8 dimensions"},
		{torch, legacy("K\x00K\x04\x85)"), "malformed"},

		{index, `{"weight_map": {"w": "../model.safetensors"}}`, "not inside"},
		{index, `{"weight_map": {"w": "/model.safetensors"}}`, "not inside"},
		{index, `{"weight_map": {"w": "second.safetensors"}}`, `"second.safetensors" is missing`},
		{index, `{"weight_map": {"w": "sec`, "truncated"},
		{index, `{}`, "0 shards"},
		{index, strings.Repeat(" ", maxHeader) + "{}", "limit of 16 MB"},
	} {
		refuses(t, t.TempDir(), c.name, c.content, c.want)
	}
	if _, err := OpenModel(t.TempDir()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an empty folder gives %v", err)
	}
}

// Whatever is accepted has just the bytes that its shape calls for, and no more than the file has.
func FuzzWeightFiles(f *testing.F) {
	for _, name := range wholeFiles {
		f.Add(read(f, "folders/"+name))
	}
	f.Add([]byte(legacy("K\x00K\x02K\x02\x86K\x01K\x02\x86")))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, parse := range []func([]byte, map[string]Tensor) error{readSafetensors, readTorch} {
			file := File{tensors: map[string]Tensor{}}
			if parse(data, file.tensors) != nil {
				continue
			}
			for name := range file.tensors {
				tensor, _ := file.Tensor(name)
				bytes := tensor.Type.size()
				for _, size := range tensor.Shape {
					bytes *= size
				}
				if len(tensor.Data) != bytes || bytes > len(data) {
					t.Errorf("%q has %d bytes for the shape %v", name, len(tensor.Data), tensor.Shape)
				}
			}
		}
	})
}
