package endpoint

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"tabwire/broker/api"
)

const (
	// launchPath leads to a browser of the client's own, which ends with the last connection that has its key.
	launchPath = "launch"
	// maxCapabilitiesBytes is far more than Playwright's list of switches.
	maxCapabilitiesBytes = 64 << 10
)

// keeper holds the browser that a URL's clients share, from the first of them until the URL ends or one closes it.
type keeper struct {
	mu   sync.Mutex
	kept *api.Isolated
}

// sharedBrowser is nil for a URL of the person's browser.
func (e *entry) sharedBrowser(ctx context.Context) (*api.Isolated, error) {
	e.keeper.mu.Lock()
	defer e.keeper.mu.Unlock()
	if !e.Isolated || e.keeper.kept != nil {
		return e.keeper.kept, nil
	}
	isolated := &api.Isolated{Key: rand.Text(), Headed: e.Headed}
	conn, _, release, err := e.connect(ctx, "", isolated)
	if err != nil {
		return nil, err
	}
	e.keeper.kept = isolated
	e.clients.Go(func() {
		defer release()
		_, _, _ = conn.Peek()
		e.keeper.mu.Lock()
		defer e.keeper.mu.Unlock()
		e.keeper.kept = nil
	})
	return isolated, nil
}

// checkIsolated has the broker refuse now what it would refuse inside a script, and raise its prompt.
func (e *entry) checkIsolated() error {
	_, _, release, err := e.connect(e.life, "", &api.Isolated{Headed: e.Headed})
	if err == nil {
		release()
	}
	return err
}

// serveSelenium is the part of a Selenium grid that Playwright's launch() uses. The browser starts when the client connects.
func (e *entry) serveSelenium(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		respond(w, map[string]any{"value": nil})
		return
	}
	type options struct{ Args []string }
	var asked struct {
		Capabilities struct {
			AlwaysMatch struct {
				Chrome options `json:"goog:chromeOptions"`
				Edge   options `json:"ms:edgeOptions"`
			}
		}
	}
	_ = json.NewDecoder(io.LimitReader(r.Body, maxCapabilitiesBytes)).Decode(&asked) // Without them, the defaults hold.
	switches := slices.Concat(asked.Capabilities.AlwaysMatch.Chrome.Args, asked.Capabilities.AlwaysMatch.Edge.Args)
	query := url.Values{"switch": switches}
	if len(switches) > 0 && !slices.ContainsFunc(switches, func(each string) bool { return strings.HasPrefix(each, "--headless") }) {
		query.Set("headed", "1")
	}
	respond(w, map[string]any{"value": map[string]any{
		"sessionId": rand.Text(), "capabilities": map[string]any{"se:cdp": e.url(r.Host) + "/" + launchPath + "?" + query.Encode()},
	}})
}

// browserFor is nil for a URL of the person's browser.
func (e *entry) browserFor(r *http.Request, path string) (*api.Isolated, error) {
	if path != launchPath {
		return e.sharedBrowser(r.Context())
	}
	query := r.URL.Query()
	return &api.Isolated{Key: cmp.Or(query.Get("key"), rand.Text()), Headed: e.Headed || query.Has("headed"), Switches: query["switch"]}, nil
}
