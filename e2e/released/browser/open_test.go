package browser

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/e2e/released"
	"tabwire/e2e/released/sample"
)

func TestReleasedSamplesOpenInABrowser(t *testing.T) {
	if folder, wanted := released.ToRecord(t, sample.Folder); wanted && !t.Run("record", func(t *testing.T) { record(t, folder) }) {
		t.FailNow()
	}
	released.Each(t, func(t *testing.T, release released.Release) {
		w, b := sample.Restore(t, release), newBrowser(t)
		w.AwaitBox(t)
		var stored database
		h.Check(t, json.Unmarshal([]byte(w.Laptop.Read(t, databaseFile)), &stored))
		anotherProfileConnects(t, w, b, stored)

		b.restore(t, stored)
		b.load(t, storeCopy(t, w.Laptop))
		h.Eventually(t, "the other profile has left", func() bool { return connected(t, w.Laptop).Name != "work-2" })
		if name := connected(t, w.Laptop).Name; name != "work" {
			t.Fatalf("the browser connects as %s: it has lost its stored profile id or name", name)
		}
		w.Box.Fails(t, fault.Paused, "navigate", w.URL(sample.Shop, "/shop"))
		b.Press(t, "Resume")
		h.Eventually(t, "the browser resumes", func() bool { return connected(t, w.Laptop).Access != api.AccessPaused })

		for _, use := range uses {
			if !release.IsBefore(use.since) {
				t.Run(use.name, func(t *testing.T) { use.test(t, w) })
			}
		}
	})
}

// uses share one browser and session, in which nobody has pressed Allow.
var uses = []struct {
	name string
	// since is the first release whose sample has it.
	since string
	test  func(*testing.T, *sample.World)
}{
	{"the remembered grant", "0.1.0", func(t *testing.T, w *sample.World) {
		access := sample.Result[api.AccessResult](t, w.Box, "access")
		h.Equal(t, slices.Sorted(slices.Values(access.Sites)), []string{sample.Denied, sample.Shop, sample.Unconfirmed})
		h.Equal(t, access.Consents, []string{"history"})
		openShop(t, w)
		w.Box.Run(t, "history", "shop")
		w.Box.Fails(t, fault.URLForbidden, "navigate", w.URL(sample.Ungranted, "/shop"))
	}},
	{"policy.txt", "0.1.0", func(t *testing.T, w *sample.World) {
		w.Box.Fails(t, fault.URLForbidden, "navigate", w.URL(sample.Denied, "/shop"))
	}},
	{"the confirmed policy", "0.1.0", func(t *testing.T, w *sample.World) {
		w.Box.Fails(t, fault.URLForbidden, "navigate", w.URL(sample.Unconfirmed, "/shop"))
	}},
	{"the kept userscript", "0.1.0", func(t *testing.T, w *sample.World) {
		openShop(t, w)
		h.Contains(t, w.Box.Run(t, "eval", "window.marked"), "by the kept script")
	}},
	{"a recording", "0.1.0", func(t *testing.T, w *sample.World) {
		w.Box.Run(t, "replay", "recording.jsonl", "--var", "password=four")
		w.Box.Run(t, "assert", "h1", "--text", "Hello Ann 4")
	}},
	{"a picture to compare with", "0.1.0", func(t *testing.T, w *sample.World) {
		openShop(t, w)
		compare := func() bool {
			return sample.Result[api.PictureChanges](t, w.Box, "visual", "diff", "--image", "swatch.png", "--target", "#swatch").Same
		}
		h.Equal(t, compare(), true)
		w.Box.Run(t, "eval", "swatch.style.background = 'red'")
		h.Equal(t, compare(), false)
	}},
	{"a storage state", "0.1.0", func(t *testing.T, w *sample.World) {
		openShop(t, w)
		w.Box.Run(t, "storage", "restore", "--file", "storage.json")
		h.Contains(t, w.Box.Run(t, "eval", "[document.cookie, localStorage.cart, sessionStorage.step].join()"), "theme=dark,tea,pay")
	}},
	{"a HAR file", "0.1.0", func(t *testing.T, w *sample.World) {
		openShop(t, w) // Only the recorder's site has /price.
		w.Box.Run(t, "rules", "replay", "requests.har")
		h.Contains(t, w.Box.Run(t, "eval", "fetch('/price').then((response) => response.text())"), "12 crowns")
	}},
	{"a window layout", "0.1.0", func(t *testing.T, w *sample.World) {
		restored := sample.Result[api.WindowsResult](t, w.Box, "windows", "restore", "layout.json").Windows
		if !slices.ContainsFunc(restored, func(window api.Window) bool { return window.Width == 640 && window.Height == 480 }) {
			t.Errorf("no window has the saved size: %+v", restored)
		}
		h.Contains(t, w.Box.Run(t, "tabs"), "/shop?window")
	}},
	{"secrets.json", "0.2.0", func(t *testing.T, w *sample.World) {
		h.Equal(t, sample.Result[api.SecretsResult](t, w.Box, "secret", "list").Secrets, []api.SecretInfo{{Name: secretName, Sites: []string{sample.Shop}, Owner: "box"}})
		openShop(t, w)
		w.Box.Run(t, "fill", "label=Password", "--secret", secretName)
		h.Contains(t, w.Box.Run(t, "eval", "secret.value === '"+secretValue+"' ? 'entered' : 'another'"), "entered")
	}},
	{"isolated.json", "0.2.0", func(t *testing.T, w *sample.World) {
		h.Contains(t, w.Laptop.Fails(t, fault.NoBrowser, "--session", isolatedSession, "tabs"), "isolated browser has ended")
	}},
}

func openShop(t *testing.T, w *sample.World) {
	t.Helper()
	w.Box.Run(t, "navigate", w.URL(sample.Shop, "/shop"))
}

// anotherProfileConnects pairs by the release's pairing file, and asks for the stored profile's name.
// It goes first, while only browsers.json can tell the broker that the name is taken.
func anotherProfileConnects(t *testing.T, w *sample.World, b browser, stored database) {
	stored.Stores = map[string]map[string]json.RawMessage{"settings": {"name": stored.Stores["settings"]["name"]}}
	b.restore(t, stored)
	folder := storeCopy(t, w.Laptop)
	pairing := w.Laptop.Released(t, ".tabwire/extension/pairing.json")
	h.Check(t, os.WriteFile(filepath.Join(folder, "pairing.json"), []byte(pairing), 0o600))
	b.load(t, folder)
	if name := connected(t, w.Laptop).Name; name != "work-2" {
		t.Fatalf("another profile connects as %s: the stored name or its holder in browsers.json is lost", name)
	}
}
