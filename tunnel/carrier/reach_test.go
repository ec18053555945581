//go:build unix

package carrier

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTheUsersSSHConfigDecidesHowLongConnectingMayTake(t *testing.T) {
	ssh, err := exec.LookPath("ssh")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	put(t, dir+"/config", "Host slow both\nConnectTimeout 45\nHost codespace both\nProxyCommand gh cs ssh --stdio\nHost inner\nProxyJump outer\n")
	put(t, dir+"/ssh", "#!/bin/sh\nexec "+ssh+" -F "+dir+`/config "$@"`)
	for host, want := range map[string]time.Duration{
		"plain": directTimeout, "slow": 45 * time.Second, "both": 45 * time.Second, "codespace": wakeTimeout, "inner": wakeTimeout,
	} {
		if got := (Target{Kind: SSH, Name: host, Program: dir + "/ssh"}).connectTimeout(t.Context()); got != want {
			t.Errorf("%s gets %v", host, got)
		}
	}
	if args := (Target{Kind: SSH}).sshArguments(Background, wakeTimeout); !slices.Contains(args, "ConnectTimeout=120") {
		t.Error(args)
	}
}

func TestOnMacOSNoRouteNamesTheLocalNetworkPermission(t *testing.T) {
	for system, named := range map[string]bool{"darwin": true, "linux": false} {
		failure := explainRoute(system, passing("ssh failed: ssh: connect to host box port 22: No route to host"))
		if strings.Contains(failure.Hint, "Local Network") != named || !failure.Retry {
			t.Errorf("%s: %+v", system, failure)
		}
	}
	if hint := explainRoute("darwin", passing("Connection refused")).Hint; strings.Contains(hint, "Local Network") {
		t.Error(hint)
	}
}

func FuzzSSHConnectTimeout(f *testing.F) {
	f.Add("connecttimeout 45\nproxyjump a\n")
	f.Fuzz(func(t *testing.T, config string) {
		if timeout := sshConnectTimeout(config); timeout < time.Second || timeout > maxConnectTimeout {
			t.Fatal(timeout)
		}
	})
}
