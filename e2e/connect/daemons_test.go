package connect

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker"
	"tabwire/broker/api"
	"tabwire/broker/client"
	h "tabwire/e2e/harness"
)

func running(t *testing.T, laptop *h.Machine) broker.Running {
	t.Helper()
	found, err := broker.ReadRunning(laptop.Home)
	h.Check(t, err)
	return found
}

func TestDaemonsStartOnDemandAndOnlyOnce(t *testing.T) {
	t.Parallel()
	far := h.NewMachine(t)
	h.Contains(t, far.Fails(t, fault.NotConnected, "status"), "tabwire setup")
	h.Equal(t, far.Run(t, "stop"), "nothing was running")

	laptop := setUp(t)
	first := running(t, laptop)
	invite := laptop.Run(t, "invite", "box")
	h.Contains(t, far.Try(t, invite+"\n", "join", "-", "--name", "laptop").Stdout, "joined laptop at "+first.SSH+" as box")
	h.Contains(t, far.Fails(t, fault.InvalidInvite, "join", invite), "already used")
	h.Contains(t, far.Run(t, "brokers"), "laptop: "+first.SSH+", as box (default)")

	h.Equal(t, laptop.Run(t, "stop"), "stopped the broker")
	h.Equal(t, far.Run(t, "stop"), "stopped the link")
	h.Contains(t, far.Fails(t, fault.NotConnected, "status"), `"laptop" at `+first.SSH)
	far.Run(t, "stop")
	for _, machine := range []*h.Machine{laptop, far} {
		var racers sync.WaitGroup
		for range 6 {
			racers.Go(func() {
				if output := machine.Try(t, "", "forward", "list"); output.Status != 0 {
					t.Errorf("%+v", output)
				}
			})
		}
		racers.Wait()
	}
	second := running(t, laptop)
	h.Equal(t, second.SSH+second.Bridge, first.SSH+first.Bridge)
	log, err := os.ReadFile(laptop.Home.Path("broker.log"))
	h.Check(t, err)
	h.Equal(t, strings.Count(string(log), "broker ready"), 2)
	h.Lacks(t, string(log), invite, "tabwire_")
	h.Contains(t, laptop.Fails(t, fault.AddressInUse, "broker"), "already running")

	// A killed broker leaves its socket behind.
	h.Check(t, syscall.Kill(second.PID, syscall.SIGKILL))
	awaitBroker(t, laptop)
	awaitBroker(t, far)
}

func TestARunningDaemonsLogIsBounded(t *testing.T) {
	t.Parallel()
	laptop := setUp(t)
	log, err := laptop.Home.OpenLog("broker.log")
	h.Check(t, err)
	_, err = log.WriteString(strings.Repeat("an old line\n", 1<<19) + "the newest line\n")
	h.Check(t, errors.Join(err, log.Close()))
	read := func(name string) string {
		text, _ := laptop.Home.ReadSecret(name)
		return string(text)
	}
	h.Eventually(t, "the log is emptied", func() bool { return read("broker.log") == "" })
	h.Equal(t, strings.HasSuffix(read("broker.log.1"), "the newest line\n"), true)
	h.NewMachine(t).Run(t, "join", laptop.Run(t, "invite", "box"))
	h.Equal(t, strings.HasPrefix(read("broker.log"), "time="), true)
}

func TestSetupWritesAPairedExtensionAndNamesAHeldPort(t *testing.T) {
	t.Parallel()
	laptop := setUp(t)
	before := running(t, laptop)
	pairedPort := func() string {
		var pairing struct{ Port json.Number }
		text, err := os.ReadFile(laptop.Dir + "/extension/pairing.json")
		h.Check(t, err)
		h.Check(t, json.Unmarshal(text, &pairing))
		return "127.0.0.1:" + pairing.Port.String()
	}
	h.Equal(t, pairedPort(), before.Bridge)

	holder, err := net.Listen("tcp", "127.0.0.1:0")
	h.Check(t, err)
	defer holder.Close()
	h.Contains(t, laptop.Fails(t, fault.AddressInUse, "setup", "--bridge", holder.Addr().String()), holder.Addr().String(), "--bridge")
	awaitBroker(t, laptop)
	h.Equal(t, running(t, laptop).Bridge, before.Bridge)

	port := h.FreePort(t)
	h.Contains(t, laptop.Run(t, "setup", "--bridge", port), "Load unpacked", laptop.Dir+"/extension")
	h.Equal(t, pairedPort(), "127.0.0.1:"+port)
}

