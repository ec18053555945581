// Package sample is the small world whose stored files each release leaves behind: three machines and a web site.
package sample

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// The hosts of the site. The person granted box all but the last.
const (
	Shop = "shop.test"
	// Denied is closed by policy.txt alone: the extension never heard of the rule.
	Denied = "denied.test"
	// Unconfirmed is closed by the extension alone: the person has not confirmed the rule's removal.
	Unconfirmed = "unconfirmed.test"
	Ungranted   = "ungranted.test"
)

// ShopPage is all that the site shows. The swatch has no text, so that every Chromium draws it alike.
const ShopPage = `<!doctype html><title>Shop</title>
<div id="swatch" style="width: 40px; height: 20px; background: #06c"></div>
<label>Name <input id="who"></label> <label>Password <input id="secret" type="password"></label>
<button onclick="document.querySelector('h1').textContent = 'Hello ' + who.value + ' ' + secret.value.length">Sign in</button>
<h1>Welcome</h1>`

// World is the machines, and the ports that their files name.
type World struct {
	// Laptop has the broker. Box is attached, and keeps a project. CI joined by an invite with narrow terms.
	Laptop, Box, CI Machine
	Site            *h.Site

	SSHPort, BridgePort string
	// ForwardPort is where the laptop has the site, as a port of the box.
	ForwardPort string
}

// NewWorld returns empty machines that run that tabwire.
func NewWorld(t h.Scope, binary string) *World {
	t.Helper()
	w := &World{Site: h.NewSite(t), SSHPort: h.FreePort(t), BridgePort: h.FreePort(t), ForwardPort: h.FreePort(t)}
	w.Site.Serve("/shop", "text/html", ShopPage)
	// The laptop stops first, since its broker would start the box's link again.
	w.Box, w.CI, w.Laptop = NewMachine(t, binary), NewMachine(t, binary), NewMachine(t, binary)
	return w
}

// SitePort is the port of the site.
func (w *World) SitePort() string { return strconv.Itoa(w.Site.Port) }

// URL is a path of the site under one of its hosts.
func (w *World) URL(host, path string) string { return h.OnHost(host, w.Site.URL+path) }

// AwaitBox returns once the broker has attached the box.
func (w *World) AwaitBox(t h.Scope) {
	t.Helper()
	h.Eventually(t, "the stored attachment comes back", func() bool {
		for _, owner := range Result[api.OwnersResult](t, w.Laptop, "owners").Owners {
			if owner.Name == "box" && owner.Attachment != nil {
				if failure := owner.Attachment.Error; failure != nil {
					t.Fatalf("the stored attachment failed: %v", failure)
				}
				return owner.Attachment.State == api.AttachmentConnected
			}
		}
		t.Fatalf("the stored attachment of box is gone")
		return false
	})
}

// Machine runs a chosen tabwire with none of this machine's environment, which tabwire would store or follow.
type Machine struct {
	Dir  string
	Home home.Home

	binary string
	// restored keeps each file as the release left it, since a daemon may write it anew.
	restored map[string]string
}

// NewMachine returns an empty machine. Its daemons end with the test.
func NewMachine(t h.Scope, binary string) Machine {
	t.Helper()
	machine := h.NewMachine(t)
	return Machine{Dir: machine.Dir, Home: machine.Home, binary: binary, restored: map[string]string{}}
}

// Command prepares a program to run on this machine.
func (m Machine) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = m.Dir, []string{"HOME=" + m.Dir, "PATH=/usr/bin:/bin"}
	return command
}

// Try runs tabwire with --json, and returns however it ended.
func (m Machine) Try(t h.Scope, args ...string) (outcome api.Outcome) {
	t.Helper()
	output := h.Finish(t, m.Command(h.Context(t), m.binary, append([]string{"--json"}, args...)...), "")
	if err := json.Unmarshal([]byte(output.Stdout), &outcome); err != nil {
		t.Fatalf("tabwire %s printed no outcome: %+v", strings.Join(args, " "), output)
	}
	return outcome
}

// Run runs a command that must succeed, and returns its result as JSON.
func (m Machine) Run(t h.Scope, args ...string) string {
	t.Helper()
	outcome := m.Try(t, args...)
	if !outcome.OK {
		t.Fatalf("tabwire %s: %s: %s\n%s", strings.Join(args, " "), outcome.Error.Code, outcome.Error.Message, outcome.Result)
	}
	return string(outcome.Result)
}

// Result is Run with a typed result.
func Result[R any](t h.Scope, m Machine, args ...string) (result R) {
	t.Helper()
	h.Check(t, json.Unmarshal([]byte(m.Run(t, args...)), &result))
	return result
}

// Fails runs a command that must fail with that code, and returns its message.
func (m Machine) Fails(t h.Scope, code fault.Code, args ...string) string {
	t.Helper()
	outcome := m.Try(t, args...)
	if outcome.OK || outcome.Error.Code != code {
		t.Fatalf("tabwire %s should fail with %s: %v %s", strings.Join(args, " "), code, outcome.Error, outcome.Result)
	}
	return outcome.Error.Message
}

// Read returns a file of the machine's folder.
func (m Machine) Read(t h.Scope, name string) string {
	t.Helper()
	content, err := os.ReadFile(m.Dir + "/" + name)
	h.Check(t, err)
	return string(content)
}

// Released returns a file of the machine's folder as the release left it.
func (m Machine) Released(t h.Scope, name string) string {
	t.Helper()
	content, ok := m.restored["/"+name]
	if !ok {
		t.Fatalf("the sample has no %s", name)
	}
	return content
}

// Write puts a file into the machine's folder.
func (m Machine) Write(t h.Scope, name, content string) {
	t.Helper()
	h.Check(t, os.WriteFile(m.Dir+"/"+name, []byte(content), 0o600))
}
