package docid

import "testing"

func TestTU(t *testing.T) {
	for _, c := range []struct{ name, title, url, text, want string }{
		{"descriptive path", "Titan", "https://Example.org/Space/moons-saturn-titan/", "", "moons saturn titan space example.org"},
		{"numeric and short segments", "Gout Facts", "http://example.org/en/12345", "", "gout facts example.org"},
		{"exactly half is not enough", "Lions", "https://example.org/index", "", "lions example.org"},
		{"dull segments stay in a descriptive path", "x", "example.org//cats/7", "", "7 cats example.org"},
		{"length is in characters", "Tokyo", "example.org/東京", "", "tokyo example.org"},
		{"domain alone", "Welcome", "https://my-site.org", "", "my site.org"},
		{"no URL", " Big\tCats ", "", "text", "big cats"},
		{"no title", "", "https://example.org/1/2", "text", "example.org"},
		{"first words", " ", "https://", "A b c d e f\ng h i j k l m n", "a b c d e f g h i j k l"},
		{"nothing", "", "", "", ""},
	} {
		if got := TU(c.title, c.url, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
