//go:build unix

package wsl

import (
	"os"
	"path/filepath"
	"testing"

	"tabwire/auth/fault"
)

// standIn is a Windows whose programs are scripts, which are not on the PATH.
func standIn(t *testing.T, programs map[string]string) Windows {
	t.Helper()
	w := Windows{Root: t.TempDir()}
	t.Setenv("PATH", w.Root)
	t.Setenv("ROOT", w.Root)
	if err := os.MkdirAll(w.Root+systemFolder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, script := range programs {
		if err := os.WriteFile(filepath.Join(w.Root+systemFolder, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

// table is from a German Windows, where process 40 is WSL's relay.
const table = "\r\nAktive Verbindungen\r\n\r\n  Proto  Lokale Adresse  Remoteadresse  Status  PID\r\n" +
	"  TCP    127.0.0.1:7721    0.0.0.0:0       ABH\x99REN      40\r\n" +
	"  TCP    0.0.0.0:5432      0.0.0.0:0       ABH\x99REN      77\r\n" +
	"  TCP    127.0.0.1:8080    0.0.0.0:0       ABH\x99REN      40\r\n" +
	"  TCP    [::1]:8080        [::]:0          ABH\x99REN      78\r\n" +
	"  TCP    192.0.2.5:3000    0.0.0.0:0       ABH\x99REN      79\r\n" +
	"  TCP    127.0.0.1:3000    127.0.0.1:5100  WARTEND         0\r\n" +
	"  UDP    127.0.0.1:3000    *:*                             80\r\n"

func TestAPortIsReadyOnlyOnceWindowsLeadsToIt(t *testing.T) {
	w := standIn(t, map[string]string{"netstat.exe": "printf %s '" + table + `'
if [ -e "$ROOT/asked" ]; then echo 'TCP 127.0.0.1:3000 0.0.0.0:0 LISTENING 40'; : >"$ROOT/relayed"; fi; : >"$ROOT/asked"`})
	if err := w.AwaitRelay(t.Context(), 3000, 7721); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(w.Root + "/relayed"); err != nil {
		t.Error("it did not wait for the relay")
	}
	for _, held := range []int{5432, 8080} {
		if err := w.AwaitRelay(t.Context(), held, 7721); !fault.Is(err, fault.AddressInUse) {
			t.Errorf("port %d: %v", held, err)
		}
	}
	if err := w.AwaitRelay(t.Context(), 9000, 7000); err != nil {
		t.Error("with no relay at work:", err)
	}
	if err := w.AwaitRelay(t.Context(), 9000, 7721); !fault.Is(err, fault.Timeout) {
		t.Error("a port that is never relayed:", err)
	}
}

func TestOnlyTheGeneralIdleTimeoutKeepsADistro(t *testing.T) {
	w := standIn(t, map[string]string{"cmd.exe": `printf 'C\0:\0\r\0\n\0'`, "wslpath": `[ "$2" = C: ] && echo "$ROOT"`})
	for config, keeps := range map[string]bool{
		"[wsl2]\r\nmemory=4GB\r\n[General]\r\n# Stay up.\r\ninstanceIdleTimeout = -1\r\n": true,
		"":                         false,
		"[wsl2]\nvmIdleTimeout=-1": false,
		"[general]\n[wsl2]\ninstanceIdleTimeout=-1": false,
		"[general]\n#instanceIdleTimeout=-1":        false,
		"[general]\ninstanceIdleTimeout=60000":      false,
	} {
		if err := os.WriteFile(w.Root+"/.wslconfig", []byte(config), 0o600); err != nil || w.KeepsDistros(t.Context()) != keeps {
			t.Errorf("%q: want %t, %v", config, keeps, err)
		}
	}
}

func FuzzListenersOn(f *testing.F) {
	f.Add(table, 8080)
	f.Fuzz(func(t *testing.T, table string, port int) {
		for _, process := range listenersOn(table, port) {
			if process == "" {
				t.Fatalf("%q has a listener with no process", table)
			}
		}
	})
}
