package network

import (
	"net/url"
	"slices"
	"strings"

	"tabwire/broker/api"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
	"tabwire/broker/internal/sources"
)

// sanitized is the request without its secrets, and without the URLs of forbidden sites that its headers name.
func sanitized(c *page.Call, redactor *redact.Redactor, r page.LoggedRequest) page.LoggedRequest {
	r.Headers, r.ResponseHeaders = shownHeaders(c, redactor, r.URL, r.Headers), shownHeaders(c, redactor, r.URL, r.ResponseHeaders)
	r.URL, r.PostData = redactor.Scrub(redactor.URL(r.URL)), logged.ShownBody(redactor, r.Headers.Get("Content-Type"), r.PostData)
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

func apiHeaders(headers page.Headers) []api.HTTPHeader {
	converted := make([]api.HTTPHeader, len(headers))
	for i, header := range headers {
		converted[i] = api.HTTPHeader(header)
	}
	return converted
}

func show(c *page.Call, p api.NetworkShowParams) (detail api.RequestDetail, err error) {
	if err := resume(c); err != nil {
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

	detail = api.RequestDetail{RequestSummary: logged.SummaryOf(request), RequestHeaders: apiHeaders(shown.Headers), ResponseHeaders: apiHeaders(shown.ResponseHeaders)}
	detail.URL = shown.URL
	resolver, done := sources.NewResolver(c, sources.Timeout)
	defer done()
	if document, _ := c.Tab.Activity.Document(); request.Seq > document.Seq {
		detail.Initiator = resolver.FirstOwn(request.Initiator)
	} else if len(request.Initiator) > 0 {
		detail.Initiator = new(sources.Generated(request.Initiator[0])) // Its page has been left, and its files may have been edited since.
	}
	if detail.Initiator != nil {
		detail.Initiator.URL = redactor.URL(detail.Initiator.URL)
	}
	if detail.RequestBody, err = deliverBody(c, shown.PostData, shown.Headers.Get("Content-Type"), ""); err != nil {
		return detail, err
	}
	if !whole {
		detail.RequestBody.Missing = "only a part was kept"
	}
	if missing == "" || len(body) > 0 {
		detail.ResponseBody, err = deliverBody(c, logged.ShownBody(redactor, request.MIME, body), request.MIME, p.File)
	}
	detail.ResponseBody.Missing = missing
	return detail, err
}
