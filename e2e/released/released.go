// Package released holds each commit to what the releases promised. testdata has a folder for each release.
//
//	surface  operations, wire messages, MCP tools, error codes and the Go API
//	stored   what a release stored, opened with no browser
//	browser  what a release stored, opened with one; and the recorder of those samples
//
// The commands are held by cmd/internal/cli, which alone can see the hidden ones.
package released

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"tabwire/broker/api"
)

var record = flag.Bool("record", false, "record this version as a release; see `make record-release`")

// Release is the record of one release.
type Release struct{ Version string }

// Path names a file of the record.
func (r Release) Path(parts ...string) string {
	return filepath.Join(append([]string{records(), r.Version}, parts...)...)
}

// IsBefore reports whether the release is older than a version, and so lacks what that added.
func (r Release) IsBefore(version string) bool {
	return api.Release{Version: version}.IsNewerThan(api.Release{Version: r.Version})
}

func records() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "testdata")
}

// Each runs a subtest for every release.
func Each(t *testing.T, test func(*testing.T, Release)) {
	t.Helper()
	folders, err := os.ReadDir(records())
	if err != nil || len(folders) == 0 {
		t.Fatalf("no release is recorded in %s: %v", records(), err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) { test(t, Release{folder.Name()}) })
	}
}

// ToRecord returns where a part of this version's record goes, if this run is to record it.
func ToRecord(t *testing.T, part string) (path string, wanted bool) {
	t.Helper()
	if !*record {
		return "", false
	}
	path = Release{api.Version}.Path(part)
	if _, err := os.Stat(path); err == nil {
		t.Logf("%s stays as it is: a record is never rewritten", path)
		return "", false
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	return path, true
}
