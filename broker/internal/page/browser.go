package page

import (
	"context"
	"slices"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Browser is one profile, as one owner may use it. It is safe for concurrent use.
type Browser struct {
	Name    string
	Profile bridge.Profile

	raw     *bridge.Browser
	session *Session
}

func (s *Session) browser(raw *bridge.Browser) *Browser {
	if raw == nil {
		return nil
	}
	known, ok := s.browsers.Load(raw)
	if !ok {
		known, _ = s.browsers.LoadOrStore(raw, &Browser{Name: raw.Name, Profile: raw.Profile, raw: raw, session: s})
	}
	return known.(*Browser)
}

func (b *Browser) owner() string { return b.session.raw.Owner }

// judge is the call by which the browser's tabs are checked, whether or not one is running.
func (b *Browser) judge() *session.Call {
	call := *b.session.latest.Load()
	call.Browser = b.raw
	return &call
}

// Access is what the person has decided about one owner.
type Access struct {
	Paused bool
	// Throwaway marks a launched browser, which asks nobody.
	Throwaway bool
	Granted   bool
	Grant     bridge.Grant
	// Request is the owner's open prompt, if Asking is set.
	Request     AccessRequest
	Asking      bool
	Userscripts []Userscript
}

// Access returns the person's decisions about the owner.
func (b *Browser) Access() Access {
	all, owner := b.raw.Access(), b.owner()
	own := Access{Paused: all.Paused, Throwaway: all.Throwaway, Granted: all.Granted(owner), Grant: all.Grants[owner]}
	own.Request, own.Asking = all.Requests[owner]
	own.Userscripts = slices.DeleteFunc(slices.Clone(all.Userscripts), func(script Userscript) bool { return script.Owner != owner })
	return own
}

// Handoff finds a handoff that the extension still knows.
func (b *Browser) Handoff(id string) (Handoff, bool) { return b.raw.Access().Handoff(id) }

// OnAccess calls f whenever the person decides something. f must not block.
func (b *Browser) OnAccess(f func()) (stop func()) {
	return b.raw.OnAccess(func(bridge.Access) { f() })
}

// Await returns once ready holds. It is checked whenever a browser comes or goes, or the person decides something.
func (b *Browser) Await(ctx context.Context, ready func() bool) error {
	return b.session.raw.Hub().Await(ctx, ready)
}

// IsUnseen reports whether it is an isolated browser with no window, in which nobody can be asked.
func (b *Browser) IsUnseen() bool { return b.raw.Isolation != nil && !b.raw.Isolation.Headed }

// Connected reports whether the extension is connected now.
func (b *Browser) Connected() bool { return b.raw.Connected() }

// ComesBack waits briefly for an extension whose worker is restarting.
func (b *Browser) ComesBack(ctx context.Context) bool {
	back, _ := b.session.raw.Hub().Browser(ctx, b.Name)
	return back == b.raw
}

// Request runs one of the extension's own commands for the owner. It names no tab, so it reaches none.
func (b *Browser) Request(ctx context.Context, method string, params, result any) error {
	return b.raw.Request(ctx, b.owner(), method, params, result)
}

// Tell is Request with no wait and no reply.
func (b *Browser) Tell(method string, params any) { b.raw.Tell(b.owner(), method, params) }

// CountTabs counts the owner's tabs, and those of them that the person lent.
func (b *Browser) CountTabs() (all, shared int) {
	for _, tab := range b.raw.Tabs(b.owner()) {
		if all++; tab.Shared {
			shared++
		}
	}
	return all, shared
}

// ListedTab is one of the owner's tabs. A forbidden page has no title, and only its origin for a URL.
type ListedTab struct {
	api.Tab
	Forbidden bool
}

// Tabs describes the owner's tabs, in the order of the tab strip. It needs no live page.
func (b *Browser) Tabs(ctx context.Context) (listed []ListedTab, err error) {
	states, err := b.raw.TabStates(ctx, b.owner())
	judge, working, used := b.judge(), b.session.raw.Working(), b.session.raw.Tabs()
	for _, state := range states {
		tab := state.Tab
		each := ListedTab{Forbidden: judge.Permit(state.URL) != nil, Tab: api.Tab{
			ID: tab.ID, URL: judge.ShownURL(state.URL), Browser: b.Name, Window: state.Window,
			Working: working != nil && working.Tab == tab, Active: state.Active, Shared: tab.Shared,
			Kept:  slices.ContainsFunc(used, func(mine *session.Tab) bool { return mine.Tab == tab && mine.Kept() }),
			Muted: state.Muted, Discarded: state.Discarded, Crashed: tab.Crashed(), Dialog: tab.Dialog() != nil,
		}}
		if !each.Forbidden {
			each.Title = api.Clip(state.Title, api.MaxTitleRunes)
		}
		listed = append(listed, each)
	}
	return listed, err
}
