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

func lines(path, encoding string) (texts []string, err error) {
	file, err := OpenAs(path, encoding)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	file.Head() // Looking ahead must lose neither text nor an error.
	for line, err := range file.Lines() {
		if err != nil {
			return texts, err
		}
		texts = append(texts, line.Text)
	}
	return texts, nil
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
		"lf":       "é\n\nb\n",
		"crlf":     "é\r\n\r\nb\r\n",
		"cr":       "é\r\rb",
		"bom":      "\xef\xbb\xbfé\n\nb",
		"utf-16le": "\xff\xfe\xe9\x00\n\x00\n\x00b\x00",
		"utf-16be": "\xfe\xff\x00\xe9\x00\n\x00\n\x00b",
		"a.GZ":     gzipped("\xef\xbb\xbfé\n\nb"),
	} {
		if got, err := lines(write(t, name, content), ""); err != nil || !slices.Equal(got, []string{"é", "", "b"}) {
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
		got, err := lines(write(t, c.name, c.content), "")
		if slices.Contains(got, "unfinished") {
			t.Errorf("%s: got a line that was cut short", c.name)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestEncodings(t *testing.T) {
	for _, content := range []string{"Caf\xe9 \x93\x80\x94", "\ufeffCafé “€”"} {
		if got, err := lines(write(t, "a", content), "Windows-1252"); err != nil || got[0] != "Café “€”" {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	if _, err := lines(write(t, "a", "Caf\xe9"), "UTF8"); !errors.Is(err, ErrNotUTF8) {
		t.Errorf("got %v", err)
	}
	if err := CheckEncoding("runes"); err == nil || !strings.Contains(err.Error(), "windows-1252") {
		t.Errorf("got %v", err)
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
			got = append(got, strings.TrimRight(scanner.Text(), "\r\n"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
