package stored

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/e2e/released"
	"tabwire/e2e/released/sample"
)

func TestMain(m *testing.M) { h.Main(m) }

func TestReleasedSamplesOpen(t *testing.T) {
	released.Each(t, func(t *testing.T, release released.Release) {
		w := sample.Restore(t, release)
		// This starts the broker on demand, over what a killed one left.
		w.Laptop.Run(t, "owners")
		for _, use := range []struct {
			name string
			test func(*testing.T, *sample.World)
		}{
			{"audit.jsonl", logIsShown},
			{"host.key, pairing.secret and local.token", secretsAreKept},
			{"broker.json and running.json", addressesAreKept},
			{"a narrowed token and brokers.json", tokenLogsIn},
			{"an invite", inviteJoins},
			{"attachments.json", attachmentComesBack},
			{"forwards.json and offered-ports.json", forwardIsBound},
			{"policy.txt", policyIsShown},
			{"installed.json", installIsUndone},
			{"a CDP trace", traceCompares},
			{"a recording", recordingExports},
		} {
			t.Run(use.name, func(t *testing.T) { use.test(t, w) })
		}
	})
}

func logIsShown(t *testing.T, w *sample.World) {
	lines := slices.Collect(strings.Lines(w.Laptop.Released(t, ".tabwire/audit.jsonl")))
	shown := sample.Result[struct{ Entries []map[string]any }](t, w.Laptop, "log", "--limit", "10000").Entries
	if len(shown) < len(lines) || len(lines) == 0 {
		t.Fatalf("the log shows %d of %d stored lines", len(shown), len(lines))
	}
	for i, line := range lines {
		var stored map[string]any
		h.Check(t, json.Unmarshal([]byte(line), &stored))
		delete(stored, "version")
		for field, value := range stored {
			if shown[i][field] != value {
				t.Errorf("line %d of the log has %s %v, and is shown with %v", i+1, field, value, shown[i][field])
			}
		}
	}
}

func secretsAreKept(t *testing.T, w *sample.World) {
	for _, name := range []string{".tabwire/host.key", ".tabwire/pairing.secret", ".tabwire/local.token"} {
		if w.Laptop.Read(t, name) != w.Laptop.Released(t, name) {
			t.Errorf("the broker replaced %s", name)
		}
	}
}

func addressesAreKept(t *testing.T, w *sample.World) {
	// As when the release's broker still runs, `setup` has only its file to tell where that listens.
	w.Laptop.Write(t, ".tabwire/running.json", w.Laptop.Released(t, ".tabwire/running.json"))
	// With a new folder it does not wait for a browser.
	listening := sample.Result[struct{ SSH, Bridge string }](t, w.Laptop, "setup", "--extension-dir", w.Laptop.Dir+"/extension")
	h.Equal(t, []string{listening.SSH, listening.Bridge}, []string{"127.0.0.1:" + w.SSHPort, "127.0.0.1:" + w.BridgePort})
	get(t, "http://"+listening.Bridge+"/ping")
}

func owner(t *testing.T, w *sample.World, name string) api.OwnerInfo {
	t.Helper()
	owners := sample.Result[api.OwnersResult](t, w.Laptop, "owners").Owners
	at := slices.IndexFunc(owners, func(owner api.OwnerInfo) bool { return owner.Name == name })
	if at < 0 {
		t.Fatalf("the owner %s is gone: %+v", name, owners)
	}
	return owners[at]
}

// reachesAs checks that the machine's token logs in as that owner, whose own lines are all that its log shows.
func reachesAs(t *testing.T, machine sample.Machine, name string) {
	t.Helper()
	h.Equal(t, sample.Result[api.LogResult](t, machine, "log").Entries[0].Owner, name)
}

func tokenLogsIn(t *testing.T, w *sample.World) {
	reachesAs(t, w.CI, "ci")
	w.CI.Fails(t, fault.ScopeMissing, "eval", "1")
	ci := owner(t, w, "ci")
	h.Equal(t, ci.Scopes, []auth.Scope{"read", "act"})
	h.Equal(t, ci.Sites, []string{sample.Shop})
	if ci.Expires.IsZero() {
		t.Error("the token has lost its end")
	}
}

func inviteJoins(t *testing.T, w *sample.World) {
	guest := sample.NewMachine(t, h.Binary())
	guest.Run(t, "join", w.Laptop.Read(t, "invite.txt"), "--address", "127.0.0.1:"+w.SSHPort)
	h.Equal(t, owner(t, w, "guest").Scopes, []auth.Scope{"read"})
}

func attachmentComesBack(t *testing.T, w *sample.World) {
	w.AwaitBox(t)
	reachesAs(t, w.Box, "box")
	type brokers struct{ Brokers []struct{ Token string } }
	var before, now brokers
	h.Check(t, json.Unmarshal([]byte(w.Box.Released(t, ".tabwire/brokers.json")), &before))
	h.Check(t, json.Unmarshal([]byte(w.Box.Read(t, ".tabwire/brokers.json")), &now))
	// The broker would have sent a new token, had it not known the stored one.
	h.Equal(t, now, before)
}

func forwardIsBound(t *testing.T, w *sample.World) {
	w.AwaitBox(t)
	var forwards []api.ForwardInfo
	h.Eventually(t, "the stored forward is listed", func() bool {
		forwards = sample.Result[api.ForwardListResult](t, w.Box, "forward", "list").Forwards
		return len(forwards) == 1
	})
	h.Equal(t, forwards[0].Port, w.Site.Port)
	h.Equal(t, get(t, "http://127.0.0.1:"+w.ForwardPort+"/shop"), sample.ShopPage)
}

func get(t *testing.T, url string) string {
	t.Helper()
	response, err := (&http.Client{Timeout: h.Timeout}).Get(url)
	h.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	h.Check(t, err)
	return string(body)
}

func policyIsShown(t *testing.T, w *sample.World) {
	h.Equal(t, sample.Result[api.PolicyResult](t, w.Laptop, "policy").Rules, auth.Policy{{Effect: "deny", Site: sample.Denied}})
}

func installIsUndone(t *testing.T, w *sample.World) {
	w.Box.Run(t, "uninstall", "cursor")
	// Only installed.json says that tabwire made the file and the folders.
	if left, err := os.ReadDir(w.Box.Dir + "/.cursor"); !os.IsNotExist(err) {
		t.Errorf("uninstall left what the release installed: %v", left)
	}
}

func traceCompares(t *testing.T, w *sample.World) {
	type comparison struct{ A struct{ Commands int } }
	h.Equal(t, sample.Result[comparison](t, w.Box, "cdp", "diff", "trace.jsonl", "trace.jsonl").A.Commands, 1)
}

func recordingExports(t *testing.T, w *sample.World) {
	w.AwaitBox(t)
	h.Equal(t, sample.Result[api.Recording](t, w.Box, "record", "export", "recording.jsonl", "flow.spec.js").Steps, 5)
	h.Contains(t, w.Box.Read(t, "flow.spec.js"), "Sign in", "TABWIRE_VAR_PASSWORD")
}
