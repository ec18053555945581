package transfer

import (
	"cmp"
	"net/url"
	"strings"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// visit is a request of the main frame, with the address that it had before any redirect.
type visit struct{ networkID, firstURL string }

// firstURLOf follows the main frame's responses. It is "" for another frame's.
func (state *capture) firstURLOf(response *bridge.PausedRequest) string {
	actor, _ := state.lastAction()
	if main, _ := actor.Tab.MainFrame(); main == nil || main.ID != response.FrameID {
		return ""
	}
	state.mu.Lock()
	defer state.mu.Unlock()
	if response.NetworkID == "" || response.NetworkID != state.latest.networkID {
		state.latest = visit{response.NetworkID, response.Request.URL}
	}
	return state.latest.firstURL
}

// WatchNavigation returns what tells whether a navigation to address, which is about to start, has become a download.
// Downloads of earlier steps may begin meanwhile, and do not count.
func WatchNavigation(guarded *page.Call, address string) (isDownload func() bool) {
	all := shelfOf(session.CallOf(guarded).Session)
	seen, wanted := all.count(), requested(address)
	return func() bool {
		return all.find(func(d *download) bool {
			first := d.navigation.Load()
			return d.number > seen && first != nil && requested(*first) == wanted
		}) != nil
	}
}

// requested gives one spelling to an address as it was typed and as Chrome sends it.
func requested(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.ToLower(api.OriginOf(address)) + cmp.Or(parsed.Path, "/") + "?" + parsed.Query().Encode()
}
