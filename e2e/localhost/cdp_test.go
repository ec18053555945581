package localhost

import (
	"path/filepath"
	"testing"

	h "tabwire/e2e/harness"
)

func TestAScriptLoadsItsOwnDevServerAndCallsItsAPI(t *testing.T) {
	far, backend := allowed(t), h.FreePort(t)
	app := far.serveNew("app")
	serveHere(t, backend)
	far.serve("API", backend)
	h.Contains(t, far.Run("cdp", "--", "node", filepath.Join(h.Root(), "e2e/localhost/evaluate.mjs"), "http://localhost:"+app+"/app",
		`Promise.all([document.title, `+fetches(backend)+`, `+connects(backend)+`]).then(String)`), "app as localhost:"+app+"/app,API,API")
}
