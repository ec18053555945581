package har

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// NewEntry describes a request whose secrets are already dealt with. body is nil to leave it out.
func NewEntry(request page.LoggedRequest, body []byte) Entry {
	message := func(headers page.Headers, bodySize int) Message {
		return Message{
			HTTPVersion: versionOf(request.Protocol), Cookies: []struct{}{}, Headers: append(page.Headers{}, headers...),
			HeadersSize: -1, BodySize: float64(bodySize),
		}
	}
	entry := Entry{
		Started: request.Started.UTC().Format("2006-01-02T15:04:05.000Z"), Type: request.Type, Timings: timingsOf(request),
		Request: Request{
			Method: request.Method, URL: strictURL(request.URL), Message: message(request.Headers, len(request.PostData)), QueryString: queryOf(request.URL),
		},
		Response: Response{
			Status: request.Status, StatusText: request.StatusText, Message: message(request.ResponseHeaders, -1),
			Content:     Content{Size: float64(request.BodySize), MIME: cmp.Or(request.MIME, "x-unknown")},
			RedirectURL: request.ResponseHeaders.Get("Location"), Error: request.Failure,
		},
	}
	for _, step := range []float64{entry.Timings.Blocked, entry.Timings.DNS, entry.Timings.Connect, entry.Timings.Send, entry.Timings.Wait, entry.Timings.Receive} {
		entry.Time = rounded(entry.Time + max(step, 0))
	}
	if len(request.PostData) > 0 && utf8.Valid(request.PostData) {
		entry.Request.PostData = &PostData{MIME: request.Headers.Get("Content-Type"), Text: string(request.PostData)}
	}
	if content := &entry.Response.Content; body != nil {
		content.Size, content.Text = float64(len(body)), new(string(body))
		if !utf8.Valid(body) {
			content.Text, content.Encoding = new(base64.StdEncoding.EncodeToString(body)), "base64"
		}
	}
	return entry
}

func versionOf(protocol string) string {
	return cmp.Or(map[string]string{"h2": "HTTP/2", "h3": "HTTP/3"}[protocol], strings.ToUpper(protocol), "HTTP/1.1")
}

// strictURL escapes what browsers leave in a URL and RFC 3986 does not allow.
func strictURL(address string) string {
	afterHost := 0
	if _, rest, found := strings.Cut(address, "://"); found {
		afterHost = len(address) - len(rest) + max(strings.IndexByte(rest, '/'), 0)
	}
	var strict strings.Builder
	for i := range len(address) {
		character := address[i]
		strayPercent := false
		if character == '%' {
			_, err := url.PathUnescape(address[i:min(i+3, len(address))])
			strayPercent = err != nil
		}
		if i >= afterHost && (strayPercent || character <= ' ' || character > '~' || strings.IndexByte("\"<>[\\]^`{|}", character) >= 0) {
			fmt.Fprintf(&strict, "%%%02X", character)
		} else {
			strict.WriteByte(character)
		}
	}
	return strict.String()
}

func queryOf(address string) page.Headers {
	entries := page.Headers{}
	address, _, _ = strings.Cut(address, "#")
	_, query, _ := strings.Cut(address, "?")
	for entry := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(entry, "="); entry != "" {
			entries = append(entries, page.Header{Name: api.QueryUnescape(name), Value: api.QueryUnescape(value)})
		}
	}
	return entries
}

func timingsOf(request page.LoggedRequest) Timings {
	total := float64(request.Duration) / float64(time.Millisecond)
	t := request.Timing
	if t == nil {
		return Timings{Blocked: -1, DNS: -1, Connect: -1, SSL: -1, Wait: rounded(total)}
	}
	span := func(start, end float64) float64 {
		if start < 0 {
			return -1
		}
		return rounded(max(end-start, 0))
	}
	timings := Timings{
		DNS: span(t.DNSStart, t.DNSEnd), Connect: span(t.ConnectStart, t.ConnectEnd), SSL: span(t.SSLStart, t.SSLEnd),
		Send: max(span(t.SendStart, t.SendEnd), 0), Wait: span(max(t.SendEnd, 0), t.ReceiveHeadersEnd), Receive: span(max(t.ReceiveHeadersEnd, 0), total),
	}
	timings.Blocked = span(max(timings.DNS, 0)+max(timings.Connect, 0), t.SendStart)
	return timings
}

func rounded(millis float64) float64 { return math.Round(millis*1000) / 1000 }
