package api

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"tabwire/auth"
)

// CDPSend sends one command of the Chrome DevTools Protocol.
var CDPSend = declare[CDPSendParams, EvalResult](NeedsPage, changes, untrusted, Spec{
	Name: "cdp.send", Summary: "Send one Chrome DevTools Protocol command to the tab; returns its result as JSON.",
	Details: "It passes the same filter as the clients of `tabwire cdp`. An override lasts until the session ends. " +
		"Events need a client. A long result goes into a file.",
	Example: `{"method": "Page.getLayoutMetrics"}`, Args: []string{"method", "params"},
	Group: GroupScript, Scope: auth.ScopeCDP,
})

// CDPSendParams is the parameters of CDPSend.
type CDPSendParams struct {
	Method   string          `json:"method" help:"Such as Page.getLayoutMetrics" is:"required"`
	Params   json.RawMessage `json:"params,omitempty" help:"The command's parameters"`
	TargetID string          `json:"target_id,omitempty" help:"A cross-site frame's or a worker's target; default: the page" is:"rare"`
	Upload   []string        `json:"upload,omitempty" help:"Paths on this machine, for DOM.setFileInputFiles" kind:"infile" scope:"files" is:"rare"`
	File     string          `json:"file,omitempty" help:"Write the result to this file" kind:"outfile" is:"rare"`
}

// CDPConnection is what the gate authorizes when a CDP client connects. It is no call, so it is not in the catalogue.
var CDPConnection = &Operation{
	Spec:       Spec{Name: "cdp", Scope: auth.ScopeCDP, Needs: NeedsGrant, Changes: true},
	ParamsType: reflect.TypeFor[None](),
}

// CDPIsolatedConnection is CDPConnection for a client of an isolated browser.
var CDPIsolatedConnection = &Operation{
	Spec:       Spec{Name: "cdp.isolated", Scope: auth.ScopeCDP, Needs: NeedsGrant, Consent: ConsentIsolated, Changes: true},
	ParamsType: reflect.TypeFor[None](),
}

// Isolated names a throwaway browser, which lasts as long as a client with its key is connected.
type Isolated struct {
	// With no Key, the broker only says whether it would start one.
	Key    string `json:"key,omitempty"`
	Headed bool   `json:"headed,omitempty"`
	// Switches are those of Chrome's that the client would start it with. All but a few harmless ones are ignored.
	Switches []string `json:"switches,omitempty"`
}

// The streams of the CDP endpoint.
const (
	// StreamCDP carries one client's CDP messages, after a CDPWelcome.
	StreamCDP StreamKind = "cdp"
	// StreamCDPURL carries a CDPURLRequest to the daemon that takes the connection, and a CDPURL back.
	StreamCDPURL StreamKind = "cdp_url"
)

// CDPURLRequest asks for a URL that CDP clients on this machine can connect to.
type CDPURLRequest struct {
	Session string `json:"session,omitempty"`
	Browser string `json:"browser,omitempty"`
	// Dir is the base of the clients' relative paths.
	Dir string `json:"dir,omitempty"`
	// Trace is the absolute path of a file to record the traffic in.
	Trace string `json:"trace,omitempty"`
	// Isolated leads to throwaway browsers, and Headed shows those in windows.
	Isolated bool `json:"isolated,omitempty"`
	Headed   bool `json:"headed,omitempty"`
	// Hold makes the URL end with the stream.
	Hold bool `json:"hold,omitempty"`
	// Stop ends every URL, and makes none.
	Stop bool `json:"stop,omitempty"`
}

// CDPURL is the answer to a CDPURLRequest.
type CDPURL struct {
	URL string `json:"url,omitempty"`
	// Isolated confirms that the daemon knows of isolated browsers.
	Isolated bool `json:"isolated,omitempty"`
	Stopped  *int `json:"stopped,omitempty"`
}

// Text implements Result.
func (u CDPURL) Text() string {
	if u.Stopped != nil {
		return "ended " + Count(*u.Stopped, "URL")
	}
	return u.URL
}

// CDPWelcome says that the broker has authorized a client.
type CDPWelcome struct {
	// Session is what messages with no session id stand for.
	Session string `json:"session,omitempty"`
	// Isolated confirms that the broker knows of isolated browsers. An older one would serve the person's.
	Isolated bool `json:"isolated,omitempty"`
}

// The messages that pass between the endpoint and the broker, among a client's. Their parameters are a CDPAside.
const (
	// CDPOffer says that the Port of the next destination listens on the agent's machine.
	CDPOffer = "Tabwire.offer"
	// CDPDownloaded says that a download waits under its ID, and CDPSaved answers with its Path, or none if that failed.
	CDPDownloaded = "Tabwire.downloaded"
	CDPSaved      = "Tabwire.saved"
	// CDPFile carries a piece of the file with an ID, to an isolated browser or from one. Its Path is its name, under any folders of its own.
	CDPFile = "Tabwire.file"
)

// CDPAside is the parameters of those.
type CDPAside struct {
	Port int    `json:"port,omitempty"`
	ID   string `json:"id,omitempty"`
	GUID string `json:"guid,omitempty"`
	Path string `json:"path,omitempty"`
	Data []byte `json:"data,omitempty"`
	// Last marks the end of a download, which goes where the client asked for those of its browser Context.
	Last    bool   `json:"last,omitempty"`
	Context string `json:"context,omitempty"`
}

// CDPPieceBytes is how much of a file one CDPFile carries.
const CDPPieceBytes = 256 << 10

// CDPSessionID names a session so that the endpoint can tell its tab and target.
func CDPSessionID(tab, target string, serial int) string {
	return tab + "." + target + "." + strconv.Itoa(serial)
}

// SplitCDPSessionID undoes CDPSessionID.
func SplitCDPSessionID(id string) (tab, target string) {
	tab, rest, _ := strings.Cut(id, ".")
	target, _, _ = strings.Cut(rest, ".")
	return tab, target
}
