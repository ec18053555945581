package broker

import (
	"context"
	"encoding/json"
	"net"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
	"tabwire/tunnel"
	"tabwire/tunnel/link"
)

// These tests run the whole transport, with a fake in the place of the gate and the browser.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testTimeout = 30 * time.Second

// changing must run at most once; reading may run again.
var (
	changing = api.Call{Op: api.SessionEnd.Name}
	reading  = api.Call{Op: api.Status.Name}
)

// arrived is a call that waits in the fake engine for the test to answer it.
type arrived struct {
	ctx    context.Context
	caller session.Caller
	call   api.Call
	files  []*spool.File
	answer chan<- answer
}

type answer struct {
	text  string
	files []*spool.File
}

type fakeEngine struct {
	calls    chan arrived
	holds    chan string
	releases chan bool
}

// Call answers the operation "whoami" by itself.
func (f *fakeEngine) Call(ctx context.Context, caller session.Caller, call api.Call, files []*spool.File) (api.Outcome, []*spool.File) {
	if call.Op == "whoami" {
		return api.Outcome{OK: true, Text: caller.Name}, nil
	}
	answered := make(chan answer, 1)
	f.calls <- arrived{ctx, caller, call, files, answered}
	select {
	case a := <-answered:
		return api.Outcome{OK: true, Text: a.text}, a.files
	case <-ctx.Done():
		return api.Failed(ctx.Err()), nil
	}
}

func (f *fakeEngine) Hold(_ session.Caller, name string) (func(bool), error) {
	f.holds <- name
	return func(end bool) { f.releases <- end }, nil
}

func (*fakeEngine) EndOwner(string) {}

type rig struct {
	*Broker
	*fakeEngine
	t testing.TB
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	const room = 1024
	r := &rig{t: t, fakeEngine: &fakeEngine{calls: make(chan arrived, room), holds: make(chan string, room), releases: make(chan bool, room)}}
	r.startIn(Config{Home: home.At(t.TempDir()), SSHAddr: "127.0.0.1:0", BridgeAddr: "127.0.0.1:0"})
	return r
}

func (r *rig) startIn(config Config) {
	r.t.Helper()
	config.engine = r.fakeEngine
	started := must(Start(context.Background(), config))
	r.Broker = started
	r.t.Cleanup(func() { _ = started.Close() })
}

// far is an agent's machine, whose way to the broker can be cut.
type far struct {
	*client.Client
	auth.Remote
	link *link.Link

	mu    sync.Mutex
	conns []net.Conn
}

func (r *rig) invite(owner string) auth.Invite {
	return must(auth.ParseInvite(must(r.Invite(api.InviteParams{Owner: owner})).Invite))
}

func (r *rig) join(owner string) *far { return r.joinBy(r.invite(owner)) }

func (r *rig) joinBy(invite auth.Invite) *far {
	f, h, target := &far{}, home.At(r.t.TempDir()), invite.Address
	proxy := must(net.Listen("tcp", "127.0.0.1:0"))
	r.t.Cleanup(func() { _ = proxy.Close(); f.cut() })
	go home.Accept(proxy, func(near net.Conn) {
		other, err := net.Dial("tcp", target)
		if err != nil {
			_ = near.Close()
			return
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.conns = append(f.conns, near, other)
		go tunnel.Splice(near, other)
	})
	invite.Address = proxy.Addr().String()
	f.Remote = must(link.Join(r.t.Context(), h, invite, ""))
	f.Client = must(client.New(client.Options{Home: h, NoStart: true, Session: "s"}))
	f.startLink(r.t)
	return f
}

func (f *far) startLink(t testing.TB) {
	f.link = must(link.Start(context.Background(), link.Config{Home: f.Home()}))
	t.Cleanup(f.link.Close)
}

func (f *far) cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, conn := range f.conns {
		_ = conn.Close()
	}
	f.conns = nil
}

func (r *rig) local() *client.Client {
	return must(client.New(client.Options{Home: r.home, NoStart: true}))
}

// tunnel logs in as a link would, and leaves the streams to the test.
func (r *rig) tunnel(token string) (*tunnel.Session, error) {
	login := tunnel.Client{Fingerprint: r.server.HostKey.Fingerprint(), Credential: tunnel.Credential{Kind: tunnel.KindToken, Secret: token}}
	opened, err := login.Connect(r.t.Context(), must(net.Dial("tcp", r.SSHAddr())), nil)
	if err == nil {
		r.t.Cleanup(opened.Close)
	}
	return opened, err
}

func dial(t *testing.T, h home.Home, daemon home.Daemon) *tunnel.Conn {
	conn := tunnel.NewConn(must(h.Dial(t.Context(), daemon.Socket())))
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(testTimeout))
	return conn
}

func openCall(token string) api.Open {
	return api.Open{Version: tunnel.Version, Kind: api.StreamCall, Token: token}
}

func start(ctx context.Context, c *client.Client, call api.Call) <-chan client.Reply {
	replied := make(chan client.Reply, 1)
	go func() { replied <- c.Do(ctx, call) }()
	return replied
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(testTimeout):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testTimeout); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantFault(t *testing.T, err error, code fault.Code) fault.Error {
	t.Helper()
	got := fault.From(err)
	if got == nil || got.Code != code || got.Hint == "" {
		t.Fatalf("got %s, want %s with a hint", must(json.Marshal(got)), code)
	}
	return *got
}

func wantServed(t *testing.T, c *client.Client, owner string) {
	t.Helper()
	if reply := c.Do(t.Context(), api.Call{Op: "whoami"}); reply.Text != owner {
		t.Fatalf("got %q and %v, want %q", reply.Text, reply.Error, owner)
	}
}
