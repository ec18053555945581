// Package har writes HTTP Archives, version 1.2, and replays them.
package har

import "tabwire/broker/internal/page"

// Version is the one that is written. Every 1.x can be read.
const Version = "1.2"

// Archive is a HAR file.
type Archive struct {
	Log *Log `json:"log"`
}

// Log is the content of an Archive.
type Log struct {
	Version string  `json:"version"`
	Creator Creator `json:"creator"`
	Entries []Entry `json:"entries"`
}

// Creator is the program that wrote an Archive.
type Creator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Entry is one request with its response.
type Entry struct {
	Started  string   `json:"startedDateTime"`
	Time     float64  `json:"time"`
	Request  Request  `json:"request"`
	Response Response `json:"response"`
	Cache    struct{} `json:"cache"`
	Timings  Timings  `json:"timings"`
	Type     string   `json:"_resourceType,omitempty"`
}

// Message is what a request and a response share.
type Message struct {
	HTTPVersion string `json:"httpVersion"`
	// Cookies stays empty: the headers have them, or hide them.
	Cookies     []struct{}   `json:"cookies"`
	Headers     page.Headers `json:"headers"`
	HeadersSize float64      `json:"headersSize"`
	BodySize    float64      `json:"bodySize"`
}

// Request is an Entry's request.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Message
	QueryString page.Headers `json:"queryString"`
	PostData    *PostData    `json:"postData,omitempty"`
}

// PostData is a request's body.
type PostData struct {
	MIME string `json:"mimeType"`
	Text string `json:"text"`
	File string `json:"_file,omitempty"`
}

// Response is an Entry's response. Its status is 0, or Playwright's -1, if none came.
type Response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	Message
	Content     Content `json:"content"`
	RedirectURL string  `json:"redirectURL"`
	Error       string  `json:"_error,omitempty"`
}

// Content is a response's body.
type Content struct {
	Size     float64 `json:"size"`
	MIME     string  `json:"mimeType"`
	Text     *string `json:"text,omitempty"`
	Encoding string  `json:"encoding,omitempty"`
	// File is where Playwright put the body, beside the archive.
	File string `json:"_file,omitempty"`
}

// Timings is in milliseconds, with -1 for a step that was not needed.
type Timings struct {
	Blocked float64 `json:"blocked"`
	DNS     float64 `json:"dns"`
	Connect float64 `json:"connect"`
	SSL     float64 `json:"ssl"`
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}
