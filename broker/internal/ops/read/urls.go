package read

import (
	"context"
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/fanout"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
)

const (
	maxURLs = 10
	// maxOpenTabs keeps one call from taking the browser's memory, or the owner's share of tabs.
	maxOpenTabs = 4
	// reportReserve is the part of the call's time that is kept for reporting the pages that were read.
	reportReserve = 10
)

// readURLs reads each URL in a tab of its own. It fails only if all of them do.
func readURLs(c *page.Call, p api.ReadParams) (api.Reading, error) {
	if len(p.URLs) > maxURLs || (len(p.URLs) > 1 && p.File != "") {
		return api.Reading{}, fault.New(fault.InvalidParams, "read: it takes up to %d urls, and only one with `file`", maxURLs).
			WithHint("Split them over several calls.")
	}
	deadline, _ := c.Deadline()
	ctx, cancel := context.WithDeadline(c, deadline.Add(-time.Until(deadline)/reportReserve))
	defer cancel()
	pages := make([]api.Content, len(p.URLs))
	fanout.Do(len(p.URLs), maxOpenTabs, func(_, i int) {
		content, err := readURL(c.With(ctx), p.URLs[i], p)
		if err == nil {
			err = fit(c, &content, outline.ContentTokens(p.Budget)/len(p.URLs), p.File)
		}
		if pages[i] = content; err != nil {
			pages[i] = api.Content{URL: p.URLs[i], Error: fault.From(err)}
		}
	})
	switch {
	case c.Err() != nil:
		return api.Reading{}, context.Cause(c)
	case !slices.ContainsFunc(pages, func(content api.Content) bool { return content.Error == nil }):
		return api.Reading{}, pages[0].Error.Within("%s", api.ShortURL(pages[0].URL))
	case len(pages) == 1:
		return api.Reading{Content: &pages[0]}, nil
	}
	return api.Reading{Pages: pages}, nil
}

func readURL(c *page.Call, address string, p api.ReadParams) (api.Content, error) {
	c, done, err := page.ScratchTab(c)
	if err != nil {
		return api.Content{}, err
	}
	defer done()
	if err := page.Visit(c, address); err != nil {
		return api.Content{}, err
	}
	return readTab(c, p)
}
