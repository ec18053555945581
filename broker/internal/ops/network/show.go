package network

import (
	"net/url"
	"slices"
	"strings"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

// sanitized is the request without its secrets, and without the URLs of forbidden sites that its headers name.
func sanitized(c *page.Call, redactor *redact.Redactor, r page.LoggedRequest) page.LoggedRequest {
	r.Headers, r.ResponseHeaders = shownHeaders(c, redactor, r.URL, r.Headers), shownHeaders(c, redactor, r.URL, r.ResponseHeaders)
	r.URL, r.PostData = redactor.Scrub(redactor.URL(r.URL)), shownBody(redactor, r.Headers.Get("Content-Type"), r.PostData)
	return r
}

func shownHeaders(c *page.Call, redactor *redact.Redactor, address string, headers page.Headers) page.Headers {
	headers = slices.Clone(redactor.Headers(headers))
	for i, header := range headers {
		if name := strings.ToLower(header.Name); name == "location" || name == "referer" {
			if base, err := url.Parse(address); err == nil {
				if named, err := base.Parse(header.Value); err == nil && c.Permit(named.String()) != nil {
					header.Value = c.ShownURL(named.String())
				}
			}
		}
		headers[i].Value = redactor.Scrub(header.Value)
	}
	return headers
}

func shownBody(redactor *redact.Redactor, mime string, body []byte) []byte {
	if redactor == nil || len(body) == 0 || (!isText(body) && !strings.Contains(mime, "multipart/")) {
		return body
	}
	return []byte(redactor.Scrub(redactor.Body(strings.ToLower(mime), string(body))))
}

func apiHeaders(headers page.Headers) []api.HTTPHeader {
	converted := make([]api.HTTPHeader, len(headers))
	for i, header := range headers {
		converted[i] = api.HTTPHeader(header)
	}
	return converted
}

func show(c *page.Call, p api.NetworkShowParams) (detail api.RequestDetail, err error) {
	if err := c.Tab.Activity.Resume(c); err != nil {
		return detail, err
	}
	request, held := c.Tab.Activity.Requests.Get(seqOf(p.ID))
	if !held || request.Withheld {
		return detail, errNoRequest(p.ID)
	}
	var whole bool
	request.PostData, whole = postDataOf(c, request)
	body, missing := bodyOf(c, request)
	redactor := redact.Unless(p.Reveal)
	redactor.Learn(request)
	shown := sanitized(c, redactor, request)

	detail = api.RequestDetail{RequestSummary: summaryOf(request), RequestHeaders: apiHeaders(shown.Headers), ResponseHeaders: apiHeaders(shown.ResponseHeaders)}
	detail.URL = shown.URL
	if from := request.Initiator; from.URL != "" {
		detail.Initiator = &api.SourceLine{URL: redactor.URL(from.URL), Line: from.LineNumber + 1}
	}
	if detail.RequestBody, err = deliverBody(c, shown.PostData, shown.Headers.Get("Content-Type"), ""); err != nil {
		return detail, err
	}
	if !whole {
		detail.RequestBody.Missing = "only a part was kept"
	}
	if detail.ResponseBody.Missing = missing; missing == "" {
		detail.ResponseBody, err = deliverBody(c, shownBody(redactor, request.MIME, body), request.MIME, p.File)
	}
	return detail, err
}
