package install

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker"
	"tabwire/broker/api"
	"tabwire/deploy/agents"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

func TestSetupGuidesWaitsAndIsUndone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(t, ".config/BraveSoftware/x", "")
	u.write(t, ".config/microsoft-edge/x", "")
	before := u.tree(t)
	h.Contains(t, u.Run(t, append([]string{"setup"}, freePorts(t)...)...), "edge://extensions in Edge or brave://extensions", u.Home.Path("extension"))
	h.Contains(t, u.Fails(t, fault.NoBrowser, "setup", "arc", "--wait", "10ms"), "within 10ms")
	first := u.broker(t)

	t.Log("in a terminal it waits for the browser, and then offers the service")
	command := u.Command(h.Context(t), "script", "-qfec", `"$tabwire" setup`, u.bin+"/screen")
	command.Env, command.Stdin = append(command.Env, "SHELL=/bin/sh", "tabwire="+h.Binary()), strings.NewReader("y\n")
	h.Check(t, command.Start())
	h.Eventually(t, "setup waits", func() bool {
		screen, _ := os.ReadFile(u.bin + "/screen")
		return strings.Contains(string(screen), "Waiting for the browser")
	})
	u.loadUnpacked(t, u.Home.Path("extension"))
	h.Check(t, command.Wait())
	h.Contains(t, read(t, u.bin+"/screen"), "Start the broker at login", "systemd starts the broker at login", "The browser is connected")
	h.Contains(t, u.read(t, ".config/systemd/user/tabwire.service"), `ExecStart="`+h.Binary()+`" service run --home "`+u.Home.Path()+`"`)

	t.Log("again, it changes nothing")
	h.Contains(t, u.Run(t, "setup", "--service"), "The browser is connected")
	h.Equal(t, u.broker(t), first)
	h.Equal(t, strings.Count(read(t, u.bin+"/systemctl.calls"), "--user enable --now tabwire.service"), 1)

	u.Run(t, "install", "claude")
	h.Contains(t, u.Fails(t, fault.InvalidParams, "uninstall"), "--yes")
	h.Contains(t, u.inTerminal(t, "\n", `"$tabwire" uninstall`), "would remove "+u.Home.Path(), "nothing was removed")
	h.Equal(t, u.broker(t), first)
	h.Contains(t, u.inTerminal(t, "y\n", `"$tabwire" uninstall`), "removed "+u.Home.Path())
	h.Equal(t, u.tree(t), before)
	h.Equal(t, u.Run(t, "service", "status"), "no service is installed")
	h.Eventually(t, "the broker has ended", func() bool { return hasEnded(first.PID) })
	h.Equal(t, u.Run(t, "uninstall", "--yes"), "nothing to remove")
}

func TestUninstallSparesWhatSharesItsFolders(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(t, "state/bin/tool", "mine")
	u.write(t, "snap/chromium/common/chromium/x", "")
	u.Home, u.Env = home.At(u.path("state")), append(u.Env, "TABWIRE_HOME="+u.path("state"))
	before := u.tree(t)
	h.Contains(t, u.Run(t, append([]string{"setup"}, freePorts(t)...)...), u.path("snap/chromium/common/tabwire-extension"))
	u.Run(t, "invite", "box")
	u.Run(t, "install", "opencode")
	h.Contains(t, u.read(t, ".config/opencode/opencode.json"), `"environment": { "TABWIRE_HOME": "`+u.path("state"))
	h.Contains(t, u.Run(t, "uninstall", "--yes"), "Left, as not tabwire's: "+u.path("state/bin"))
	h.Equal(t, u.tree(t), before)
}

