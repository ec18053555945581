package cdp

import (
	"cmp"
	"encoding/json"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/transfer"
)

// prepare takes the steps before a command that may wait for the browser. Later commands wait behind them.
func (c *client) prepare(cmd *command) error {
	switch cmd.method {
	case "Target.createTarget":
		return c.permitDestination(cmd)
	case "Page.navigate":
		c.claimDownloads(cmd)
		return c.permitDestination(cmd)
	case "Page.navigateToHistoryEntry":
		return permitHistoryEntry(cmd)
	case "Runtime.evaluate", "Runtime.callFunctionOn":
		c.claimDownloads(cmd)
	case "Input.dispatchMouseEvent", "Input.dispatchTouchEvent", "Input.dispatchDragEvent", "Input.dispatchKeyEvent",
		"Input.insertText", "Input.imeSetComposition":
		c.claimDownloads(cmd)
		return c.prepareInput(cmd)
	}
	return nil
}

func (c *client) permitDestination(cmd *command) error {
	url := arg[string](cmd, "url")
	if url == "" || url == blankURL {
		return nil
	}
	if n := cmd.view.node; strings.HasPrefix(url, "data:") && (n == nil || (n.kind == bridge.TargetPage && cmp.Or(arg[string](cmd, "frameId"), n.id) == n.id)) {
		return onlyIsolated("Chrome lets no extension take a tab to a data: URL; use setContent, or serve the page")
	}
	call, cancel := briefly(cmd.call)
	defer cancel()
	if c.offered != 0 && c.Offer != nil {
		call, c.offered = call.With(c.Offer(call.Context, c.offered)), 0
	}
	// Chrome completes no URL, so one that would need it is refused.
	if _, err := api.CompleteURL(url); err != nil {
		return asChrome(api.CDPServerError, "Cannot navigate to invalid URL")
	}
	url, err := c.Authority.Destination(call, url)
	if err == nil {
		c.Authority.Record(call, logName(cmd.method), url, nil)
		cmd.set("url", url)
	}
	return err
}

func permitHistoryEntry(cmd *command) error {
	if cmd.view.node == nil {
		return nil
	}
	call, cancel := briefly(cmd.call)
	defer cancel()
	var history struct {
		Entries []struct {
			ID  float64
			URL string
		}
	}
	if err := cmd.view.node.target.StartPatiently("Page.getNavigationHistory", nil).Wait(call, &history); err != nil {
		return err
	}
	for _, entry := range history.Entries {
		if entry.ID == arg[float64](cmd, "entryId") {
			return call.Permit(entry.URL)
		}
	}
	return asChrome(api.CDPServerError, "No entry with passed id")
}

func (c *client) prepareInput(cmd *command) error {
	call, cancel := briefly(cmd.call)
	defer cancel()
	if kind := arg[string](cmd, "type"); kind == "mouseMoved" {
		return nil
	} else if kind == "mousePressed" || arg[string](cmd, "key") == "Enter" {
		holdBlobs(call, cmd.view.node)
	}
	guarded := page.Guard(call)
	if !guarded.Tab.HoldsForbidden() {
		return nil
	}
	if cmd.view.node.kind != bridge.TargetPage {
		return fault.New(fault.URLForbidden, "while the page holds a forbidden site's frame, input goes only through the page's own session")
	}
	points := pointsOf(cmd)
	lift, err := page.GuardInput(guarded, points, points == nil)
	if err != nil {
		return err
	}
	done := cmd.done
	cmd.done = func(result json.RawMessage, err error) {
		c.background(func() {
			err = cmp.Or(lift(), err)
			c.locked(func() { done(result, err) })
		})
	}
	return nil
}

// holdBlobs readies each document once. Without it, only a blob that the page revokes at once is lost.
func holdBlobs(call *session.Call, n *node) {
	w, loader := n.watch, call.Tab.Progress().LoaderID
	if !w.captures.Load() || (w.holdsBlobs == loader && loader != "") || n.paused() {
		return
	}
	w.holdsBlobs = loader
	if main, err := page.Main(page.Guard(call)); err == nil {
		_ = transfer.HoldBlobs(main)
	}
}

// paused reports whether the page stands at a breakpoint.
func (n *node) paused() bool {
	events := n.target.Announced("Debugger")
	return len(events) > 0 && events[len(events)-1].Method == "Debugger.paused"
}

// pointsOf lists where an event falls. A key has no place, and goes where the focus is.
func pointsOf(cmd *command) []bridge.Point {
	switch cmd.method {
	case "Input.dispatchMouseEvent", "Input.dispatchDragEvent":
		return []bridge.Point{{X: arg[float64](cmd, "x"), Y: arg[float64](cmd, "y")}}
	case "Input.dispatchTouchEvent":
		points := []bridge.Point{}
		for _, touch := range arg[[]map[string]float64](cmd, "touchPoints") {
			points = append(points, bridge.Point{X: touch["x"], Y: touch["y"]})
		}
		return points
	}
	return nil
}
