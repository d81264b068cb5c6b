package hub

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestModelIsCachedInPythonsLayout(t *testing.T) {
	files := smallModel()
	files["tokenizer.json"] = "hello\n"
	s := newStandIn(t, files)
	dir, repo := fetch(t), filepath.Join(s.cache, "models--lab--t5")
	if dir != filepath.Join(repo, "snapshots", commit) {
		t.Errorf("the snapshot is %s", dir)
	}
	// git hash-object gives this for "hello\n".
	if target, err := os.Readlink(filepath.Join(dir, "tokenizer.json")); target != "../../blobs/ce013625030ba8dba906f756967f9e9ca394464a" {
		t.Errorf("the link is %q, %v", target, err)
	}
	wantFile(t, filepath.Join(dir, "model.safetensors"), weights)
	wantFile(t, filepath.Join(repo, "refs", "main"), commit)
	wantFile(t, filepath.Join(repo, ".no_exist", commit, "added_tokens.json"), "")
	for _, r := range s.seen()[1:] {
		if strings.Contains(r.URL.Path, "/main/") {
			t.Errorf("%s is not pinned to the commit", r.URL)
		}
	}
	pinned, err := Model(t.Context(), "lab/t5@"+commit, nil)
	if requests := s.seen(); pinned != dir || len(requests) > 0 {
		t.Errorf("a cached commit gave %s (%v) after %d requests", pinned, err, len(requests))
	}
}

func TestWhichFilesAreFetched(t *testing.T) {
	const shards = `{"weight_map": {"a": "1.part", "b": "2.part", "c": "1.part"}}`
	const modules = `[{"path": "", "type": "sentence_transformers.models.Transformer"},
		{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
		{"path": "2_Dense", "type": "sentence_transformers.models.Dense"},
		{"path": "3_Normalize", "type": "sentence_transformers.models.Normalize"}]`
	for name, c := range map[string]struct {
		wanted   map[string]string
		unwanted string
	}{
		"safetensors":   {map[string]string{"model.safetensors": "w", "generation_config.json": "{}", "added_tokens.json": "{}"}, "pytorch_model.bin"},
		"its shards":    {map[string]string{"model.safetensors.index.json": shards, "1.part": "1", "2.part": "2"}, "pytorch_model.bin"},
		"pickle":        {map[string]string{"pytorch_model.bin": "w"}, "tf_model.h5"},
		"pickle shards": {map[string]string{"pytorch_model.bin.index.json": shards, "1.part": "1", "2.part": "1"}, "3.part"},
		"sentence-transformers": {map[string]string{
			"model.safetensors": "w", "modules.json": modules, "1_Pooling/config.json": "{}", "2_Dense/config.json": "{}", "2_Dense/pytorch_model.bin": "d",
		}, "onnx/model.onnx"},
	} {
		t.Run(name, func(t *testing.T) {
			c.wanted["config.json"], c.wanted["tokenizer.json"] = "{}", ""
			s := newStandIn(t, maps.Clone(c.wanted))
			s.files[c.unwanted] = "unwanted"
			dir := fetch(t)
			if got := listing(t, dir); !slices.Equal(got, slices.Sorted(maps.Keys(c.wanted))) {
				t.Errorf("fetched %v", got)
			}
			for name, content := range c.wanted {
				wantFile(t, filepath.Join(dir, name), content)
			}
			s.seen()
			fetch(t)
			if requests := s.seen(); len(requests) != 1 {
				t.Errorf("the second call made %d requests, and need only ask after the branch", len(requests))
			}
		})
	}
}

