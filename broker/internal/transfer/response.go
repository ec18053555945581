package transfer

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// wouldBeSaved errs toward no: what Chrome then saves after all is caught as it begins.
func wouldBeSaved(response *bridge.PausedRequest) bool {
	if response.ResponseStatusCode != http.StatusOK && response.ResponseStatusCode != http.StatusCreated {
		return false
	}
	if disposition := response.ResponseHeaders.Get("Content-Disposition"); strings.HasPrefix(strings.ToLower(strings.TrimSpace(disposition)), "attachment") {
		return true
	}
	kind, _, _ := mime.ParseMediaType(response.ResponseHeaders.Get("Content-Type"))
	if strings.HasSuffix(kind, "+xml") || strings.HasSuffix(kind, "+json") {
		return false
	}
	return strings.HasPrefix(kind, "application/vnd.") ||
		slices.Contains([]string{"application/octet-stream", "application/zip", "application/gzip", "application/x-tar", "application/msword", "text/csv"}, kind)
}

// isFile reports whether a response is no web page, though Chrome may show it, as it does a PDF or a picture.
func isFile(response *bridge.PausedRequest) bool {
	kind, _, _ := mime.ParseMediaType(response.ResponseHeaders.Get("Content-Type"))
	return response.ResponseStatusCode == http.StatusOK && kind != "" && !strings.Contains(kind, "html")
}

func nameOf(response *bridge.PausedRequest) string {
	disposition := response.ResponseHeaders.Get("Content-Disposition")
	_, parameters, err := mime.ParseMediaType(disposition)
	name := parameters["filename"]
	if err != nil {
		// Servers often leave out the quotes around a name with spaces or slashes.
		_, rest, _ := strings.Cut(disposition, "filename=")
		name, _, _ = strings.Cut(rest, ";")
	}
	return cmp.Or(strings.Trim(name, `" `), lastSegment(response.Request.URL))
}

func lastSegment(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.Trim(path.Base(parsed.Path), "/.")
}

func readBody(ctx context.Context, response *bridge.PausedRequest, d *download) error {
	target := bridge.EventOf(response).Target
	var taken struct{ Stream string }
	if err := target.Send(ctx, "Fetch.takeResponseBodyAsStream", bridge.Params{"requestId": response.RequestID}, &taken); err != nil {
		return err
	}
	defer target.Post("IO.close", bridge.Params{"handle": taken.Stream})
	if err := target.CopyStream(ctx, d.content, taken.Stream); err != nil {
		return err
	}
	return checkWhole(response, d.content.Info().Size)
}

// checkWhole is needed because the stream of a connection that was cut ends like any other.
func checkWhole(response *bridge.PausedRequest, size int64) error {
	promised, err := strconv.ParseInt(response.ResponseHeaders.Get("Content-Length"), 10, 64)
	if err == nil && response.ResponseHeaders.Get("Content-Encoding") == "" && promised != size {
		return fault.New(fault.NavigationFailed, "the server sent %d of %d bytes", size, promised).WithHint("Download it again.")
	}
	return nil
}

// fetch loads a URL in a tab of its own, where it gets the cookies that a visit would, and takes the response.
func fetch(c *session.Call, d *download, address string) error {
	tab, err := c.Session.OpenScratch(c, c.Browser)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c), api.DefaultTimeout)
		defer cancel()
		_ = tab.Close(ctx) // Otherwise it closes with the session.
	}()
	outcome := make(chan error, 1)
	_, err = tab.Intercept(c, bridge.Interceptor{
		Rank: bridge.RankCapture, Patterns: documentResponses,
		Paused: func(ctx context.Context, response *bridge.PausedRequest) bool {
			if response.ResponseErrorReason != "" || response.ResponseHeaders.Get("Location") != "" && response.ResponseStatusCode/100 == 3 {
				return false
			}
			defer response.Fail("Aborted")
			err := c.Permit(response.Request.URL)
			if err == nil && response.ResponseStatusCode >= http.StatusBadRequest {
				err = fault.New(fault.NavigationFailed, "the server answered HTTP %d", response.ResponseStatusCode)
			}
			if err == nil {
				if d.describe().Name == "download" {
					d.rename(nameOf(response))
				}
				err = readBody(ctx, response, d)
			}
			outcome <- err
			return true
		},
	})
	if err == nil {
		err = tab.Attach(c)
	}
	var ended struct{ ErrorText string }
	if err == nil {
		err = tab.Send(c, "Page.navigate", bridge.Params{"url": address}, &ended)
	}
	select {
	case read := <-outcome:
		return read
	default:
		return cmp.Or[error](err, fault.New(fault.NavigationFailed, "cannot fetch %s: %s", api.ShortURL(address), cmp.Or(ended.ErrorText, "no response")))
	}
}
