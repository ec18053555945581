// Package screenshot captures a page as an image, a PDF or an archive, and compares images.
package screenshot

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Screenshot, screenshot),
		page.Handle(api.VisualSave, saveVisual),
		page.Handle(api.VisualDiff, diffVisual),
		page.Handle(api.VisualRemove, func(c *page.Call, p api.RemoveParams) (api.Done, error) { return kept(c).Remove(p) }),
		page.Handle(api.PDF, printPDF),
		page.Handle(api.MHTML, page.Archive),
		page.Handle(api.Images, saveImages),
	}
}
