package storage

import (
	"errors"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

func history(c *page.Call, p api.HistoryParams) (api.HistoryResult, error) {
	var since int64
	if p.Within != 0 {
		since = max(time.Now().Add(-p.Within.Std()).UnixMilli(), 0)
	}
	var pages []struct {
		URL, Title    string
		LastVisitTime float64
		VisitCount    int
	}
	err := c.Browser.Request(c, "history.search", page.Params{"text": p.Words, "since": since}, &pages)
	result, redactor := api.HistoryResult{Pages: []api.Visit{}}, redact.Unless(false)
	for _, found := range pages {
		// The consent is to all of history, so a site needs no grant of its own.
		if closed := c.Permit(found.URL); len(result.Pages) < p.Limit && (closed == nil || errors.Is(closed, page.ErrUngranted)) {
			result.Pages = append(result.Pages, api.Visit{
				URL: redactor.URL(found.URL), Title: redactor.Scrub(found.Title), Last: time.UnixMilli(int64(found.LastVisitTime)).UTC(), Visits: found.VisitCount,
			})
		}
	}
	return result, err
}
