package main_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// makeDist writes this system's archive of v1.2.3 into a folder, and returns its name without the ending.
func makeDist(t *testing.T, dist string) string {
	t.Helper()
	cmd := exec.Command("make", "-C", "../..", "dist", "VERSION=v1.2.3", "COMMIT=abcdef0123", "SYSTEMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+dist,
		"GOTOOLCHAIN=local") // the Go that runs these tests
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("make dist: %v\n%s", err, out)
	}
	return "specdeck_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
}

func TestAnUnpackedArchiveRunsTheDemoAndHoldsItsLicences(t *testing.T) {
	p := emptyProject(t)
	dist := t.TempDir()
	name := makeDist(t, dist)
	must(t, exec.Command("tar", "-xzf", filepath.Join(dist, name+".tar.gz"), "-C", dist).Run())
	read := func(parts ...string) string { return readFile(t, filepath.Join(dist, filepath.Join(parts...))) }
	equal(t, "checksums", read("specdeck_v1.2.3_checksums.txt"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(read(name+".tar.gz"))), name))
	contains(t, read(name, "README.md"), "# specdeck")
	contains(t, read(name, "docs", "install.md"), "sha256sum")

	unpacked := filepath.Join(dist, name, "specdeck")
	linked, err := buildinfo.ReadFile(unpacked)
	must(t, err)
	licences := read(name, "THIRD_PARTY_LICENSES.txt")
	equal(t, "a heading leads out of its module", strings.Contains(licences, ": ../../"), false)
	headings := []string{"\nGo " + linked.GoVersion + ": LICENSE\n", "static/vendor/LICENSE-htmx\n", strings.TrimSpace(readFile(t, "../../static/vendor/LICENSE-htmx"))}
	for _, module := range linked.Deps {
		headings = append(headings, "\n"+module.Path+" "+module.Version+": ")
	}
	for _, heading := range headings {
		equal(t, "licences hold "+heading, strings.Contains(licences, heading), true)
	}

	s := p.startFrom(unpacked, "demo", ".", "--port", "0")
	s.signIn()
	contains(t, s.get(http.StatusOK, "/"), "add-gift-cards", "specdeck v1.2.3, commit abcdef0")
	s.get(http.StatusOK, "/static/vendor/htmx.min.js")
	version, err := p.command(unpacked, "version").Output()
	must(t, err)
	contains(t, string(version), "specdeck v1.2.3, commit abcdef0")
}
