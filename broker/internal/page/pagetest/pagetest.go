// Package pagetest gives a test a handler's call on a tab that a scripted extension plays.
package pagetest

import (
	"net/url"
	"strings"
	"sync"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/bridge/bridgetest"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Main is the id of the main frame.
const Main = bridgetest.Main

// Frame is a frame and the document that it shows.
type Frame = bridgetest.Frame

// Page is an attached tab, under a policy that forbids bank.test.
type Page struct {
	*bridgetest.Extension
	Call *page.Call

	gate *denyList
}

// Open returns a page at url with those frames, and an empty record of commands.
func Open(t testing.TB, url string, frames ...Frame) *Page {
	t.Helper()
	p := &Page{Extension: bridgetest.Start(t, url), gate: &denyList{}}
	p.Deny("bank.test")
	manager := session.NewManager(p.Hub, nil)
	t.Cleanup(manager.Close)
	caller := session.Caller{Identity: auth.Identity{ID: bridgetest.Owner}}
	s, release, err := manager.Use(caller, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(release)
	p.Call = page.Guard(&session.Call{Context: p.Context, Caller: caller, Session: s, Browser: p.Tab.Browser, Tab: s.Take(p.Tab), Gate: p.gate})
	if err := p.Tab.Attach(p.Context); err != nil {
		t.Fatal(err)
	}
	p.Show(Frame{ID: Main, URL: url})
	p.Show(frames...)
	p.Forget()
	return p
}

// Deny forbids one more host.
func (p *Page) Deny(host string) { p.gate.hosts.Store(host, true) }

// LogError has a frame's script call console.error.
func (p *Page) LogError(frameID, text string) {
	p.Emit(frameID, "Runtime.consoleAPICalled", bridge.Params{
		"type": "error", "executionContextId": p.World(frameID), "timestamp": 1, "args": []bridge.Params{{"type": "string", "value": text}},
	})
}

// denyList is a gate that only judges sites.
type denyList struct {
	session.Gate
	hosts sync.Map
}

func (d *denyList) Permit(_ *session.Call, address string) error {
	parsed, err := url.Parse(strings.TrimPrefix(address, "blob:"))
	if err != nil {
		return err
	}
	if _, denied := d.hosts.Load(parsed.Hostname()); denied {
		return fault.New(fault.URLForbidden, "%s is forbidden", parsed.Hostname())
	}
	return nil
}
