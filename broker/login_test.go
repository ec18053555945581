package broker

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tabwire/broker/internal/server"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/link"
)

func TestTheTokenDecidesTheOwner(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	wantServed(t, r.join("other").Client, "other")
	wantServed(t, r.local(), auth.LocalOwner)
	replied := start(t.Context(), box.Client, reading)
	call := next(t, r.calls)
	if call.caller.Name != "box" || call.caller.OnBrokerSocket || call.caller.From != "tcp 127.0.0.1" || call.call.Session != "s" {
		t.Fatalf("the engine got %+v", call)
	}
	call.answer <- answer{}
	if route := next(t, replied).Route; route != (api.Route{Link: true, Broker: box.Name, Carrier: "tcp " + box.Address, Owner: "box"}) {
		t.Fatalf("the route is %+v", route)
	}
}

func TestEachHandshakeRefusesAMissingOrWrongToken(t *testing.T) {
	r := newRig(t)
	box, other := r.join("box"), r.join("other")
	refuses := func(conn *tunnel.Conn, token string) {
		t.Helper()
		open := openCall(token)
		open.Broker = box.Name
		_ = conn.Queue(tunnel.FrameOpen, open)
		_ = conn.Send(tunnel.FrameMessage, api.Request{ID: "1", Call: reading})
		wantFault(t, conn.Receive(tunnel.FrameReady, nil), fault.Unauthorized)
		_ = conn.Close()
	}
	loggedIn := must(r.tunnel(box.Token))
	for _, token := range []string{"", "wrong", box.Token + "x", auth.Hash(box.Token), r.invite("third").Secret} {
		_, err := r.tunnel(token)
		wantFault(t, err, fault.Unauthorized)
		refuses(must(loggedIn.Open()), token)
		refuses(dial(t, r.home, home.Broker), token)
		refuses(dial(t, box.Home(), home.Link), token)
	}
	localToken := must(auth.LocalToken(r.home))
	refuses(must(loggedIn.Open()), other.Token)
	refuses(must(loggedIn.Open()), localToken)
	refuses(dial(t, box.Home(), home.Link), other.Token)
	_, err := r.tunnel(localToken)
	wantFault(t, err, fault.Unauthorized)
	if len(r.calls) > 0 {
		t.Fatal("a refused call ran")
	}
	wantServed(t, box.Client, "box")
}

func TestOnlyLocalOnTheOwnSocketManages(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	for _, kind := range []api.StreamKind{api.StreamStop, api.StreamAttach, api.StreamCarrier} {
		for _, conn := range []*tunnel.Conn{must(must(r.tunnel(box.Token)).Open()), dial(t, r.home, home.Broker)} {
			_ = conn.Send(tunnel.FrameOpen, api.Open{Version: tunnel.Version, Kind: kind, Token: box.Token})
			err := conn.Receive(tunnel.FrameReady, nil)
			if err == nil {
				err = conn.Receive(tunnel.FrameMessage, nil)
			}
			wantFault(t, err, fault.AccessDenied)
			_ = conn.Close()
		}
	}
	wantServed(t, box.Client, "box")
}

func TestBadInvites(t *testing.T) {
	r := newRig(t)
	join := func(invite auth.Invite) error {
		_, err := link.Join(t.Context(), home.At(t.TempDir()), invite, "")
		return err
	}
	invite := r.invite("box")
	wrong := invite
	wrong.Secret = auth.NewSecret()
	wantFault(t, join(wrong), fault.InvalidInvite)
	impostor := invite
	impostor.Fingerprint = must(tunnel.ParseHostKey(must(tunnel.GenerateHostKey()))).Fingerprint()
	wantFault(t, join(impostor), fault.HostKeyChanged)

	results := make(chan error)
	const racers = 4
	for range racers {
		go func() { results <- join(invite) }()
	}
	won := 0
	for range racers {
		if err := next(t, results); err == nil {
			won++
		} else if message := wantFault(t, err, fault.InvalidInvite).Message; !strings.Contains(message, "already used") {
			t.Error(message)
		}
	}
	if won != 1 {
		t.Fatalf("the invite worked %d times", won)
	}
}

func TestAChangedHostKeyIsRefused(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	_ = r.Close()
	_ = r.home.Remove(hostKeyFile)
	r.startIn(Config{Home: r.home})
	wantFault(t, box.Do(t.Context(), reading).Error, fault.HostKeyChanged)
}

