package browser

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/e2e/released/sample"
	"tabwire/extension"
)

// databaseFile is the extension's IndexedDB database, in the laptop's folder.
const databaseFile = "indexeddb.json"

//go:embed database.js
var databaseScript string

func TestMain(m *testing.M) { h.Main(m) }

// database is what database.js dumps. Key is the manifest's, which decides whose database it is.
type database struct {
	Key     string                                `json:"key"`
	Name    string                                `json:"name"`
	Version int                                   `json:"version"`
	Stores  map[string]map[string]json.RawMessage `json:"stores"`
}

// browser is a person's Chromium. The stack's own broker only holds it open: the extension talks to the laptop's.
type browser struct{ *h.Stack }

func newBrowser(t *testing.T) browser {
	return browser{h.NewStack(t, h.Options{AskConsent: true})}
}

// uninstall removes the extension, and with it all that it stored.
func (b browser) uninstall(t *testing.T) {
	t.Helper()
	// Chrome overlooks a worker that it is still registering, and a welcome page that is still opening.
	worker := b.Worker(t)
	worker.Until(`registration.active?.state === 'activated'`)
	worker.Detach()
	h.Check(t, b.Launched().Pipe.Call(h.Context(t), "", "Extensions.uninstall", h.P{"id": extension.ID}, nil))
	b.CloseTargets(t, extension.Origin)
	h.Eventually(t, "the extension is gone", func() bool { return len(b.Targets(t, extension.Origin)) == 0 })
}

// load installs the extension in a folder. Over one with the same key it is an upgrade, which keeps the database.
func (b browser) load(t *testing.T, folder string) {
	t.Helper()
	h.Check(t, b.Launched().Pipe.Call(h.Context(t), "", "Extensions.loadUnpacked", h.P{"path": folder}, nil))
}

// restore leaves the browser with that database, held by an extension that does nothing.
func (b browser) restore(t *testing.T, stored database) {
	t.Helper()
	b.uninstall(t)
	folder := h.TempDir(t)
	manifest := encode(t, h.P{"manifest_version": 3, "name": "earlier", "version": "0", "key": stored.Key, "background": h.P{"service_worker": "earlier.js"}})
	h.Check(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(manifest), 0o600))
	h.Check(t, os.WriteFile(filepath.Join(folder, "earlier.js"), []byte(databaseScript), 0o600))
	b.load(t, folder)
	worker := b.View(t, extension.Origin+"/earlier.js")
	defer worker.Detach()
	worker.Until(`'restoreDatabase' in globalThis`)
	worker.Eval("restoreDatabase(" + encode(t, stored) + ")")
}

func encode(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	h.Check(t, err)
	return string(encoded)
}

// storeCopy is the laptop's extension as a store has it: with no pairing file.
func storeCopy(t *testing.T, laptop sample.Machine) string {
	t.Helper()
	folder := h.TempDir(t)
	h.Check(t, os.CopyFS(folder, os.DirFS(laptop.Home.Path("extension"))))
	h.Check(t, os.Remove(filepath.Join(folder, "pairing.json")))
	return folder
}

// connected waits until the laptop's broker has one browser, and describes it.
func connected(t *testing.T, laptop sample.Machine) api.BrowserStatus {
	t.Helper()
	var status api.StatusResult
	h.Eventually(t, "the extension connects with its pairing", func() bool {
		outcome := laptop.Try(t, "status")
		return outcome.OK && json.Unmarshal(outcome.Result, &status) == nil && len(status.Browsers) == 1
	})
	return status.Browsers[0]
}
