package act

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// maxClipboardBytes keeps a copied document from filling a model's context.
const maxClipboardBytes = 1 << 20

func readClipboard(c *page.Call, _ api.None) (clipboard api.Clipboard, err error) {
	err = c.Browser.Request(c, "clipboard.read", nil, &clipboard)
	if len(clipboard.Content) > maxClipboardBytes {
		return clipboard, fault.New(fault.TooLarge, "the clipboard holds more than %d MiB of text", maxClipboardBytes>>20)
	}
	return clipboard, err
}

func writeClipboard(c *page.Call, clipboard api.Clipboard) (api.Done, error) {
	err := c.Browser.Request(c, "clipboard.write", clipboard, nil)
	return api.Done{Message: "copied " + api.Count(len([]rune(clipboard.Content)), "character")}, err
}
