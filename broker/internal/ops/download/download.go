// Package download brings what a session's pages download to the agent's machine.
package download

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/transfer"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.DownloadStart, start),
		page.Handle(api.Downloads, list),
		page.Handle(api.DownloadsWait, wait),
	}
}

func start(c *page.Call, p api.DownloadParams) (api.Download, error) {
	if (p.URL == "") == (p.Target == "") {
		return api.Download{}, fault.New(fault.InvalidParams, "download takes a url or a target, and not both")
	}
	if p.Target != "" {
		return transfer.SaveCaused(c, p.Destination, func() error {
			_, err := page.Run(c, api.Click, api.ClickParams{Spot: api.Spot{OptionalTarget: api.OptionalTarget{Target: p.Target}}, Button: "left", Count: 1})
			return err
		})
	}
	url, err := api.CompleteURL(p.URL)
	if err != nil {
		return api.Download{}, err
	}
	return transfer.SaveURL(c, url, p.Destination)
}

func list(c *page.Call, _ api.None) (api.DownloadsResult, error) {
	return api.DownloadsResult{Downloads: transfer.Downloads(c)}, nil
}

func wait(c *page.Call, p api.DownloadsWaitParams) (api.Download, error) {
	return transfer.Save(c, p.ID, p.Destination)
}