func TestABranchIsFollowedAndACommitIsNot(t *testing.T) {
	s := newStandIn(t, smallModel())
	first := fetch(t)
	s.commit, s.files["model.safetensors"] = strings.Repeat("b", 40), "newer"
	wantFile(t, filepath.Join(fetch(t), "model.safetensors"), "newer")
	if dir, err := Model(t.Context(), "lab/t5@"+commit, nil); dir != first {
		t.Errorf("the first commit gave %s, %v", dir, err)
	}
	wantFile(t, filepath.Join(first, "model.safetensors"), weights)

	s.commit, s.files["spiece.model"] = strings.Repeat("c", 40), "newest"
	path, err := File(t.Context(), "hf://lab/t5/spiece.model", nil)
	wantFile(t, path, "newest")
	s.seen()
	s.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	if again, _ := File(t.Context(), "hf://lab/t5/spiece.model", nil); err != nil || again != path || len(s.seen()) != 1 {
		t.Errorf("with the hub busy: %s, %v", again, err)
	}
}

func TestPinsHoldABranchStill(t *testing.T) {
	s := newStandIn(t, smallModel())
	var saved map[string]string
	under := func(pins *Pins) string {
		pins.Save = func(commits map[string]string) error { saved = commits; return nil }
		dir, err := Model(WithPins(t.Context(), pins), "lab/t5", nil)
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Base(dir)
	}
	if got := under(&Pins{Commits: map[string]string{}}); got != commit || saved["models/lab/t5@main"] != commit {
		t.Fatalf("fetched %s, and saved %v", got, saved)
	}
	first := saved
	s.commit = strings.Repeat("b", 40)
	asCached, fresh := under(&Pins{Commits: map[string]string{}, AsCached: true}), under(&Pins{Commits: map[string]string{}})
	if resumed := under(&Pins{Commits: first, AsCached: true}); asCached != commit || fresh != s.commit || resumed != commit {
		t.Errorf("as cached: %s; fresh: %s; resumed: %s", asCached, fresh, resumed)
	}
}

func TestOnlyTheHubsOwnWordMarksAFileAbsent(t *testing.T) {
	for name, headers := range map[string]map[string]string{
		"a bare 404": {}, "no commit": {"X-Error-Code": "EntryNotFound"}, "no code": {"X-Repo-Commit": commit},
	} {
		s := newStandIn(t, smallModel())
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, "added_tokens.json") {
				return false
			}
			for key, value := range headers {
				w.Header().Set(key, value)
			}
			w.WriteHeader(http.StatusNotFound)
			return true
		}
		fetch(t)
		if isFile(filepath.Join(s.cache, "models--lab--t5", ".no_exist", commit, "added_tokens.json")) {
			t.Errorf("%s was recorded", name)
		}
	}
}

func TestAnEncoderMayBeABERT(t *testing.T) {
	newStandIn(t, map[string]string{"config.json": `{"model_type": "bert"}`, "vocab.txt": "[UNK]", "model.safetensors": weights})
	if _, err := Encoder(t.Context(), "lab/bert", nil); err != nil {
		t.Error(err)
	}
	_, err := Model(t.Context(), "lab/bert", nil)
	wantError(t, err, `a "bert" model, and ddro needs a T5`)
}

func TestOffline(t *testing.T) {
	s := newStandIn(t, smallModel())
	dir := fetch(t)
	// Python's snapshots do not record every absent file.
	if err := os.RemoveAll(filepath.Join(s.cache, "models--lab--t5", ".no_exist")); err != nil {
		t.Fatal(err)
	}
	s.intercept = func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true }
	if got := fetch(t); got != dir {
		t.Errorf("with the hub down: %s", got)
	}
	s.seen()
	t.Setenv("HF_HUB_OFFLINE", "True")
	if got := fetch(t); got != dir {
		t.Errorf("offline: %s", got)
	}
	_, err := File(t.Context(), "hf://lab/t5/docids.txt", nil)
	wantError(t, err, "HF_HUB_OFFLINE")
	if err := os.Remove(s.weightsBlob()); err != nil {
		t.Fatal(err)
	}
	_, err = Model(t.Context(), "lab/t5", nil)
	wantError(t, err, "HF_HUB_OFFLINE")
	if requests := s.seen(); len(requests) > 0 {
		t.Errorf("%d requests while offline", len(requests))
	}
}

