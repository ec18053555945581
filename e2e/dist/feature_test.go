//go:build dist

package dist

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const featureDir = "/deploy/devcontainer/tabwire"

// withFeature is a project that has the feature in its own folder, as the example does.
func withFeature(t *testing.T, options h.P) *h.Project {
	t.Helper()
	project := h.Docker(t).NewProject(t, "shop", h.P{"features": h.P{"./tabwire": options}})
	h.Check(t, os.CopyFS(project.Dir+"/.devcontainer/tabwire", os.DirFS(h.Root()+featureDir)))
	// The CLI would ask a registry about each feature that this one installs after.
	const manifest = ".devcontainer/tabwire/devcontainer-feature.json"
	project.Write(t, manifest, regexp.MustCompile(`"installsAfter": \[.*\]`).ReplaceAllString(read(t, project.Dir, manifest), `"installsAfter": []`))
	return project
}

func TestTheFeatureInstallsFromAnArchive(t *testing.T) {
	project := withFeature(t, h.P{"archive": "release.tar.gz", "agents": "claude,codex"})
	project.Write(t, ".devcontainer/tabwire/release.tar.gz", read(t, released("tabwire_VERSION_linux_ARCH.tar.gz")))
	box := project.Up(t)
	h.Contains(t, box.Run(t, "tabwire", "version"), api.Version)
	h.Contains(t, box.Shell(t, "cat ~/.codex/config.toml"), `command = "/usr/local/bin/tabwire"`)

	t.Log("the image's own tabwire serves where no other could run")
	image := project.Engine.Run(t, "inspect", "--format", "{{.Image}}", box.ID)
	project.Engine.Image = image
	locked, laptop := project.Engine.Start(t, "--read-only", "--tmpfs", "/tmp:noexec"), h.NewBroker(t, h.Options{})
	project.Engine.On(laptop.Local).Run(t, "attach", "docker://"+locked.ID, "--owner", "locked")
	locked.As("dev").AwaitBroker(t)
}

func TestTheFeatureChecksADownloadedArchive(t *testing.T) {
	archive := read(t, released("tabwire_VERSION_linux_ARCH.tar.gz"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(archive)) }))
	defer server.Close()
	box, from := h.Docker(t).Start(t, "--network", "host", "-v", h.Root()+featureDir+":/feature:ro"), "ARCHIVE="+server.URL+"/release.tar.gz"
	for why, options := range map[string][]string{
		"needs the option sha256":    {"env", from},
		"SHA-256 is":                 {"env", from, "SHA256=00"},
		"needs tabwire in the image": {"env", "AGENTS=claude"},
		"takes names":                {"env", "AGENTS=$(x)"},
	} {
		refused := box.Try(t, append(options, "/feature/install.sh")...)
		h.Equal(t, refused.Status, 1)
		h.Contains(t, refused.Stderr, why)
	}
	for range 2 {
		box.Run(t, "env", from, fmt.Sprintf("SHA256=%x", sha256.Sum256([]byte(archive))), "/feature/install.sh")
	}
	h.Contains(t, box.As("dev").Run(t, "tabwire", "version"), api.Version)
}

func TestAnImageWithOnlyTheFeatureReadsAPageOnceAttached(t *testing.T) {
	laptop, project := h.NewLaptop(t, h.Options{}), withFeature(t, h.P{})
	box := project.Up(t)
	h.Contains(t, box.Try(t, "tabwire", "status").Stderr, "tabwire attach .")
	attached := project.Attach(t, laptop.Local, ".", "--binary", unpacked()+"/tabwire", "--install", "claude")
	h.Contains(t, attached, "/home/dev/.claude.json")
	h.Lacks(t, attached, "export PATH")
	h.Contains(t, box.Run(t, "tabwire", "navigate", h.OnHost("shop.test", h.NewSite(t).Page(`<button>Save</button>`))), `button "Save"`)
}
