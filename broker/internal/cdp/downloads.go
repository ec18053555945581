package cdp

import (
	"crypto/rand"

	"tabwire/auth"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/transfer"
)

// downloads is what a client asked to become of them, and those that are under way.
type downloads struct {
	behavior string
	// listener is the session that asked for events, if one did.
	listener *view
	running  map[string]running
}

type running struct {
	transfer.Began
	watch *watch
}

func downloadHandlers() map[string]handler {
	return map[string]handler{
		"Browser.setDownloadBehavior": setDownloadBehavior,
		"Page.setDownloadBehavior":    setDownloadBehavior,
		"Browser.cancelDownload": func(c *client, cmd *command) (any, error) {
			c.finishDownload(arg[string](cmd, "guid"), false, "")
			return nil, nil
		},
	}
}

// setDownloadBehavior leaves the folder to the endpoint, on whose machine it is. Playwright sends it as it
// connects, so a token without the scope for files is not refused here.
func setDownloadBehavior(c *client, cmd *command) (any, error) {
	c.downloads.behavior = arg[string](cmd, "behavior")
	if arg[bool](cmd, "eventsEnabled") {
		c.downloads.listener = cmd.view
	}
	return nil, nil
}

func (c *client) armDownloads(call *session.Call, w *watch) {
	if call.Caller.Has(auth.ScopeFiles) && !w.captures.Load() {
		// If it fails, downloads stay in the browser, and Chrome's own events say so.
		w.captures.Store(c.capture(call, w) == nil)
	}
}

// claimDownloads makes the tab's next downloads this client's, and not those of a command line beside it.
func (c *client) claimDownloads(cmd *command) {
	if w := cmd.view.node.watch; w.captures.Load() {
		_ = c.capture(cmd.call, w) // Only the first can fail.
	}
}

func (c *client) capture(call *session.Call, w *watch) error {
	if c.out.discard {
		return transfer.CaptureFor(call, nil)
	}
	return transfer.CaptureFor(call, func(began transfer.Began) { c.locked(func() { c.beginDownload(w, began) }) })
}

func (c *client) beginDownload(w *watch, began transfer.Began) {
	guid, described := rand.Text(), began.Describe()
	if page := w.page(); began.FrameID == "" && page != nil {
		began.FrameID = page.id
	}
	if c.downloads.running == nil {
		c.downloads.running = map[string]running{}
	}
	w.downloads++
	c.downloads.running[guid] = running{began, w}
	c.tellOfDownload(w, "downloadWillBegin", bridge.Params{"frameId": began.FrameID, "guid": guid, "url": described.URL, "suggestedFilename": described.Name})
	c.background(func() {
		select {
		case <-began.Finished:
		case <-c.call.Done():
		}
		c.locked(func() {
			_, wanted := c.downloads.running[guid]
			whole := began.Describe().State != api.DownloadFailed
			if behavior := c.downloads.behavior; wanted && whole && (behavior == "allow" || behavior == "allowAndName") {
				c.out.add(api.CDPNotice(api.CDPDownloaded, api.CDPAside{ID: described.ID, GUID: guid}))
			} else {
				c.finishDownload(guid, whole && behavior != "deny", "")
			}
		})
	})
}

func (c *client) finishDownload(guid string, completed bool, path string) {
	d, known := c.downloads.running[guid]
	if !known {
		return
	}
	delete(c.downloads.running, guid)
	size := d.Describe().Bytes
	progress := bridge.Params{"guid": guid, "totalBytes": size, "receivedBytes": size, "state": "canceled"}
	if completed {
		progress["state"] = "completed"
	}
	if path != "" {
		progress["filePath"] = path
	}
	c.tellOfDownload(d.watch, "downloadProgress", progress)
}

func (c *client) tellOfDownload(w *watch, event string, params bridge.Params) {
	for _, v := range c.views {
		if v.node != nil && v.node == w.page() && v.hears["Page"] {
			c.emit(v, "Page."+event, params)
		}
	}
	if v := c.downloads.listener; v != nil && !v.ended {
		c.emit(v, "Browser."+event, params)
	}
}
