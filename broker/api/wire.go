package api

import (
	"encoding/json"

	"tabwire/auth/fault"
)

// DefaultSession is the session of a caller that names none.
const DefaultSession = "default"

// Format is the form in which a caller wants a result.
type Format string

// The formats. Only the one asked for crosses the tunnel.
const (
	FormatJSON Format = "json"
	FormatText Format = "text"
)

// Call is what a caller asks the broker to do.
type Call struct {
	Session string `json:"session,omitempty"`
	// Browser picks one of several connected browsers for the session, by name.
	Browser string          `json:"browser,omitempty"`
	Op      string          `json:"op"`
	Params  json.RawMessage `json:"params,omitempty"`
	Format  Format          `json:"format,omitempty"`
}

// Outcome is how a call ended. With FormatJSON it is also what `--json` prints.
type Outcome struct {
	OK     bool            `json:"ok"`
	Result json.RawMessage `json:"result,omitempty"`
	Text   string          `json:"text,omitempty"`
	// Error may come with a Result or Text that says how far the call got.
	Error *fault.Error `json:"error,omitempty"`
	// Notes tell of things that happened in the session since its last result.
	Notes []string `json:"notes,omitempty"`
}

// Failed is the outcome of a call that ended in err.
func Failed(err error) Outcome { return Outcome{Error: fault.From(err)} }

const (
	// MaxFileSize bounds one file in either direction.
	MaxFileSize = 2 << 30
	// MaxFiles bounds the files that one call sends.
	MaxFiles = 100
)