func TestFile(t *testing.T) {
	s := newStandIn(t, map[string]string{"ids/tu #1.txt": "[d1]\t5,1\n"})
	cache := t.TempDir()
	t.Setenv("HF_HUB_CACHE", cache)
	for _, c := range []struct{ ref, address, folder string }{
		{"hf://datasets/lab/ids/ids/tu #1.txt", "/datasets/lab/ids/resolve/main/ids/tu%20%231.txt", "datasets--lab--ids"},
		{"hf://lab/t5@v1.0/ids/tu #1.txt", "/lab/t5/resolve/v1.0/ids/tu%20%231.txt", "models--lab--t5"},
		{"hf://datasets/lab/ids@refs/convert/parquet/ids/tu #1.txt", "/datasets/lab/ids/resolve/refs%2Fconvert%2Fparquet/ids/tu%20%231.txt", "datasets--lab--ids"},
		{"hf://lab/t5@refs/pr/7/ids/tu #1.txt", "/lab/t5/resolve/refs%2Fpr%2F7/ids/tu%20%231.txt", "models--lab--t5"},
		{"hf://spaces/lab/demo@a%2Fb/ids/tu #1.txt", "/spaces/lab/demo/resolve/a%2Fb/ids/tu%20%231.txt", "spaces--lab--demo"},
	} {
		path, err := File(t.Context(), c.ref, nil)
		if err != nil || path != filepath.Join(cache, c.folder, "snapshots", commit, "ids/tu #1.txt") || s.seen()[0].RequestURI != c.address {
			t.Fatalf("%s gave %s, %v", c.ref, path, err)
		}
		wantFile(t, path, "[d1]\t5,1\n")
		for ref, requests := range map[string]int{c.ref: 1, path: 0} {
			if again, err := File(t.Context(), ref, nil); again != path || len(s.seen()) != requests {
				t.Errorf("%s again gave %s, %v", ref, again, err)
			}
		}
	}
	_, err := File(t.Context(), "hf://datasets/lab/ids/other.txt", nil)
	wantError(t, err, "other.txt: not found")
	_, err = File(t.Context(), filepath.Join(cache, "absent.txt"), nil)
	wantError(t, err, "absent.txt")
}

func TestNamesAreCheckedBeforeAnyRequest(t *testing.T) {
	s := newStandIn(t, smallModel())
	folder := t.TempDir()
	if dir, err := Model(t.Context(), folder, nil); dir != folder {
		t.Errorf("a folder gave %s, %v", dir, err)
	}
	for _, name := range []string{"", "./absent", folder + "/absent", "a/b/c", "a--b", "lab/..", "lab/t5@../../x", "lab/t5@"} {
		_, err := Model(t.Context(), name, nil)
		wantError(t, err, "neither a folder nor a hub name")
	}
	for _, ref := range []string{"", "datasets/lab/ids", "lab/t5/", "lab/t5/../../x", "lab/t5//etc/x", "../t5/x", "lab/t5@..%2F..%2Fx/y", "lab/t5/\x1b[2J"} {
		if path, err := File(t.Context(), "hf://"+ref, nil); err == nil {
			t.Errorf("%q gave %s", ref, path)
		}
	}
	if requests := s.seen(); len(requests) > 0 {
		t.Errorf("asked for %s", requests[0].URL)
	}
}

