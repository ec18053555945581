package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

// URLPatternHelp explains every parameter that picks requests by URL.
const URLPatternHelp = "`match` is a part of the URL; or with `*`, all of it, where a leading `/` stands for any origin and the query may be " +
	"left out; or `regex=` and an RE2 expression."

const networkTimeout = 30 * time.Second

// The readings of a tab's requests.
var (
	Network = declare[NetworkParams, RequestLog](NeedsTab, readOnly, untrusted, Spec{
		Name: "network", Summary: "List the tab's requests.",
		Details: "It covers every frame and worker since the session opened or took the tab, and keeps the newest 1,000. " + URLPatternHelp,
		Example: `{"status": "failed"}`, Args: []string{"match"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true,
	})
	NetworkShow = declare[NetworkShowParams, RequestDetail](NeedsTab, readOnly, untrusted, Spec{
		Name: "network.show", Summary: "One request's headers and bodies.",
		Details: "Cookies, credentials and fields named as secrets are redacted unless `reveal` is set. A long or binary body goes into a file. " +
			"Chrome forgets bodies when the page is left, unless `network capture` is on.",
		Example: `{"id": "r1"}`, Args: []string{"id"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true,
	})
	NetworkWait = declare[NetworkWaitParams, RequestLog](NeedsTab, readOnly, untrusted, Spec{
		Name: "network.wait", Summary: "Wait for a request to end.",
		Details: "It counts requests from the start of the session's last action on the tab, so it can follow the click that causes them. " + URLPatternHelp,
		Example: `{"match": "/", "since": 0}`, Args: []string{"match"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true, Timeout: networkTimeout,
	})
	NetworkMessages = declare[NetworkMessagesParams, MessageLog](NeedsTab, readOnly, untrusted, Spec{
		Name: "network.messages", Summary: "WebSocket frames and server-sent events.", Args: []string{"id"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true,
	})
	NetworkBeacons = declare[NetworkBeaconsParams, BeaconLog](NeedsTab, readOnly, untrusted, Spec{
		Name: "network.beacons", Summary: "Analytics events that the page sent, decoded.",
		Details: "It knows Google Analytics, Google Ads, Meta, TikTok, LinkedIn, Segment, Mixpanel, Amplitude, PostHog, Plausible and Matomo, " +
			"also behind a site's own proxy, and shows any other `sendBeacon`.",
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true,
	})
	NetworkCapture = declare[NetworkCaptureParams, Done](NeedsTab, changes, trusted, Spec{
		Name: "network.capture", Summary: "Keep recording while you are idle, and keep bodies across navigations.",
		Details: "Chrome's debugging bar stays while it is on. It keeps the newest 32 MiB of bodies.",
		Group:   GroupNetwork, Scope: auth.ScopeNetwork, PreparesTab: true,
	})
	NetworkLog = declare[NetworkLogParams, Done](NeedsToken, changes, trusted, Spec{
		Name: "network.log", Summary: "Turn the logging of the session's requests off, or on again.",
		Details: "Logging doubles the load time of a page of many small requests. While it is off, actions neither report nor wait for requests, " +
			"`navigate` gives no HTTP status, and what reads the record is refused.",
		Example: `{"off": true}`, Group: GroupNetwork, Scope: auth.ScopeRead,
	})
	HAR = declare[HARParams, HARResult](NeedsTab, readOnly, trusted, Spec{
		Name: "har", Summary: "Save the tab's requests as HAR 1.2.",
		Details: "Cookies, credentials and secrets in queries and bodies are redacted unless `reveal` is set. " +
			"Give `bodies` for a file that `rules replay` can serve.",
		Example: `{"file": "page.har"}`, Args: []string{"file"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true, Timeout: networkTimeout,
	})
	Fetch = declare[FetchParams, FetchResult](NeedsPage, changes, untrusted, Spec{
		Name: "fetch", Summary: "Make an HTTP request from the page, with its cookies.",
		Details: "The page's origin makes it, so another origin must allow it by CORS. Site policy holds for each redirect. " +
			"A method other than GET, HEAD or OPTIONS also needs the scope `act`.",
		Example: `{"url": "https://example.com/api/me"}`, Args: []string{"url"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, TakesDataURL: true, TakesRelativeURL: true, Timeout: networkTimeout,
	})
)

// RequestFilter picks requests.
type RequestFilter struct {
	Match  string   `json:"match,omitempty" help:"Part of the URL, a * pattern, or regex="`
	Status string   `json:"status,omitempty" help:"Such as 404, 5xx, failed or pending"`
	Method string   `json:"method,omitempty" help:"Such as POST" is:"rare"`
	Type   []string `json:"type,omitempty" help:"Kinds of request; fetch includes xhr" enum:"document,fetch,xhr,script,stylesheet,image,font,media,websocket,eventsource,ping,preflight,manifest,other" is:"rare"`
}

// Revealing is the switch for secrets. Cookies are among them, so it needs their scope.
type Revealing struct {
	Reveal bool `json:"reveal,omitempty" help:"Do not redact secrets" scope:"storage" is:"rare"`
}

// NetworkParams is the parameters of Network.
type NetworkParams struct {
	RequestFilter
	LogWindow
}

// NetworkWaitParams is the parameters of NetworkWait.
type NetworkWaitParams struct {
	RequestFilter
	Count int  `json:"count,omitempty" help:"How many" default:"1" min:"1" max:"100"`
	Since *int `json:"since,omitempty" help:"Count from this cursor instead" min:"0"`
}

// RequestSummary is one line of the list.
type RequestSummary struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Type   string `json:"type"`
	Status int    `json:"status,omitempty"`
	// State is "pending", "open" for a body or socket that goes on, "done", "failed", or "abandoned" if its end was not seen.
	State   string `json:"state"`
	Problem string `json:"problem,omitempty"`
	Bytes   int64  `json:"bytes"`
	MS      int64  `json:"ms"`
	// From is "cache" or "service worker", where the network did not bring it.
	From string `json:"from,omitempty"`
}

func (r RequestSummary) String() string {
	outcome := r.State
	if r.Status != 0 {
		outcome = fmt.Sprint(r.Status)
	}
	line := fmt.Sprintf("%s %s %s %s %s", r.ID, outcome, OneLine(r.Method), ShortURL(r.URL), r.Type)
	switch {
	case r.Problem != "":
		return line + " " + OneLine(r.Problem)
	case r.State == "done":
		return fmt.Sprintf("%s %s %dms", line, cmp.Or(r.From, ByteSize(r.Bytes)), r.MS)
	case r.Status != 0:
		return line + " " + r.State
	default:
		return line
	}
}

// ByteSize writes a size in few characters.
func ByteSize(bytes int64) string {
	switch {
	case bytes < 1e3:
		return fmt.Sprint(bytes, "B")
	case bytes < 1e6:
		return fmt.Sprintf("%.0fkB", float64(bytes)/1e3)
	default:
		return fmt.Sprintf("%.1fMB", float64(bytes)/1e6)
	}
}

// RequestLog is a list of requests, oldest first.
type RequestLog struct {
	Requests []RequestSummary `json:"requests"`
	LogPosition
	// Gaps counts the times that the debugger let go of the tab, and so saw no requests.
	Gaps int `json:"gaps,omitempty"`
}

// Text implements Result.
func (l RequestLog) Text() string {
	return Lines(l.text(stringsOf(l.Requests), "no requests"), gapNote(l.Gaps))
}

func gapNote(gaps int) string {
	if gaps == 0 {
		return ""
	}
	return "requests made while the tab was left idle, or the log was off, are missing; `network capture` keeps recording"
}

func stringsOf[T fmt.Stringer](items []T) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = item.String()
	}
	return lines
}

// NetworkLogParams is the parameters of NetworkLog.
type NetworkLogParams struct {
	Off bool `json:"off,omitempty" help:"Stop logging"`
}

// NetworkShowParams is the parameters of NetworkShow.
type NetworkShowParams struct {
	ID   string `json:"id" help:"From network, such as r7" kind:"handle" is:"required"`
	File string `json:"file,omitempty" help:"Write the response's body here" kind:"outfile"`
	Revealing
}

// HTTPHeader is one header. A name may repeat.
type HTTPHeader struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (h HTTPHeader) String() string {
	return " " + OneLine(h.Name) + ": " + Clip(OneLine(h.Value), maxEntryRunes)
}

// HTTPBody is the content of a request or a response.
type HTTPBody struct {
	// Text is all of it, or its start if there is a File.
	Text  string `json:"text,omitempty"`
	Bytes int    `json:"bytes"`
	File  string `json:"file,omitempty"`
	// Missing says why there is none to show, or only a part.
	Missing string `json:"missing,omitempty"`
}

func (b HTTPBody) text(title string) string {
	switch {
	case b.File != "":
		title += fmt.Sprintf(" (%s%s) is in %s", ByteSize(int64(b.Bytes)), when(b.Missing != "", "; %s", b.Missing), b.File)
	case b.Missing != "":
		title += " (" + b.Missing + ")"
	case b.Text == "":
		return ""
	}
	if b.Text == "" {
		return title
	}
	return title + ":\n" + b.Text
}

// RequestDetail is one request in full.
type RequestDetail struct {
	RequestSummary
	Initiator       *SourceLine  `json:"initiator,omitempty"`
	RequestHeaders  []HTTPHeader `json:"request_headers"`
	RequestBody     HTTPBody     `json:"request_body,omitzero"`
	ResponseHeaders []HTTPHeader `json:"response_headers"`
	ResponseBody    HTTPBody     `json:"response_body"`
}

// Text implements Result. It leaves out the headers that Chrome adds to every request.
func (d RequestDetail) Text() string {
	lines := []string{d.RequestSummary.String()}
	if d.Initiator != nil {
		lines = append(lines, "from "+d.Initiator.String())
	}
	lines = append(lines, "request headers:")
	for _, header := range d.RequestHeaders {
		name := strings.ToLower(header.Name)
		if !strings.HasPrefix(name, "sec-ch-") && !strings.HasPrefix(name, "sec-fetch-") && name != "accept-encoding" && name != "connection" && name != "host" {
			lines = append(lines, header.String())
		}
	}
	lines = append(lines, d.RequestBody.text("request body"))
	if len(d.ResponseHeaders) > 0 {
		lines = append(lines, "response headers:", Lines(stringsOf(d.ResponseHeaders)...))
	}
	return Lines(append(lines, d.ResponseBody.text("body"))...)
}

// NetworkMessagesParams is the parameters of NetworkMessages.
type NetworkMessagesParams struct {
	ID    string `json:"id,omitempty" help:"Only this socket or stream, from network" kind:"handle"`
	Match string `json:"match,omitempty" help:"Only messages with this text"`
	LogWindow
	Revealing
}

// SocketMessage is a WebSocket frame or a server-sent event.
type SocketMessage struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Sent  bool      `json:"sent"`
	Event string    `json:"event,omitempty"`
	// Data is the first 4,000 characters, in base64 if it is Binary.
	Data   string `json:"data"`
	Binary bool   `json:"binary,omitempty"`
	Bytes  int    `json:"bytes"`
}

func (m SocketMessage) String() string {
	head := m.ID + " received"
	if m.Sent {
		head = m.ID + " sent"
	}
	if m.Binary {
		head += " " + ByteSize(int64(m.Bytes)) + " base64"
	}
	return OneLine(head+" "+m.Event) + ": " + Clip(OneLine(m.Data), maxEntryRunes)
}

// MessageLog is a list of messages, oldest first.
type MessageLog struct {
	Messages []SocketMessage `json:"messages"`
	LogPosition
}

// Text implements Result.
func (l MessageLog) Text() string { return l.text(stringsOf(l.Messages), "no messages") }

// NetworkBeaconsParams is the parameters of NetworkBeacons.
type NetworkBeaconsParams struct {
	Match string `json:"match,omitempty" help:"Only vendors or events with this text"`
	LogWindow
}

// Beacon is one analytics event.
type Beacon struct {
	ID      string `json:"id"`
	Vendor  string `json:"vendor"`
	Event   string `json:"event"`
	Account string `json:"account,omitempty"`
	Fields  Pairs  `json:"fields"`
}

func (b Beacon) String() string {
	line := fmt.Sprintf("%s %s %s %q", b.ID, b.Vendor, b.Account, b.Event)
	for _, field := range b.Fields {
		line += fmt.Sprintf(" %s=%q", field.Key, field.Value)
	}
	return Clip(OneLine(line), maxEntryRunes)
}

// BeaconLog is a list of analytics events, oldest first.
type BeaconLog struct {
	Beacons []Beacon `json:"beacons"`
	LogPosition
}

// Text implements Result.
func (l BeaconLog) Text() string { return l.text(stringsOf(l.Beacons), "no beacons") }

// NetworkCaptureParams is the parameters of NetworkCapture.
type NetworkCaptureParams struct {
	Off bool `json:"off,omitempty" help:"Turn it off; the bodies stay"`
}

// HARParams is the parameters of HAR.
type HARParams struct {
	File   string `json:"file,omitempty" help:"Save here" kind:"outfile"`
	Bodies bool   `json:"bodies,omitempty" help:"Include response bodies"`
	RequestFilter
	Revealing
}

// HARResult describes a saved HAR.
type HARResult struct {
	File    string `json:"file"`
	Entries int    `json:"entries"`
	// WithoutBody counts the responses whose body was asked for and could not be had.
	WithoutBody int `json:"without_body,omitempty"`
	Dropped     int `json:"dropped,omitempty"`
	Gaps        int `json:"gaps,omitempty"`
}

// Text implements Result.
func (r HARResult) Text() string {
	text := r.File + " holds " + Count(r.Entries, "request")
	if r.WithoutBody > 0 {
		text += fmt.Sprintf(", %d without a body (`network capture` keeps them)", r.WithoutBody)
	}
	if r.Dropped > 0 {
		text += fmt.Sprintf("; %d older were dropped", r.Dropped)
	}
	return Lines(text, gapNote(r.Gaps))
}

// FetchParams is the parameters of Fetch.
type FetchParams struct {
	URL      string `json:"url" help:"Whole, or relative to the page" kind:"url" is:"required"`
	Method   string `json:"method,omitempty" help:"Default: GET, or POST with a body"`
	Headers  Pairs  `json:"headers,omitempty" help:"Request headers"`
	Body     string `json:"body,omitempty" help:"Request body"`
	BodyFile string `json:"body_file,omitempty" help:"Send this file as the body" kind:"infile" scope:"files"`
	File     string `json:"file,omitempty" help:"Write the response's body here" kind:"outfile"`
}

// FetchResult is a response. An error status is a result, and not a failure.
type FetchResult struct {
	Status  int          `json:"status"`
	URL     string       `json:"url"`
	Headers []HTTPHeader `json:"headers"`
	Body    HTTPBody     `json:"body"`
}

// Text implements Result.
func (r FetchResult) Text() string {
	return Lines(fmt.Sprintf("%d %s", r.Status, ShortURL(r.URL)), r.Body.text("body"))
}
