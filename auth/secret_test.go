package auth

import (
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

func damagedForms(whole string) []string {
	return []string{"", "\n", whole[:len(whole)-2], strings.Repeat("\x00", len(whole)), whole + " # mine"}
}

func homeWith(t *testing.T, name, content string) home.Home {
	t.Helper()
	h := home.At(t.TempDir())
	if err := h.WriteFile(name, []byte(content)); err != nil {
		t.Fatal(err)
	}
	return h
}

func TestADamagedPairingSecretIsNamedAndNeverUsed(t *testing.T) {
	whole := NewSecret()
	for _, content := range damagedForms(whole) {
		secret, err := KeepPairingSecret(homeWith(t, pairingSecretFile, content))
		if secret != "" || !fault.Is(err, fault.InvalidFile) || !strings.Contains(err.Error(), pairingSecretFile) || strings.Contains(err.Error(), whole[:8]) {
			t.Errorf("%q gave %q, %v", content, secret, err)
		}
	}
	if secret, err := KeepPairingSecret(homeWith(t, pairingSecretFile, whole+"\r\n")); secret != whole || err != nil {
		t.Error(secret, err)
	}
}

func TestADamagedLocalTokenIsNamedAndThenReplaced(t *testing.T) {
	for _, content := range damagedForms(NewToken()) {
		h := homeWith(t, localTokenFile, content)
		if _, err := LocalToken(h); !fault.Is(err, fault.InvalidFile) {
			t.Errorf("%q: %v", content, err)
		}
		store, err := OpenStore(h)
		if err != nil {
			t.Fatal(err)
		}
		token, _ := LocalToken(h)
		if login, err := store.Check(token); err != nil || login.Name != LocalOwner {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAStoreWithADamagedHashDoesNotOpen(t *testing.T) {
	for _, hash := range []string{"", Hash(""), Hash("x")[:40]} {
		for _, content := range []string{
			`{"owners": [{"id": "A", "name": "ci", "tokens": [{"hash": "` + hash + `"}]}]}`,
			`{"invites": [{"owner": "ci", "hash": "` + hash + `"}]}`,
		} {
			if _, err := OpenStore(homeWith(t, storeFile, content)); !fault.Is(err, fault.InvalidFile) || !strings.Contains(err.Error(), `"ci"`) {
				t.Errorf("%s: %v", content, err)
			}
		}
	}
}

func TestAJoinedBrokerNeedsItsWholeTokenAndKey(t *testing.T) {
	damaged := []Remote{{Token: NewToken()}}
	for _, token := range damagedForms(NewToken()) {
		damaged = append(damaged, Remote{Token: token, Fingerprint: "SHA256:a"})
	}
	for _, remote := range damaged {
		if err := remote.Check(); !fault.Is(err, fault.InvalidFile) {
			t.Errorf("%+v: %v", remote, err)
		}
	}
	if err := (Remote{Token: NewToken(), Fingerprint: "SHA256:a"}).Check(); err != nil {
		t.Error(err)
	}
}
