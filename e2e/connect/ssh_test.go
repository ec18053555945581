package connect

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// sshBox is a machine behind OpenSSH's sshd, which forbids forwarding and whose shell is noisy.
type sshBox struct {
	*h.Machine
	dir    string
	logins atomic.Int64
}

func put(t *testing.T, path, content string) {
	t.Helper()
	h.Check(t, os.WriteFile(path, []byte(content), 0o700))
}

func newSSHBox(t *testing.T, passphrase string) *sshBox {
	box := &sshBox{Machine: h.NewMachine(t), dir: h.TempDir(t)}
	for key, phrase := range map[string]string{"host": "", "user": passphrase} {
		h.Check(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", phrase, "-f", box.dir+"/"+key).Run())
	}
	put(t, box.dir+"/banner", "Authorized use only\n")
	for _, name := range []string{".bashrc", ".zshenv"} {
		put(t, box.Dir+"/"+name, `echo "Welcome to the box"; echo "a warning" >&2; echo $$ >"$HOME/carrier.pid"; printf 'no newline'`)
	}
	put(t, box.dir+"/sshd_config", fmt.Sprintf(`HostKey %[1]s/host
AuthorizedKeysFile %[1]s/user.pub
Banner %[1]s/banner
DisableForwarding yes
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
SetEnv HOME=%[2]s BASH_ENV=%[2]s/.bashrc
`, box.dir, box.Dir))
	if os.Getuid() == 0 {
		h.Check(t, os.MkdirAll("/run/sshd", 0o755)) // As root it insists on this folder, which its service would make.
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go home.Accept(listener, func(conn net.Conn) {
		defer conn.Close()
		box.logins.Add(1)
		socket, _ := conn.(*net.TCPConn).File()
		defer socket.Close()
		sshd := exec.Command("/usr/sbin/sshd", "-i", "-f", box.dir+"/sshd_config", "-E", box.dir+"/log")
		sshd.Stdin, sshd.Stdout = socket, socket
		if err := sshd.Start(); err != nil {
			t.Error(err)
			return
		}
		go func() { _ = sshd.Wait() }()
	})
	// The user's config asks for all that must not happen. Were any of it heeded, ssh would fail or garble the stream.
	put(t, box.dir+"/config", fmt.Sprintf(`Host devbox
HostName 127.0.0.1
Port %[2]d
IdentityFile %[1]s/user
IdentityAgent none
UserKnownHostsFile %[1]s/known_hosts
StrictHostKeyChecking accept-new
RequestTTY force
RemoteCommand tmux attach
RemoteForward 0 127.0.0.1:%[2]d
ExitOnForwardFailure yes
`, box.dir, listener.Addr().(*net.TCPAddr).Port))
	ssh, err := exec.LookPath("ssh")
	h.Check(t, err)
	put(t, box.dir+"/ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s/config \"$@\"\n", ssh, box.dir))
	return box
}

// from is the laptop with this box in its ssh config.
func (box *sshBox) from(laptop *h.Machine, env ...string) *h.Machine {
	return &h.Machine{Home: laptop.Home, Dir: laptop.Dir, Env: append(env, "PATH="+box.dir+":"+os.Getenv("PATH"))}
}

func TestAttachThroughOpenSSH(t *testing.T) {
	t.Parallel()
	box := newSSHBox(t, "")
	laptop := box.from(h.Shared().Local)
	h.Contains(t, laptop.Run(t, "attach", "ssh://devbox", "--binary", h.Binary()), "attached ssh://devbox as devbox (installed")
	t.Cleanup(func() { _ = h.Shared().Revoke("devbox") })
	agent := box.Agent(t)
	agent.Navigate(h.NewSite(t).Page("<title>Over SSH</title>"))
	h.Equal(t, h.CutCarrier(box.Machine), true) // It also shows that the noisy start-up file ran.
	awaitBroker(t, box.Machine)
	h.Equal(t, agent.Eval("document.title"), "Over SSH")
	h.Equal(t, h.Call(agent, api.Status, nil).From, "ssh://devbox")
	h.Contains(t, laptop.Fails(t, fault.InvalidParams, "attach", "ssh://other@devbox"), "--owner")
}

func TestARefusedLoginIsNotRepeated(t *testing.T) {
	t.Parallel()
	box := newSSHBox(t, "")
	laptop := box.from(setUp(t))
	laptop.Run(t, "attach", "ssh://devbox")
	h.Check(t, os.Remove(box.dir+"/user.pub"))
	h.CutCarrier(box.Machine)
	h.Eventually(t, "the attachment stops", func() bool { return ownerOf(t, laptop, "devbox").Attachment.State == api.AttachmentStopped })
	laptop.Run(t, "stop")
	h.Contains(t, laptop.Run(t, "owners"), "devbox: ssh://devbox stopped", "Permission denied", "tabwire attach")
	laptop.Run(t, "stop")
	h.Equal(t, box.logins.Load(), 2)
}

func TestALoginThatPromptsWorksInTheForeground(t *testing.T) {
	t.Parallel()
	box := newSSHBox(t, "open sesame")
	put(t, box.dir+"/askpass", "#!/bin/sh\necho open sesame\n")
	laptop := box.from(setUp(t), "SSH_ASKPASS="+box.dir+"/askpass", "SSH_ASKPASS_REQUIRE=force")
	h.Contains(t, laptop.Fails(t, fault.LoginFailed, "attach", "ssh://devbox"), "--foreground")

	attach := laptop.Command(h.Context(t), h.Binary(), "attach", "ssh://devbox", "--foreground")
	stdout, err := attach.StdoutPipe()
	h.Check(t, err)
	h.Check(t, attach.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	h.Contains(t, line, "attached ssh://devbox as devbox")
	awaitBroker(t, box.Machine)
	h.Equal(t, h.CutCarrier(box.Machine), true)
	awaitBroker(t, box.Machine)
	h.Check(t, attach.Process.Signal(os.Interrupt))
	h.Check(t, attach.Wait())
	h.Eventually(t, "it is detached", func() bool {
		owner := ownerOf(t, laptop, "devbox")
		return !owner.Connected && owner.Attachment == nil
	})
}
