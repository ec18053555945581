package api

import (
	"cmp"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/mod/semver"
)

// Version is this build's release. The manifests of the extension, the plugin and the feature repeat it.
var Version = "0.2.0"

// Release orders builds: by version, and within one by the time of their commit.
type Release struct {
	Version string `json:"version"`
	// Commit and Time are empty in a build made outside a checkout. Time is RFC 3339 in UTC.
	Commit string `json:"commit,omitempty"`
	Time   string `json:"time,omitempty"`
}

// ThisRelease describes the running program.
var ThisRelease = sync.OnceValue(func() Release {
	const shortCommit = 12
	release := Release{Version: Version}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				release.Commit = setting.Value[:min(len(setting.Value), shortCommit)]
			case "vcs.time":
				release.Time = setting.Value
			}
		}
	}
	return release
})

// IsNewerThan is false both ways for builds that cannot be told apart, so two never replace each other in turn.
func (r Release) IsNewerThan(other Release) bool {
	if r.Version == "" || other.Version == "" {
		return false
	}
	byTime := 0
	if r.Time != "" && other.Time != "" {
		byTime = strings.Compare(r.Time, other.Time)
	}
	return cmp.Or(semver.Compare("v"+r.Version, "v"+other.Version), byTime) > 0
}

func (r Release) String() string {
	if r.Commit == "" {
		return r.Version
	}
	return r.Version + " (" + r.Commit + ")"
}
