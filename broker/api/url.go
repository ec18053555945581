package api

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"tabwire/auth/fault"
)

// CompleteURL reads a URL as an address bar does: "localhost:3000" gets http://, and "example.com" https://.
func CompleteURL(given string) (string, error) {
	url := strings.TrimSpace(given)
	// Chrome drops tabs and newlines from a URL, so with them it would not load the one that was checked.
	if url == "" || strings.ContainsFunc(url, unicode.IsControl) {
		return "", notURL(given)
	}
	if scheme, rest, found := strings.Cut(url, ":"); found && isScheme(scheme) && !startsWithPort(rest) {
		return strings.ToLower(scheme) + ":" + rest, nil
	}
	hostPort := url
	if end := strings.IndexAny(url, "/?#"); end >= 0 {
		hostPort = url[:end]
	}
	if hostPort == "" || hostPort[0] == '.' || hostPort[0] == ':' || strings.Contains(hostPort, " ") {
		return "", notURL(given)
	}
	if host := hostPort[strings.LastIndex(hostPort, "@")+1:]; strings.ContainsAny(host, "=>\"'") || strings.LastIndex(host, "[") > 0 || isRef(url) {
		return "", fault.New(fault.InvalidParams, "%q names an element, and is no URL", Clip(given, maxEchoedRunes)).WithHint("Give it as `target`.")
	}
	_, err := netip.ParseAddr(strings.Trim(hostPort, "[]"))
	isLocal := err == nil || !strings.Contains(hostPort, ".") || strings.HasSuffix(hostPort, ".localhost")
	if isLocal || (strings.Contains(hostPort, ":") && !strings.HasSuffix(hostPort, ":443")) {
		return "http://" + url, nil
	}
	return "https://" + url, nil
}

// ReadsAsRelative reports whether the operation takes a URL as relative to its page: "/api/me", "../me", "?page=2" or "api/me".
func (o *Operation) ReadsAsRelative(given string) bool {
	given = strings.TrimSpace(given)
	first := given[:strings.IndexAny(given+"/", "/?#")]
	return o.TakesRelativeURL && given != "" && !strings.ContainsFunc(given, unicode.IsControl) &&
		(first == "." || first == ".." || (!strings.ContainsAny(first, `.:@\`) && !strings.EqualFold(first, "localhost")))
}

func isRef(word string) bool {
	return len(word) > 1 && strings.TrimRight(word, "0123456789") == "e"
}

func isScheme(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII || (!unicode.IsLetter(r) && r != '-' && r != '+') })
}

func startsWithPort(rest string) bool {
	after := strings.TrimLeft(rest, "0123456789")
	return after != rest && (after == "" || strings.ContainsAny(after[:1], "/?#"))
}

func notURL(given string) error {
	return fault.New(fault.InvalidParams, "%q is not a URL", Clip(given, maxEchoedRunes)).
		WithHint("Give a whole address, such as https://example.com or localhost:3000.")
}

// QueryUnescape decodes a name or value of a query. One that is malformed stays as it is.
func QueryUnescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// LoopbackPort returns the port of a URL that names the browser's own machine.
func LoopbackPort(page *url.URL) (port int, ok bool) {
	host := strings.TrimSuffix(strings.ToLower(page.Hostname()), ".")
	address, err := netip.ParseAddr(host)
	isAddress := err == nil && (address.Unmap().IsLoopback() || address.IsUnspecified())
	if !isAddress && host != "localhost" && !strings.HasSuffix(host, ".localhost") {
		return 0, false
	}
	return portOf(page), true
}

func portOf(page *url.URL) int {
	if port, err := strconv.Atoi(page.Port()); err == nil {
		return port
	}
	if page.Scheme == "https" || page.Scheme == "wss" {
		return 443
	}
	return 80
}

// SplitDestination reads a web URL as a caller gave it. The result's Opaque holds all that follows
// the host, unparsed, since Chrome accepts paths that Go does not.
func SplitDestination(given string) (origin *url.URL, port int, ok bool) {
	complete, err := CompleteURL(given)
	scheme, rest, _ := strings.Cut(complete, "://")
	if err != nil || (scheme != "http" && scheme != "https" && scheme != "ws" && scheme != "wss") {
		return nil, 0, false
	}
	end := strings.IndexAny(rest+"/", `/\?#`)
	if origin, err = url.Parse(scheme + "://" + rest[:end]); err != nil {
		return nil, 0, false
	}
	origin.Opaque = rest[end:]
	return origin, portOf(origin), true
}

// LoopbackDestination is SplitDestination for a URL that names the browser's own machine.
func LoopbackDestination(given string) (origin *url.URL, port int, ok bool) {
	if origin, _, ok = SplitDestination(given); ok {
		port, ok = LoopbackPort(origin)
	}
	return origin, port, ok
}
