package forward

import (
	"slices"
	"strconv"
	"strings"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

// maxDirectPorts bounds the forwards whose requests are never paused, since each costs some hundred patterns.
const maxDirectPorts = 8

// The patterns for localhost. extension/worker/fence.js lets through no host that they leave out.
var (
	// usualHostPatterns get an exception for each direct port. The others' requests are all paused.
	usualHostPatterns = []string{"http?://*localhost", "http?://127.0.0.1"}
	rareHostPatterns  = []string{"http?://0.0.0.0", "http?://[::1]"}
)

// directPorts lists the ports that lead to the owner's own with no help, so that a page of a thousand modules waits for nothing.
func (b *bound) directPorts(owner string) (ports []string) {
	for _, f := range b.forwards {
		meant := b.meant(owner, f.BrowserPort)
		if f.Owner == owner && meant.BrowserPort == f.BrowserPort && (f.probed || !f.Relayed) && !f.inherited && len(ports) < maxDirectPorts {
			ports = append(ports, strconv.Itoa(f.BrowserPort))
		}
	}
	return ports
}

// patternsWithout pauses each document from localhost, and each other request to it whose port is not among those given.
func patternsWithout(direct []string) []bridge.Pattern {
	var patterns []bridge.Pattern
	add := func(url string) { patterns = append(patterns, bridge.Pattern{URL: url}) }
	for _, host := range usualHostPatterns {
		patterns = append(patterns, bridge.Pattern{URL: host + ":*", Type: "Document"})
		add(host + ":*" + activity.PortQuestion + "*")
		add(host + "/*")
		for _, port := range otherPorts("", direct) {
			add(host + ":" + port)
		}
	}
	for _, host := range rareHostPatterns {
		add(host + "*")
	}
	return patterns
}

// otherPorts spells out the ports that start with prefix and are not listed, since Chrome's patterns have no negation.
// Each result matches a port and the rest of its URL.
func otherPorts(prefix string, listed []string) (patterns []string) {
	if !slices.ContainsFunc(listed, func(port string) bool { return strings.HasPrefix(port, prefix) }) {
		return []string{prefix + "*"}
	}
	if prefix != "" && !slices.Contains(listed, prefix) {
		patterns = append(patterns, prefix+"/*")
	}
	for digit := '0'; digit <= '9' && len(prefix) < len("65535"); digit++ {
		patterns = append(patterns, otherPorts(prefix+string(digit), listed)...)
	}
	return patterns
}