func TestUnusableRepositories(t *testing.T) {
	for _, c := range []struct{ remove, add, content, want string }{
		{"", "config.json", `{"model_type": "llama"}`, `a "llama" model`},
		{"config.json", "", "", "config.json: not found"},
		{"spiece.model", "", "", "no tokenizer"},
		{"model.safetensors", "", "", "neither model.safetensors nor pytorch_model.bin"},
		{"model.safetensors", "model.safetensors.index.json", `{"weight_map": {"a": "lost"}}`, "lost: not found"},
		{"model.safetensors", "model.safetensors.index.json", `{"weight_map": {"a": "../../../x"}}`, "not a plain path"},
		{"", "modules.json", `[{"path": "../..", "type": "models.Dense"}]`, "not a plain path"},
	} {
		s := newStandIn(t, smallModel())
		delete(s.files, c.remove)
		s.files[c.add] = c.content
		_, err := Model(t.Context(), "lab/t5", nil)
		wantError(t, err, c.want)
		if len(s.ranges()) > 0 {
			t.Errorf("%s: the weights were fetched first", c.want)
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for _, c := range []struct {
		status  int
		headers map[string]string
		want    string
	}{
		{401, map[string]string{"X-Error-Code": "RepoNotFound"}, "check the name"},
		{403, map[string]string{"X-Error-Code": "GatedRepo"}, "accept its terms"},
		{404, map[string]string{"X-Error-Code": "RevisionNotFound"}, `no branch, tag or commit "main"`},
		{429, nil, "try again later"},
		{429, map[string]string{"Retry-After": "3600"}, "try again in 1h0m0s"},
		{200, nil, "not a Hugging Face hub"},
		{200, map[string]string{"X-Repo-Commit": commit, "Etag": `"../../x"`}, "not a Hugging Face hub"},
		{200, map[string]string{"X-Repo-Commit": "../../x", "Etag": commit}, "not a Hugging Face hub"},
	} {
		newStandIn(t, nil).intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			for name, value := range c.headers {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			return true
		}
		_, err := Model(t.Context(), "lab/t5", nil)
		wantError(t, err, c.want)
	}
}

func TestTokenGoesToTheEndpointAlone(t *testing.T) {
	for _, source := range []string{"environment", "file"} {
		s := newStandIn(t, smallModel())
		if source == "environment" {
			t.Setenv("HF_TOKEN", "made-up")
		} else if err := writeFile(filepath.Join(os.Getenv("HF_HOME"), "token"), "made-up\n"); err != nil {
			t.Fatal(err)
		}
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			rest, renamed := strings.CutPrefix(r.URL.Path, "/lab/t5/")
			if renamed {
				http.Redirect(w, r, "/lab/renamed/"+rest, http.StatusTemporaryRedirect)
			}
			return renamed
		}
		wantFile(t, filepath.Join(fetch(t), "model.safetensors"), weights)
		for _, r := range s.seen() {
			if got := r.Header.Get("Authorization"); isStored(r) && got != "" || !isStored(r) && got != "Bearer made-up" {
				t.Errorf("token from the %s: %s was sent %q", source, r.URL, got)
			}
		}
	}
}

// Go reads the proxy's variables once a process, so this test starts another.
func TestProxy(t *testing.T) {
	if os.Getenv("DDRO_TEST_PROXY") != "" {
		if _, err := File(t.Context(), "hf://lab/t5/config.json", nil); err != nil {
			t.Fatal(err)
		}
		return
	}
	s := newStandIn(t, smallModel())
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProxy$")
	// Go never proxies "localhost", but does so for this spelling of it.
	child.Env = []string{
		"DDRO_TEST_PROXY=1", "HF_HOME=" + t.TempDir(), "HTTP_PROXY=" + s.storage.URL,
		"HF_ENDPOINT=" + strings.Replace(s.hub.URL, "127.0.0.1", "LocalHost", 1),
	}
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if requests := s.seen(); len(requests) == 0 || !requests[0].URL.IsAbs() {
		t.Error("the request did not come by the proxy")
	}
}

func FuzzFileStaysInItsSnapshot(f *testing.F) {
	f.Add("datasets/lab/ids@v1/a/b.txt")
	f.Fuzz(func(t *testing.T, ref string) {
		repo, name, err := parseFile(ref)
		if err != nil {
			return
		}
		s := (&client{cache: "/cache", repo: repo}).snapshot(commit)
		if filepath.Dir(s.repository) != "/cache" || !strings.HasPrefix(s.path(name), s.dir()+"/") || !strings.HasPrefix(s.ref(repo.revision), s.repository+"/refs/") {
			t.Errorf("%q leads to %s and %s", ref, s.path(name), s.ref(repo.revision))
		}
	})
}
