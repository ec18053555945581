package harness

import (
	"context"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"tabwire/auth"
	"tabwire/auth/fault"
)

// socketMakerVariable turns a test binary into the process that makes an island's sockets.
const socketMakerVariable = "TABWIRE_TEST_SOCKET_MAKER"

// Island is an attached machine in a network namespace that has nothing but loopback.
// Its servers run in the test's own process, on sockets that were made inside.
type Island struct {
	*Machine

	t     Scope
	enter []string
	mu    sync.Mutex
	maker *net.UnixConn
}

// NewIsland attaches a new island, with any further flags of `attach`. Its owner ends with the test.
func (s *Stack) NewIsland(t Scope, flags ...string) *Island {
	t.Helper()
	self, err := os.Executable()
	Check(t, err)
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	Check(t, err)
	ours, theirs := os.NewFile(uintptr(pair[0]), ""), os.NewFile(uintptr(pair[1]), "")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	command := exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec "$0"`, self)
	command.Env, command.Stdin, command.Stderr = append(os.Environ(), socketMakerVariable+"=1"), theirs, os.Stderr
	maker := Start(t, command)
	island := &Island{
		Machine: NewMachine(t), t: t, maker: conn.(*net.UnixConn),
		enter: []string{"nsenter", "--target", strconv.Itoa(maker.Pid), "--user", "--net", "--preserve-credentials"},
	}
	_ = island.socket(syscall.AF_INET).Close() // Its answer shows that the namespace is there to enter.
	island.Owner = auth.PlainName(island.Dir)
	// The stack's broker runs inside the test's binary, which is no tabwire.
	args := append(append([]string{"attach", "--binary", Binary(), "--owner", island.Owner}, flags...), "--")
	s.Local.Run(t, append(append(args, island.enter...), CarrierPrefix(island.Machine)...)...)
	t.Cleanup(func() { _ = s.Revoke(island.Owner) })
	return island
}

// CarrierPrefix runs its arguments on the machine, with a short PATH, and leaves the carrier's process id there.
func CarrierPrefix(far *Machine) []string {
	return []string{"env", "HOME=" + far.Dir, "PATH=/usr/bin:/bin", "sh", "-c", `echo $$ >"$HOME/carrier.pid"; exec "$@"`, "sh"}
}

// CutCarrier kills the far end of a carrier that CarrierPrefix started.
func CutCarrier(far *Machine) bool {
	text, _ := os.ReadFile(far.Dir + "/carrier.pid")
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return err == nil && os.Remove(far.Dir+"/carrier.pid") == nil && syscall.Kill(pid, syscall.SIGKILL) == nil
}

// makeSockets answers each byte on stdin, an address family, with a new socket.
func makeSockets() {
	for family := make([]byte, 1); ; {
		if n, _ := syscall.Read(0, family); n != 1 {
			os.Exit(0)
		}
		socket, err := syscall.Socket(int(family[0]), syscall.SOCK_STREAM, 0)
		if err != nil || syscall.Sendmsg(0, family, syscall.UnixRights(socket), nil, 0) != nil || syscall.Close(socket) != nil {
			os.Exit(1)
		}
	}
}

func (i *Island) socket(family byte) *os.File {
	i.mu.Lock()
	defer i.mu.Unlock()
	_, err := i.maker.Write([]byte{family})
	Check(i.t, err)
	control := make([]byte, syscall.CmsgSpace(4))
	_, _, _, _, err = i.maker.ReadMsgUnix(make([]byte, 1), control)
	Check(i.t, err)
	messages, err := syscall.ParseSocketControlMessage(control)
	Check(i.t, err)
	sockets, err := syscall.ParseUnixRights(&messages[0])
	Check(i.t, err)
	return os.NewFile(uintptr(sockets[0]), "")
}

func (i *Island) socketFor(address string) (*os.File, syscall.Sockaddr) {
	parsed := netip.MustParseAddrPort(address)
	if parsed.Addr().Is6() {
		return i.socket(syscall.AF_INET6), &syscall.SockaddrInet6{Port: int(parsed.Port()), Addr: parsed.Addr().As16()}
	}
	return i.socket(syscall.AF_INET), &syscall.SockaddrInet4{Port: int(parsed.Port()), Addr: parsed.Addr().As4()}
}

// Listen opens a port on the island, such as "[::1]:3000".
func (i *Island) Listen(address string) net.Listener {
	i.t.Helper()
	socket, at := i.socketFor(address)
	defer socket.Close()
	Check(i.t, syscall.SetsockoptInt(int(socket.Fd()), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	Check(i.t, syscall.Bind(int(socket.Fd()), at))
	Check(i.t, syscall.Listen(int(socket.Fd()), syscall.SOMAXCONN))
	listener, err := net.FileListener(socket)
	Check(i.t, err)
	i.t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// Dial connects to a port of the island from inside.
func (i *Island) Dial(address string) (net.Conn, error) {
	socket, to := i.socketFor(address)
	defer socket.Close()
	if err := syscall.Connect(int(socket.Fd()), to); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}

// Try runs the tabwire that attach installed, inside the namespace.
func (i *Island) Try(args ...string) Output { return Finish(i.t, i.Tabwire(Context(i.t), args...), "") }

// Tabwire is the command that Try runs.
func (i *Island) Tabwire(ctx context.Context, args ...string) *exec.Cmd {
	return i.Command(ctx, i.enter[0], slices.Concat(i.enter[1:], []string{i.Home.Path("bin", "tabwire")}, args)...)
}

// Run is Try that must succeed. It returns the output with its notes.
func (i *Island) Run(args ...string) string {
	i.t.Helper()
	output := i.Try(args...)
	if output.Status != 0 {
		i.t.Fatalf("%v: %+v", args, output)
	}
	return output.Stdout + output.Stderr
}

// Fails is Try that must fail with that code. It returns the error, its hint and any notes.
func (i *Island) Fails(code fault.Code, args ...string) string {
	i.t.Helper()
	output := i.Try(args...)
	if output.Status != code.Meaning().Exit || !strings.Contains(output.Stderr, "error "+string(code)+":") {
		i.t.Fatalf("%v should fail with %s: %+v", args, code, output)
	}
	return output.Stderr
}
