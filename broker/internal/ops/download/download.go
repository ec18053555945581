// Package download brings what a session's pages download to the agent's machine.
package download

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/transfer"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.DownloadStart, start),
		session.Handle(api.Downloads, list),
		session.Handle(api.DownloadsWait, wait),
	}
}

func start(c *session.Call, p api.DownloadParams) (api.Download, error) {
	if (p.URL == "") == (p.Target == "") {
		return api.Download{}, fault.New(fault.InvalidParams, "download takes a url or a target, and not both")
	}
	if p.Target != "" {
		return transfer.SaveCaused(c, p.Destination, func() error {
			_, err := session.Run(c, api.Click, api.ClickParams{Spot: api.Spot{OptionalTarget: api.OptionalTarget{Target: p.Target}}, Button: "left", Count: 1})
			return err
		})
	}
	url, err := api.CompleteURL(p.URL)
	if err != nil {
		return api.Download{}, err
	}
	return transfer.SaveURL(c, url, p.Destination)
}

func list(c *session.Call, _ api.None) (api.DownloadsResult, error) {
	return api.DownloadsResult{Downloads: transfer.Downloads(c)}, nil
}

func wait(c *session.Call, p api.DownloadsWaitParams) (api.Download, error) {
	return transfer.Save(c, p.ID, p.Destination)
}
