package connect

import (
	"os"
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

func TestTroubleOnTheBrowsersMachineIsNamed(t *testing.T) {
	t.Parallel()
	stack := h.NewStack(t, h.Options{})
	laptop := stack.Local

	t.Log("a typo in the policy")
	h.Check(t, laptop.Home.WriteFile("policy.txt", []byte("deny bank.test for locla\n")))
	h.Contains(t, laptop.Run(t, "doctor"), "note: policy.txt has `deny bank.test for locla`", "did you mean local?")

	t.Log("a profile whose seeded developer mode was reset, as on macOS and Windows")
	h.Check(t, stack.Launched().SetDeveloperMode(h.Context(t), false))
	h.Check(t, stack.Launched().SetDeveloperMode(h.Context(t), true))
	stack.ReloadExtension(t)

	t.Log("a managed browser, in the words that Chromium has under runtime_blocked_hosts")
	stack.Worker(t).Eval(`chrome.debugger.attach = () => Promise.reject(new Error('Host access is restricted by policy.')); 0`)
	h.Contains(t, laptop.Fails(t, fault.DebuggerForbidden, "navigate", h.NewSite(t).Page("")), "administrator", "--launch")
	h.Contains(t, laptop.Try(t, "", "doctor").Stdout, "BROKEN extension", "restricted by policy")
}

func TestDoctorTellsOfAFullDisk(t *testing.T) {
	t.Parallel()
	laptop := setUp(t)
	laptop.Run(t, "stop")
	h.Check(t, laptop.Home.Remove("audit.jsonl"))
	h.Check(t, os.Symlink("/dev/full", laptop.Home.Path("audit.jsonl")))
	laptop.Run(t, "owners")
	h.Contains(t, laptop.Try(t, "", "doctor").Stdout, "BROKEN audit log", "no space left on device", "has lost 1 line")
	h.Check(t, laptop.Home.Remove("audit.jsonl"))
	laptop.Run(t, "owners")
	h.Contains(t, laptop.Run(t, "log"), "lines could not be written", "warning: the audit log has lost")
}

func TestADamagedSecretStopsSetupAndIsNamedByDoctor(t *testing.T) {
	t.Parallel()
	laptop := setUp(t)
	laptop.Run(t, "owners")
	h.Check(t, laptop.Home.WriteFile("pairing.secret", nil))
	for range 2 { // With the broker running, and then with none.
		h.Contains(t, laptop.Fails(t, fault.InvalidFile, "setup"), "pairing.secret is damaged", "Delete it")
		h.Contains(t, laptop.Try(t, "", "doctor").Stdout, "BROKEN client", "pairing.secret is damaged")
		laptop.Run(t, "stop")
	}
	h.Check(t, laptop.Home.Remove("pairing.secret"))
	laptop.Run(t, "setup")
}
