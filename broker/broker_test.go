package broker

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/tunnel/link"
)

func TestRacingStartsLeaveOneOfEach(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	box.link.Close()
	_ = r.Close()
	for _, begin := range []func() (func(), error){
		func() (func(), error) {
			b, err := Start(context.Background(), Config{Home: r.home, engine: r.fakeEngine})
			return func() { _ = b.Close() }, err
		},
		func() (func(), error) {
			l, err := link.Start(context.Background(), link.Config{Home: box.Home()})
			return func() { l.Close() }, err
		},
	} {
		const racers = 8
		results, won := make(chan error), 0
		for range racers {
			go func() {
				end, err := begin()
				if err == nil {
					t.Cleanup(end)
				}
				results <- err
			}()
		}
		for range racers {
			if err := next(t, results); err == nil {
				won++
			} else if !errors.Is(err, home.ErrRunning) {
				t.Error(err)
			}
		}
		if won != 1 {
			t.Fatalf("%d daemons started", won)
		}
	}
	wantServed(t, box.Client, "box")
}

func TestAHeldPortIsNamed(t *testing.T) {
	t.Parallel()
	holder := must(net.Listen("tcp", "127.0.0.1:0"))
	defer holder.Close()
	h, held := home.At(t.TempDir()), holder.Addr().String()
	for flag, config := range map[string]Config{"--ssh": {SSHAddr: held, BridgeAddr: "0"}, "--bridge": {SSHAddr: "0", BridgeAddr: held}} {
		config.Home = h
		_, err := Start(t.Context(), config)
		if got := wantFault(t, err, fault.AddressInUse); !strings.Contains(got.Message, held) || !strings.Contains(got.Hint, flag) {
			t.Errorf("%+v", got)
		}
	}
}

func TestAStaleSocketInALongHomeIsReplaced(t *testing.T) {
	r := newRig(t)
	h := home.At(filepath.Join(t.TempDir(), strings.Repeat("long", 30)))
	stale := must(h.Listen(home.Broker.Socket()))
	stale.(*net.UnixListener).SetUnlinkOnClose(false)
	_ = stale.Close()
	r.startIn(Config{Home: h, SSHAddr: Off, BridgeAddr: "0"})
	wantServed(t, r.local(), auth.LocalOwner)
	if running := must(ReadRunning(h)); running != (Running{PID: os.Getpid(), SSH: Off, Bridge: r.BridgeAddr()}) {
		t.Fatalf("%+v", running)
	}
}

func TestSecretsThatOthersCanReadAreRefused(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	_ = r.Close()
	for _, name := range []string{hostKeyFile, "owners.json", "local.token"} {
		_ = os.Chmod(r.home.Path(name), 0o644)
		_, err := Start(t.Context(), Config{Home: r.home, engine: r.fakeEngine})
		if hint := wantFault(t, err, fault.FileError).Hint; !strings.Contains(hint, "chmod 600 '"+r.home.Path(name)) {
			t.Error(hint)
		}
		_ = os.Chmod(r.home.Path(name), 0o600)
	}
	_ = os.Chmod(box.Home().Path("brokers.json"), 0o640)
	wantFault(t, box.Do(t.Context(), reading).Error, fault.FileError)
}

func TestAProgramThatIsNoBrokerIsNamed(t *testing.T) {
	r := newRig(t)
	other := must(net.Listen("tcp", "127.0.0.1:0"))
	defer other.Close()
	go home.Accept(other, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		_ = conn.Close()
	})
	invite := r.invite("box")
	invite.Address = other.Addr().String()
	_, err := link.Join(t.Context(), home.At(t.TempDir()), invite, "")
	if message := wantFault(t, err, fault.NotConnected).Message; !strings.Contains(message, invite.Address) {
		t.Fatal(message)
	}
}

func TestSeveralBrokersAreChosenByName(t *testing.T) {
	r := newRig(t)
	first := r.Broker
	box := r.join("at-first")
	wantServed(t, box.Client, "at-first")
	r.startIn(Config{Home: home.At(t.TempDir()), SSHAddr: "0", BridgeAddr: "0"})
	second := must(link.Join(t.Context(), box.Home(), r.invite("at-second"), ""))
	named := func(name string) *client.Client {
		return must(client.New(client.Options{Home: box.Home(), Broker: name, NoStart: true}))
	}
	wantServed(t, named(""), "at-second")
	wantServed(t, named(box.Name), "at-first")
	wantServed(t, box.Client, "at-first") // A client keeps to the broker that it began with.
	if hint := wantFault(t, named("nope").Do(t.Context(), reading).Error, fault.NotConnected).Hint; !strings.Contains(hint, second.Name) {
		t.Error(hint)
	}
	if err := box.Forget(t.Context(), box.Name); err != nil {
		t.Fatal(err)
	}
	eventually(t, "its tunnel is gone", func() bool { return !first.Owners().Owners[1].Connected })
	wantServed(t, named(""), "at-second")
}

func TestBadTermsAreRefused(t *testing.T) {
	r := newRig(t)
	for _, params := range []api.InviteParams{
		{Owner: "local"}, {Owner: "a b"}, {Owner: "\x1b[31m"}, {Owner: "a", Address: "no-port"},
		{Owner: "a", TokenTerms: api.TokenTerms{Scope: []string{"root"}}}, {Owner: "a", TokenTerms: api.TokenTerms{Lifetime: 5}},
	} {
		_, err := r.Invite(params)
		wantFault(t, err, fault.InvalidParams)
	}
	wantFault(t, r.Revoke("nobody"), fault.UnknownHandle)
	wantFault(t, r.Revoke(auth.LocalOwner), fault.InvalidParams)
}
