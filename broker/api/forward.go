package api

import (
	"encoding/json"
	"fmt"
	"net"
	"reflect"
	"strconv"
	"strings"
	"time"

	"tabwire/auth"
)

// ForwardParams is the parameters of Forward.
type ForwardParams struct {
	Port int    `json:"port" help:"Port on the agent's machine, or HOST:PORT" is:"required" min:"1" max:"65535"`
	As   int    `json:"as,omitempty" help:"Port on the browser's machine; default: the same, or a near one if that is held" min:"1" max:"65535"`
	Host string `json:"host,omitempty" help:"A host that the agent's machine reaches, such as a Compose service; default: localhost"`
}

func (*ForwardParams) respell(values map[string]json.RawMessage) { splitHostPort(values) }

// splitHostPort lets `port` be written as HOST:PORT, and leaves out a host that only says localhost.
func splitHostPort(values map[string]json.RawMessage) {
	var given, host string
	_, _ = json.Unmarshal(values["port"], &given), json.Unmarshal(values["host"], &host) // What is no string stays as it is.
	if named, port, err := net.SplitHostPort(given); err == nil && host == "" {
		host, values["port"] = named, quote(port)
	}
	if host = strings.ToLower(strings.Trim(host, "[]")); host == "localhost" || host == "127.0.0.1" || host == "::1" {
		delete(values, "host")
	} else if host != "" {
		values["host"] = quote(host)
	}
}

// ForwardInfo describes a forward.
type ForwardInfo struct {
	// Port is on the agent's machine, or on Host, and BrowserPort on the browser's.
	Port        int    `json:"port"`
	Host        string `json:"host,omitempty"`
	BrowserPort int    `json:"browser_port"`
	// URL is where the browser finds the server.
	URL string `json:"url"`
	// Relayed says that another program carries the port there, such as Docker or VS Code.
	Relayed bool `json:"relayed,omitempty"`
	// Until is when a login's callback stops being forwarded.
	Until time.Time `json:"until,omitzero"`
}

// Text implements Result.
func (f ForwardInfo) Text() string {
	text := fmt.Sprintf("%s in the browser is your port %d", f.URL, f.Port)
	switch {
	case f.Host != "":
		return fmt.Sprintf("%s in the browser is %s", f.URL, net.JoinHostPort(f.Host, strconv.Itoa(f.Port)))
	case f.Relayed:
		return text + ", through the program that holds it there"
	case !f.Until.IsZero():
		return text + ", for a login's callback"
	}
	return text
}

// Forward shows a port of the agent's machine to the browser.
var Forward = declare[ForwardParams, ForwardInfo](NeedsGrant, changes, trusted, Spec{
	Name: "forward", Summary: "Show a port of this machine, or of a host that it reaches, to the browser, and get its URL there.",
	Details: "A localhost port that listens here is forwarded by itself when you navigate to it, or a page of your dev server calls it. " +
		"Use forward for another host, as in `forward api:8080`, or to choose the port in the browser. " +
		"If a program that leads to this machine holds that port, as VS Code does, `as` with the same number asks the person to say so.",
	Example: `{"port": 3000}`, Group: GroupFiles, Args: []string{"port"},
	Scope: auth.ScopeForward, Solo: true,
})

// ForwardListResult is the result of ForwardList.
type ForwardListResult struct {
	Forwards []ForwardInfo `json:"forwards"`
}

// Text implements Result.
func (r ForwardListResult) Text() string {
	if len(r.Forwards) == 0 {
		return "no forwards"
	}
	lines := make([]string, len(r.Forwards))
	for i, forward := range r.Forwards {
		lines[i] = forward.Text()
	}
	return strings.Join(lines, "\n")
}

// ForwardList lists the owner's forwards.
var ForwardList = declare[None, ForwardListResult](NeedsToken, readOnly, trusted, Spec{
	Name: "forward.list", Summary: "List the forwarded ports.", Group: GroupFiles, Scope: auth.ScopeForward,
})

// ForwardStopParams is the parameters of ForwardStop.
type ForwardStopParams struct {
	Port int    `json:"port" help:"Port on the agent's machine, or HOST:PORT" is:"required" min:"1" max:"65535"`
	Host string `json:"host,omitempty" help:"The host that was forwarded; default: localhost"`
}

func (*ForwardStopParams) respell(values map[string]json.RawMessage) { splitHostPort(values) }

// ForwardStop ends a forward.
var ForwardStop = declare[ForwardStopParams, Done](NeedsToken, changes, trusted, Spec{
	Name: "forward.stop", Summary: "End a forward, and remove the service workers and caches of its origin.",
	Example: `{"port": 3000}`, Group: GroupFiles, Args: []string{"port"}, Scope: auth.ScopeForward, Solo: true,
})

// RewriteURLs replaces each of the call's own destinations with what rewrite makes of it.
func (d *Decoded) RewriteURLs(rewrite func(string) string) {
	set := func(value reflect.Value) {
		if value.Kind() == reflect.String && value.String() != "" {
			value.SetString(rewrite(value.String()))
		}
	}
	for _, param := range d.given {
		if param.Kind != KindURL {
			continue
		}
		field := d.field(param)
		set(field)
		for i := 0; param.IsList() && i < field.Len(); i++ {
			set(field.Index(i))
		}
	}
}
