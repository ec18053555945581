package auth

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"tabwire/auth/fault"
)

const (
	// Localhost stands for 127.0.0.1, ::1 and the unspecified addresses. As a pattern it covers all of loopback.
	Localhost = "localhost"
	anyHost   = "*"
)

// Site is a host as Chrome resolves it, and a port. As a pattern it covers the host's subdomains too;
// its host may then be "*", and its port 0 for any. extension/worker/sites.js is its twin.
type Site struct {
	Host string
	Port int
}

// SiteOf reads the site of an http, https, ws or wss URL. ok is false where Chrome would find no host,
// or only by dropping white space, and for port 0, which as a pattern would mean every port.
func SiteOf(address string) (site Site, ok bool) {
	scheme, rest, _ := strings.Cut(address, ":")
	switch strings.ToLower(scheme) {
	case "http", "ws":
		site.Port = 80
	case "https", "wss":
		site.Port = 443
	default:
		return site, false
	}
	rest = strings.TrimLeft(rest, `/\`)
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	host, port := splitPort(rest[strings.LastIndex(rest, "@")+1:])
	if port != "" {
		number, err := strconv.ParseUint(port, 10, 16)
		if site.Port = int(number); err != nil || number == 0 {
			return site, false
		}
	}
	site.Host, ok = canonicalHost(host)
	return site, ok
}

// ParsePattern reads a site pattern as people write one: "Example.com", "*.example.com.",
// "https://bücher.example/", "localhost:3000" or "*". The scheme makes no difference.
func ParsePattern(text string) (Site, error) {
	rest := strings.TrimSpace(text)
	if _, after, found := strings.Cut(rest, "://"); found {
		rest = after
	}
	rest, path, _ := strings.Cut(rest, "/")
	if path != "" && path != "*" {
		return Site{}, badPattern(text, "it has a path, and rules apply to whole sites")
	}
	host, port := splitPort(rest)
	var pattern Site
	if port != "" && port != "*" {
		number, err := strconv.ParseUint(port, 10, 16)
		if pattern.Port = int(number); err != nil || number == 0 {
			return Site{}, badPattern(text, "its port is not a number from 1 to 65535")
		}
	}
	if pattern.Host = anyHost; host == anyHost {
		return pattern, nil
	}
	var ok bool
	pattern.Host, ok = canonicalHost(strings.TrimPrefix(strings.TrimPrefix(host, "*."), "."))
	isName := !strings.ContainsFunc(pattern.Host, func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-_.", r) })
	if !ok || (!isName && pattern.Host[0] != '[') || strings.Contains("."+pattern.Host+".", "..") {
		return Site{}, badPattern(text, "it names no host")
	}
	return pattern, nil
}

// CleanPatterns gives each pattern its one spelling, which is what Covered takes.
func CleanPatterns(texts []string) ([]string, error) {
	var patterns []string
	for _, text := range texts {
		pattern, err := ParsePattern(text)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern.String())
	}
	return patterns, nil
}

func badPattern(text, reason string) error {
	return fault.New(fault.InvalidParams, "%.70q is not a site pattern: %s", text, reason).
		WithHint("Write a host, with a port if you like: example.com, localhost:3000, or * for every site.")
}

func (s Site) String() string {
	if s.Port == 0 {
		return s.Host
	}
	return s.Host + ":" + strconv.Itoa(s.Port)
}

// IsLoopback reports whether the site is on the browser's own machine.
func (s Site) IsLoopback() bool {
	return s.IsLocalhost() || (strings.HasPrefix(s.Host, "127.") && strings.Trim(s.Host, "0123456789.") == "")
}

// IsLocalhost is IsLoopback without such addresses as 127.0.0.2, where another program may hold the same port.
func (s Site) IsLocalhost() bool { return within(s.Host, Localhost) }

// Pattern is what a person is asked to allow for this site. On loopback each port is another program.
func (s Site) Pattern() string {
	if s.IsLoopback() || (s.Port != 80 && s.Port != 443) {
		return s.String()
	}
	return s.Host
}

// Covered reports whether one of the clean patterns covers the site.
func (s Site) Covered(patterns ...string) bool {
	for _, pattern := range patterns {
		host, port := splitPort(pattern)
		coversHost := host == anyHost || within(s.Host, host) || (host == Localhost && s.IsLoopback())
		if coversHost && (port == "" || port == strconv.Itoa(s.Port)) {
			return true
		}
	}
	return false
}

// Named is Covered without the patterns for every host.
func (s Site) Named(patterns ...string) bool {
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern, anyHost) && s.Covered(pattern) {
			return true
		}
	}
	return false
}

func within(host, domain string) bool {
	sub, ok := strings.CutSuffix(host, domain)
	return ok && (sub == "" || sub[len(sub)-1] == '.')
}

func splitPort(hostPort string) (host, port string) {
	if colon := strings.LastIndex(hostPort, ":"); colon > strings.LastIndex(hostPort, "]") {
		return hostPort[:colon], hostPort[colon+1:]
	}
	return hostPort, ""
}

// hostMapping is the URL standard's "domain to ASCII".
var hostMapping = sync.OnceValue(func() *idna.Profile {
	return idna.New(idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false), idna.StrictDomainName(false), idna.CheckHyphens(false))
})

// canonicalHost follows the URL standard's host parser, and then drops trailing dots.
func canonicalHost(host string) (string, bool) {
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		inner, closed := strings.CutSuffix(inner, "]")
		address, err := netip.ParseAddr(inner)
		return addressHost(address), closed && err == nil && address.Is6() && address.Zone() == ""
	}
	host, err := url.PathUnescape(host)
	if err != nil || !utf8.ValidString(host) {
		return "", false
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if host, err = hostMapping().ToASCII(host); err != nil {
			return "", false
		}
	}
	host = strings.TrimRight(strings.ToLower(host), ".")
	forbidden := func(r rune) bool { return r <= ' ' || r >= 0x7f || strings.ContainsRune(`#%/:<>?@[\]^|`, r) }
	if host == "" || len(host) > maxHostLength || strings.ContainsFunc(host, forbidden) {
		return "", false
	}
	if !isNumber(host[strings.LastIndex(host, ".")+1:]) {
		return host, true
	}
	address, ok := parseIPv4(host)
	return addressHost(address), ok
}

func addressHost(address netip.Addr) string {
	switch address = address.Unmap(); {
	case address == netip.AddrFrom4([4]byte{127, 0, 0, 1}) || address == netip.IPv6Loopback() || address.IsUnspecified():
		return Localhost
	case address.Is6():
		return "[" + address.String() + "]"
	default:
		return address.String()
	}
}

func isNumber(label string) bool {
	if digits, isHex := strings.CutPrefix(label, "0x"); isHex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// parseIPv4 takes one to four numbers, each decimal, octal or hexadecimal; the last fills what is left.
func parseIPv4(host string) (netip.Addr, bool) {
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var address uint64
	for i, part := range parts {
		base, bits := 10, 8
		if digits, isHex := strings.CutPrefix(part, "0x"); isHex {
			base, part = 16, "0"+digits
		} else if strings.HasPrefix(part, "0") {
			base = 8
		}
		if i == len(parts)-1 {
			bits = 8 * (4 - i)
		}
		number, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		address = address<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(address >> 24), byte(address >> 16), byte(address >> 8), byte(address)}), true
}
