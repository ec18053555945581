// Package screenshot captures a page as an image, a PDF or an archive, and compares images.
package screenshot

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Screenshot, screenshot),
		session.Handle(api.VisualSave, saveVisual),
		session.Handle(api.VisualDiff, diffVisual),
		session.Handle(api.VisualRemove, func(c *session.Call, p api.RemoveParams) (api.Done, error) { return kept(c).Remove(p) }),
		session.Handle(api.PDF, printPDF),
		session.Handle(api.MHTML, page.Archive),
		session.Handle(api.Images, saveImages),
	}
}