// FileInfo describes a file that crosses with a call or its outcome.
type FileInfo struct {
	// ID stands in a result wherever the file's path belongs. The client replaces it with the real path.
	ID string `json:"id,omitempty"`
	// Path is the parameter value, exactly as the caller gave it, that this file answers to.
	// An outgoing file with none goes into the client's output folder.
	Path string `json:"path,omitempty"`
	// Name is a file name with no folder. From a browser it is untrusted.
	Name   string `json:"name"`
	MIME   string `json:"mime,omitempty"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// Show marks a picture that an MCP client should also get inline.
	Show bool `json:"show,omitempty"`
	// Private marks a file that holds secrets, such as cookies. Only its user may read it.
	Private bool `json:"private,omitempty"`
}

// StreamKind says what a stream is for.
type StreamKind string

// The kinds of stream.
const (
	// StreamCall carries one Request and its Response.
	StreamCall StreamKind = "call"
	// StreamPing gets one message back, which shows that the broker takes the token.
	StreamPing StreamKind = "ping"
	// StreamHold keeps a session alive for as long as it is open.
	StreamHold StreamKind = "hold"
	// StreamDial, which the broker opens, reaches a forwarded port on the agent's machine.
	StreamDial StreamKind = "dial"
	// StreamOffer, which the broker opens, asks the link to offer a port that a page calls. It gets a PortOffer back.
	StreamOffer StreamKind = "offer"
	// StreamWatch, which the broker opens, gets a message once a new connection has come to an offered port.
	StreamWatch StreamKind = "watch"
	// StreamProxy, which the broker opens, lasts as long as an isolated browser. Meanwhile the link dials for it.
	StreamProxy StreamKind = "proxy"
	// StreamAttach carries an AttachRequest and its events.
	StreamAttach StreamKind = "attach"
	// StreamDevcontainers carries a DevcontainersRequest and its answer.
	StreamDevcontainers StreamKind = "devcontainers"
	// StreamCarrier hands a daemon a carrier that another process of its machine started.
	StreamCarrier StreamKind = "carrier"
	// StreamReload tells the link that the joined brokers changed.
	StreamReload StreamKind = "reload"
	// StreamStop ends the daemon that takes it. It works across protocol versions.
	StreamStop StreamKind = "stop"
)

// Open is the first frame of every stream.
type Open struct {
	Version int        `json:"version"`
	Kind    StreamKind `json:"kind"`
	Token   string     `json:"token,omitempty"`
	// Broker names the joined broker that the link is to use.
	Broker string `json:"broker,omitempty"`
	// Session is the one to hold, or a CDP client's.
	Session string `json:"session,omitempty"`
	// Browser is a CDP client's, and Target the one page that it connects to, if any.
	Browser string `json:"browser,omitempty"`
	Target  string `json:"target,omitempty"`
	// Offer lists ports of the agent's machine that the link may dial from now on; Withdraw takes them back.
	Offer    []int `json:"offer,omitempty"`
	Withdraw []int `json:"withdraw,omitempty"`
	// OfferHost and WithdrawHost do the same for another host that the agent's machine reaches, as HOST:PORT.
	OfferHost    string `json:"offer_host,omitempty"`
	WithdrawHost string `json:"withdraw_host,omitempty"`
	// Callback is a port that the link may dial only for as long as a login takes.
	Callback int `json:"callback,omitempty"`
	// Isolated, from a client, lets the broker open one StreamProxy, and on a StreamCDP says which browser it is for.
	// On a StreamDial it marks one for such a browser.
	Isolated *Isolated `json:"isolated,omitempty"`
	// Port is the one to dial, offer or watch. Host is empty for the agent's machine itself.
	Port int    `json:"port,omitempty"`
	Host string `json:"host,omitempty"`
	// Page is the server, as HOST:PORT, whose page calls the port to offer. Its host is empty too for that machine itself.
	Page string `json:"page,omitempty"`
	// Carrier names the carrier that is handed over: to a link its target, to a broker its ticket.
	Carrier string `json:"carrier,omitempty"`
	// Successor is the release that the client would start. An older daemon that was itself started on demand makes way for it.
	Successor Release `json:"successor,omitzero"`
}

// Ready is the answer of the daemon that took a local connection. The call cannot run before it is sent.
type Ready struct {
	// Epoch changes each time the broker starts.
	Epoch string `json:"epoch,omitempty"`
	Route Route  `json:"route,omitzero"`
	// Release is the broker's.
	Release Release `json:"release,omitzero"`
	// Retiring says that the daemon took nothing and is ending, so that the client can start its successor.
	// Like StreamStop, it works across protocol versions.
	Retiring bool `json:"retiring,omitempty"`
}

// NearPorts is how far a held port's forward may move before any free port will do.
const NearPorts = 10

// PortOffer is the link's answer on a StreamOffer.
type PortOffer struct {
	Listening bool `json:"listening"`
	// Near lists those of the next NearPorts ports that listen too. A forward that must move keeps off them.
	Near []int `json:"near,omitempty"`
}

// Route is the way from a client to its broker.
type Route struct {
	// Link is false on the broker's own socket.
	Link bool `json:"link"`
	// Broker is the name that the broker has on this machine.
	Broker string `json:"broker,omitempty"`
	// Carrier is "tcp HOST:PORT", or the target of an attachment.
	Carrier string `json:"carrier,omitempty"`
	Owner   string `json:"owner,omitempty"`
}

// Welcome is the broker's answer to a tunnel's handshake.
type Welcome struct {
	Epoch string `json:"epoch"`
	// Name is what the broker calls itself: its machine's name.
	Name  string `json:"name"`
	Owner string `json:"owner"`
	// Release is the broker's.
	Release Release `json:"release,omitzero"`
	// Token answers an invite.
	Token string `json:"token,omitempty"`
}

// Request is a call on the wire. The bytes of its files follow, in order.
type Request struct {
	// ID is random, and stays the same when the request is sent again.
	ID string `json:"id"`
	// Epoch is set when the request is sent again: that of the broker that may already have it.
	Epoch string `json:"epoch,omitempty"`
	Call
	Files []FileInfo `json:"files,omitempty"`
}

// Response is an outcome on the wire. The bytes of its files follow, in order.
type Response struct {
	Outcome
	Files []FileInfo `json:"files,omitempty"`
}
