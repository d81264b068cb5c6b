package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestEverySpellingGivesTheSameLines(t *testing.T) {
	for name, content := range map[string]string{
		"lf":       "é\n \nb\n",
		"crlf":     "é\r\n\r\nb\r\n",
		"cr":       "é\r\rb",
		"bom":      "\xef\xbb\xbfé\n\nb",
		"utf-16le": "\xff\xfe\xe9\x00\n\x00\n\x00b\x00",
		"utf-16be": "\xfe\xff\x00\xe9\x00\n\x00\n\x00b",
		"a.GZ":     gzipped("\xef\xbb\xbfé\n\nb"),
	} {
		var got []Line
		err := Lines(write(t, name, content), func(number int, line string) error {
			got = append(got, Line{number, line})
			return nil
		})
		if err != nil || !slices.Equal(got, []Line{{1, "é"}, {3, "b"}}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestRefusalsNameThePlace(t *testing.T) {
	whole := gzipped("a\nb\nunfinished")
	for _, c := range []struct{ name, content, want string }{
		{"latin", "a\ncaf\xe9\n", "latin:2: not UTF-8"},
		{"wide", "a\x00b\x00", "wide:1: not UTF-8"},
		{"plain.gz", "this is plain text", "plain.gz: not a gzip file"},
		{"cut.gz", whole[:len(whole)-4], "the gzip data is damaged"},
		{"long", "a\n" + strings.Repeat("x", MaxLine), "long:2: the line is longer than the limit of 64 MiB"},
		{"bomb.gz", strings.Repeat(gzipped(strings.Repeat("x", 1<<20)+"\n"), 130), "expands to over 200 times"},
	} {
		err := Lines(write(t, c.name, c.content), func(_ int, line string) error {
			if line == "unfinished" {
				t.Errorf("%s: got a line that was cut short", c.name)
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestCallersErrorIsWrapped(t *testing.T) {
	path, fault := write(t, "a", "\nx\n"), errors.New("fault")
	err := Lines(path, func(int, string) error { return fault })
	if !errors.Is(err, fault) || err.Error() != path+":2: fault" {
		t.Error(err)
	}
}

func FuzzSplitLines(f *testing.F) {
	f.Add("a\r\nb\r\rc\n\rd\r")
	ends := regexp.MustCompile("\r\n|\r|\n")
	f.Fuzz(func(t *testing.T, text string) {
		want := ends.Split(text, -1)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		scanner := bufio.NewScanner(iotest.OneByteReader(strings.NewReader(text)))
		scanner.Buffer(nil, MaxLine)
		scanner.Split(splitLines())
		var got []string
		for scanner.Scan() {
			got = append(got, scanner.Text())
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