func TestRevokingEndsLiveStreams(t *testing.T) {
	r := newRig(t)
	box, other := r.join("box"), r.join("other")
	replied := start(t.Context(), box.Client, changing)
	call := next(t, r.calls)
	idle := must(r.tunnel(box.Token))
	if err := r.Revoke("box"); err != nil {
		t.Fatal(err)
	}
	if call.ctx.Err() == nil {
		t.Error("the call outlived the revocation")
	}
	wantFault(t, next(t, replied).Error, fault.Unauthorized)
	wantFault(t, idle.Wait(), fault.Unauthorized)
	wantFault(t, box.Do(t.Context(), reading).Error, fault.Unauthorized)
	wantServed(t, other.Client, "other")
}

func TestAnExpiringTokenEndsItsTunnel(t *testing.T) {
	r := newRig(t)
	token := must(r.server.Store.Issue("brief", auth.Terms{LifetimeSeconds: 2}))
	opened, err := r.tunnel(token)
	if err == nil { // After a stall it has expired already.
		err = opened.Wait()
	}
	if message := wantFault(t, err, fault.Unauthorized).Message; !strings.Contains(message, "expired") {
		t.Fatal(message)
	}
}

func TestFloodsNeverLockOutAValidOwner(t *testing.T) {
	r := newRig(t)
	token := must(r.server.Store.Issue("box", auth.Terms{}))
	for range server.MaxFailedLogins {
		_, err := r.tunnel("wrong")
		wantFault(t, err, fault.Unauthorized)
	}
	began := time.Now()
	if _, _ = r.tunnel("wrong"); time.Since(began) < server.FailedLoginDelay {
		t.Error("a failure past the limit was not delayed")
	}
	var silent []net.Conn
	for range server.MaxHandshakes + 1 {
		silent = append(silent, must(net.Dial("tcp", r.SSHAddr())))
		defer silent[len(silent)-1].Close()
	}
	_ = silent[0].SetDeadline(time.Now().Add(tunnel.HandshakeTimeout / 2))
	if _, err := io.ReadAll(silent[0]); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the oldest silent connection kept its place")
	}
	if _, err := r.tunnel(token); err != nil {
		t.Fatal(err)
	}
}

func TestOneOwnerAtItsStreamLimitLeavesOthersWorking(t *testing.T) {
	r := newRig(t)
	box, other := r.join("box"), r.join("other")
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for range server.MaxStreams {
		calls.Go(func() { box.Do(ctx, api.Call{Op: "wait-for-ever"}) })
		next(t, r.calls)
	}
	wantFault(t, box.Do(t.Context(), reading).Error, fault.RateLimited)
	wantServed(t, other.Client, "other")
	cancel()
	calls.Wait()
	eventually(t, "the streams are free", func() bool { return box.Do(t.Context(), api.Call{Op: "whoami"}).OK })
}

func TestOpenSSHGetsNoShellCommandOrForward(t *testing.T) {
	r := newRig(t)
	dir := t.TempDir()
	askpass, ran := filepath.Join(dir, "askpass"), filepath.Join(dir, "ran")
	if err := os.WriteFile(askpass, []byte("#!/bin/sh\necho \"$TOKEN\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	token := must(r.server.Store.Issue("box", auth.Terms{}))
	host, port, _ := net.SplitHostPort(r.SSHAddr())
	for want, attempts := range map[string][][]string{
		"offers no shell":        {{host}, {host, "touch", ran}, {"-s", host, "sftp"}, {"-W", r.BridgeAddr(), host}},
		"port forwarding failed": {{"-N", "-o", "ExitOnForwardFailure=yes", "-R", "0:" + r.BridgeAddr(), host}},
	} {
		for _, attempt := range attempts {
			command := exec.CommandContext(t.Context(), "ssh", append([]string{
				"-v", "-F", "/dev/null", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "-l", tunnel.KindToken, "-p", port,
			}, attempt...)...)
			command.Env = append(os.Environ(), "SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force", "TOKEN="+token)
			said, err := command.CombinedOutput()
			if err == nil || !strings.Contains(string(said), "Authenticated to") || !strings.Contains(string(said), want) {
				t.Errorf("ssh %v should log in and be refused: %v\n%s", attempt, err, said)
			}
		}
	}
	if _, err := os.Stat(ran); err == nil {
		t.Fatal("the command ran")
	}
}