func TestTheServiceRestartsAFailedBrokerButNotAStoppedOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h.Contains(t, u.Fails(t, fault.NotConnected, "service", "install"), "tabwire setup")
	u.Run(t, append([]string{"setup"}, freePorts(t)...)...)
	u.Run(t, "stop")
	next := func(after broker.Running) (now broker.Running) {
		h.Eventually(t, "a new broker runs", func() bool {
			now, _ = broker.ReadRunning(u.Home)
			return now.PID != 0 && now.PID != after.PID
		})
		u.Run(t, "owners")
		return now
	}
	watcher := u.Command(h.Context(t), h.Binary(), "service", "run", "--home", u.Home.Path())
	h.Check(t, watcher.Start())
	first := next(broker.Running{})
	h.Check(t, syscall.Kill(first.PID, syscall.SIGKILL))
	next(first)
	h.Equal(t, u.Run(t, "stop"), "stopped the broker")
	h.Equal(t, u.Run(t, "stop"), "nothing was running")

	u.Run(t, "owners")
	onDemand := u.broker(t)
	h.Check(t, syscall.Kill(onDemand.PID, syscall.SIGKILL))
	next(onDemand)
	h.Check(t, watcher.Process.Signal(syscall.SIGTERM))
	h.Check(t, watcher.Wait())
	h.Equal(t, u.Run(t, "stop"), "nothing was running")

	h.Check(t, os.WriteFile(u.bin+"/systemctl", []byte("#!/bin/sh\necho Failed to connect to bus >&2; exit 1"), 0o700))
	h.Contains(t, u.Fails(t, fault.Unsupported, "service", "install"), "Failed to connect to bus", "tabwire service run")
}

func TestTheBugReportHoldsNothingPrivate(t *testing.T) {
	t.Parallel()
	laptop, far := newUser(t), newUser(t)
	laptop.Run(t, append([]string{"setup"}, freePorts(t)...)...)
	far.Run(t, "join", laptop.Run(t, "invite", "secret-project"), "--name", "zoes-laptop")
	far.Run(t, "install", "claude")
	far.Try(t, "", "navigate", "https://bank.test/statement", "--timeout", "1ms")
	log, err := far.Home.OpenLog("link.log")
	h.Check(t, err)
	_, err = log.WriteString("panic: https://bank.test\n\t" + far.path("src/broker/call.go") + ":42 +0x1d\n")
	h.Check(t, err)
	h.Check(t, log.Close())
	report := far.Run(t, "doctor", "--report")
	h.Contains(t, report, "tabwire "+api.Version, "extension: broken, no_browser", "claude mcp: current", "INFO tunnel up\n", "crash\n    at broker/call.go:42")
	report += laptop.Run(t, "doctor", "--report", "--json")
	h.Contains(t, report, "INFO broker ready")
	h.Lacks(t, report, "secret-project", "zoes-laptop", "bank", "Zoë", "127.0.0.1", "tabwire_", strings.TrimSpace(laptop.read(t, ".tabwire/pairing.secret")))
}

func TestTheSidePanelShowsEachAgentsCommand(t *testing.T) {
	t.Parallel()
	// Other tests' owners and calls would move the panel's controls under the mouse.
	stack := h.NewStack(t, h.Options{Windows: true})
	stack.OpenPopup(t).Click("Open the side panel")
	panel := stack.View(t, extension.Origin+"/ui/panel.html")
	panel.Until(`document.body.innerText.includes('this machine')`)
	panel.Click("Set up an agent")
	for _, agent := range agents.All {
		h.Contains(t, panel.Eval(`document.body.innerText`), agent.Title+"\ntabwire install "+agent.Name)
	}
	panel.Click("Copy the command for Codex")
	panel.Call("Emulation.setFocusEmulationEnabled", h.P{"enabled": true}, nil)
	panel.Until(`navigator.clipboard.readText().then((text) => text === 'tabwire install codex')`)
	if dir := os.Getenv("TABWIRE_TEST_PICTURES"); dir != "" {
		panel.Call("Emulation.setDeviceMetricsOverride", h.P{"width": 360, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
		panel.Screenshot(dir + "/agents.png")
	}
}

func TestTheCommandLinesManners(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h.Contains(t, u.Run(t, "version"), "tabwire "+api.Version, "protocol")
	h.Contains(t, u.Fails(t, fault.UnknownOperation, "instal"), "tabwire install")
	h.Contains(t, u.Fails(t, fault.UnknownOperation, "service", "statsu"), "tabwire service status")
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		h.Contains(t, u.Run(t, "completion", shell), "__complete")
	}
	for line, want := range map[string]string{"install ": "codex\tCodex", "setup ": "brave", "attach --install ": "claude", "tabs ": "open", "screenshot --format ": "png", "snapshot --": "--tab"} {
		h.Contains(t, u.Run(t, append([]string{"__complete"}, strings.Split(line, " ")...)...), want)
	}
	const colour = "\x1b["
	h.Contains(t, u.inTerminal(t, "", `"$tabwire" status`), colour)
	h.Lacks(t, u.inTerminal(t, "", `NO_COLOR=1 "$tabwire" status; "$tabwire" status 2>&1 | cat`), colour)
}
