package network

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tabwire/broker/api"
	"tabwire/broker/internal/har"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

func exportHAR(c *page.Call, p api.HARParams) (api.HARResult, error) {
	matches, err := openFiltered(c, p.RequestFilter)
	if err != nil {
		return api.HARResult{}, err
	}
	record := c.Tab.Activity.Requests.Since(0)
	redactor := redact.Unless(p.Reveal)
	for _, request := range record.Entries {
		redactor.Learn(request)
	}
	result := api.HARResult{Dropped: record.Dropped, Gaps: c.Tab.Activity.Gaps()}
	// Entries are written one by one, so that only one body is in memory.
	file := c.Files.Out(api.FileInfo{Path: p.File, Name: "network.har", MIME: "application/json", Private: p.Reveal || p.Bodies})
	_, err = fmt.Fprintf(file, `{"log":{"version":%q,"creator":{"name":"tabwire","version":%q},"entries":[`, har.Version, api.Version)
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	for _, request := range slices.DeleteFunc(record.Entries, func(r page.LoggedRequest) bool { return !matches(r) }) {
		var body []byte
		if p.Bodies {
			var missing string
			if body, missing = bodyOf(c, request); missing != "" && request.Failure == "" {
				result.WithoutBody++
			}
			request.PostData, _ = postDataOf(c, request)
		}
		separator := ","[:min(result.Entries, 1)]
		_, failure := fmt.Fprint(file, separator)
		entry := har.NewEntry(sanitized(c, redactor, request), logged.ShownBody(redactor, request.MIME, body))
		if err = cmp.Or(err, failure, encoder.Encode(entry), context.Cause(c)); err != nil {
			return result, err
		}
		result.Entries++
	}
	_, failure := fmt.Fprintln(file, "]}}")
	result.File = file.Info().ID
	return result, cmp.Or(err, failure)
}
