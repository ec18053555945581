package cdp

import (
	"encoding/json"

	"tabwire/auth/fault"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// These commands show a whole tab, whichever processes its frames run in.
func captureHandlers() map[string]handler {
	return map[string]handler{
		"Page.captureScreenshot": capture,
		"Page.printToPDF":        capture,
		"Page.captureSnapshot":   captureArchive,
		"Page.startScreencast":   startScreencast,
		"Page.stopScreencast":    remover(undoScreencast, ""),
	}
}

// capture blanks forbidden frames as `screenshot` does.
func capture(c *client, cmd *command) (any, error) {
	return c.later(cmd, func(call *session.Call) (any, error) {
		var result json.RawMessage
		_, err := page.WithoutForbidden(page.Guard(call), func() error {
			defer cmd.view.node.target.Unstick(clipOf(cmd))()
			return cmd.view.node.target.StartPatiently(cmd.method, cmd.args).Wait(call, &result)
		})
		return result, err
	})
}

// clipOf is zero for a command with no clip.
func clipOf(cmd *command) (width, height float64) {
	var args struct {
		Clip struct{ Width, Height float64 }
	}
	encoded, _ := json.Marshal(cmd.args) // They were decoded from JSON,
	_ = json.Unmarshal(encoded, &args)   // and Chrome refuses a malformed clip.
	return args.Clip.Width, args.Clip.Height
}

func captureArchive(c *client, cmd *command) (any, error) {
	if page.Guard(cmd.call).Tab.HoldsForbidden() {
		return nil, fault.New(fault.URLForbidden, "the page holds a forbidden site's frame, which the archive would show")
	}
	return c.relay(cmd, nil)
}

// startScreencast takes the place of the tiny one that keeps a background tab painting.
func startScreencast(c *client, cmd *command) (any, error) {
	n := cmd.view.node
	if cmd.view.undos[undoScreencast] == nil {
		release, err := n.watch.tab.TakeScreencast()
		if err != nil {
			return nil, err
		}
		cmd.view.undos[undoScreencast] = release
	}
	n.watch.screening.Begin(n.watch.guarded)
	n.target.Post("Page.stopScreencast", nil)
	return c.relay(cmd, nil)
}