func TestAnAttachmentsLife(t *testing.T) {
	t.Parallel()
	far, laptop := h.NewMachine(t), setUp(t)
	attachArgs := append([]string{"attach", "--owner", "box", "--scope", "read,forward", "--"}, h.CarrierPrefix(far)...)
	attached := h.Result[api.AttachResult](t, laptop, attachArgs...)
	h.Equal(t, attached.Installed, true)
	shell := far.Command(h.Context(t), "sh", "-c", attached.PathLine+"; tabwire forward list")
	h.Equal(t, h.Finish(t, shell, "").Stdout, "no forwards\n")
	h.Equal(t, h.Result[api.AttachResult](t, laptop, attachArgs...).Installed, false)
	before := ownerOf(t, laptop, "box")

	// The broker comes back with a login service's environment.
	laptop.Run(t, "stop")
	bare := laptop.Command(h.Context(t), h.Binary(), "owners")
	bare.Env = []string{"TABWIRE_HOME=" + laptop.Home.Path()}
	h.Equal(t, h.Finish(t, bare, "").Status, 0)
	awaitBroker(t, far)

	// The far side is rebuilt.
	laptop.Run(t, "stop")
	far.Run(t, "stop")
	h.Check(t, os.RemoveAll(far.Home.Path()))
	h.Eventually(t, "it is attached again", func() bool { return ownerOf(t, laptop, "box").Connected })
	awaitBroker(t, far)
	h.Equal(t, far.Home.Has("bin", "tabwire"), true)
	h.Equal(t, ownerOf(t, laptop, "box"), before)

	// A request that fails leaves the attachment as it was, and makes no owner.
	for _, name := range []string{"box", "other"} {
		h.Contains(t, laptop.Fails(t, fault.AttachFailed, "attach", "--owner", name, "--", "sh", "-c", "echo no such container >&2; exit 1"), "no such container")
	}
	awaitBroker(t, far)
	h.Equal(t, ownerOf(t, laptop, "other").Name, "")

	laptop.Run(t, "detach", "box")
	h.Contains(t, far.Fails(t, fault.NotConnected, "status"), "is not attached", "detached")
	laptop.Run(t, "stop")
	h.Equal(t, ownerOf(t, laptop, "box").Attachment, nil)

	laptop.Run(t, attachArgs...)
	laptop.Run(t, "revoke", "box")
	h.Contains(t, far.Fails(t, fault.Unauthorized, "status"), "revoked")
	laptop.Run(t, "stop")
	h.Equal(t, ownerOf(t, laptop, "box").Name, "")
}

func TestDoctorMarksTheFirstBrokenHop(t *testing.T) {
	t.Parallel()
	brokenAt := func(m *h.Machine, want string) {
		t.Helper()
		var outcome struct{ Result client.Diagnosis }
		output := m.Try(t, "", "doctor", "--json")
		h.Check(t, json.Unmarshal([]byte(output.Stdout), &outcome))
		got := ""
		for _, hop := range outcome.Result.Hops {
			if hop.State == client.HopBroken {
				got += hop.Name
				h.Lacks(t, hop.Error.Hint, "Run `tabwire doctor`")
			}
		}
		h.Equal(t, got, want)
		h.Equal(t, output.Status == 0, want == "")
	}
	far, laptop := h.NewMachine(t), setUp(t)
	brokenAt(far, "broker")
	far.Run(t, "join", laptop.Run(t, "invite", "box"))
	brokenAt(far, "extension")
	laptop.Run(t, "revoke", "box")
	brokenAt(far, "broker")
	laptop.Run(t, "stop")
	brokenAt(far, "carrier")
	far.Run(t, "stop")
	h.Check(t, os.WriteFile(far.Home.Path("offered-ports.json"), []byte("{"), 0o600))
	brokenAt(far, "link")
	h.Check(t, os.Chmod(far.Home.Path("brokers.json"), 0o644))
	brokenAt(far, "client")
	h.Contains(t, far.Try(t, "", "doctor").Stdout, "BROKEN client", "fix: Run: chmod 600")

	brokenAt(h.Shared().Join(t, api.InviteParams{}), "")
	brokenAt(h.NewStack(t, h.Options{AskConsent: true}).Local, "grant")
}
