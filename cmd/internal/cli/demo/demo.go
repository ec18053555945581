// Package demo shows the whole path by running tabwire's own commands, in a throwaway browser and two throwaway homes.
package demo

import (
	"bufio"
	"bytes"
	"context"
	_ "embed" // The page.
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

const (
	screenshotName = "tabwire-demo.png"
	// timeout allows for a browser's first start on a slow machine.
	timeout = 3 * time.Minute
	// stopTimeout is how long the daemons get to end by themselves.
	stopTimeout = 20 * time.Second
)

//go:embed page.html
var page []byte

// Options configures Run.
type Options struct {
	// Headed shows the browser's window.
	Headed bool
	Out    io.Writer
}

// machine is one of the two homes, with the prompt that its commands are shown behind.
type machine struct {
	prompt, home, binary string
	out                  io.Writer
}

// Run prints each command with its output, and leaves only the screenshot behind.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tabwire-demo-")
	if err != nil {
		return fault.New(fault.FileError, "cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(dir)
	laptop := machine{"laptop$", filepath.Join(dir, "laptop"), binary, options.Out}
	devbox := machine{"devbox$", filepath.Join(dir, "devbox"), binary, options.Out}

	url, stopServing, err := servePage()
	if err != nil {
		return err
	}
	defer stopServing()
	stopBroker, err := laptop.startBroker(ctx, options.Headed)
	if err != nil {
		return err
	}
	defer stopBroker()
	defer devbox.stop(ctx)

	invite, err := laptop.run(ctx, "", "invite", "devbox")
	if err != nil {
		return err
	}
	if _, err := devbox.run(ctx, invite, "join", "-"); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"status"},
		{"navigate", url},
		{"fill", "label=Name", "Ada Lovelace"},
		{"select", "label=Seats", "4"},
		{"check", "label=By the window"},
		{"click", "text=Book", "--diff"},
		{"wait", "--text", "Booked: 4 seats by the window for Ada Lovelace."},
		{"screenshot", screenshotPath()},
	} {
		if _, err := devbox.run(ctx, "", args...); err != nil {
			return err
		}
	}
	fmt.Fprintln(options.Out, "Each devbox command crossed the SSH tunnel. To use your own Chrome, run `tabwire setup`.")
	return nil
}

// screenshotPath is in the working folder, unless that is read-only.
func screenshotPath() string {
	probe, err := os.CreateTemp(".", ".tabwire-demo-")
	if err != nil {
		if dir, err := os.MkdirTemp("", "tabwire-screenshot-"); err == nil {
			return filepath.Join(dir, screenshotName)
		}
		return screenshotName
	}
	_ = probe.Close()
	_ = os.Remove(probe.Name())
	return screenshotName
}

func servePage() (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{ReadHeaderTimeout: timeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page)
	})}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String() + "/", func() { _ = server.Close() }, nil
}

// command leaves out the variables with which the person's shell picks a session, broker or browser.
func (m machine) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, m.binary, args...)
	command.Env = append(os.Environ(), home.EnvVar+"="+m.home, "TABWIRE_SESSION=", "TABWIRE_BROKER=", "TABWIRE_BROWSER=")
	return command
}

func (m machine) show(args []string) {
	words := []string{m.prompt, "tabwire"}
	for _, arg := range args {
		words = append(words, api.ShellQuote(arg))
	}
	fmt.Fprintln(m.out, strings.Join(words, " "))
}

func (m machine) run(ctx context.Context, stdin string, args ...string) (string, error) {
	m.show(args)
	var stdout bytes.Buffer
	command := m.command(ctx, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, m.out
	err := command.Run()
	fmt.Fprintln(m.out, stdout.String())
	if err != nil {
		return "", failed(ctx, args[0])
	}
	return stdout.String(), nil
}

func failed(ctx context.Context, command string) error {
	if ctx.Err() != nil {
		return fault.From(context.Cause(ctx))
	}
	return fault.New(fault.NotConnected, "the demo stopped at `tabwire %s`", command).WithHint("The lines above say why.")
}

// startBroker returns once the broker says that it is ready.
func (m machine) startBroker(ctx context.Context, headed bool) (stop func(), err error) {
	args := []string{"broker", "--launch", "--ssh", "127.0.0.1:0", "--bridge", "127.0.0.1:0"}
	if !headed {
		args = append(args, "--headless")
	}
	m.show(args)
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	var log bytes.Buffer
	broker := m.command(life, args...)
	broker.Stderr, broker.WaitDelay = &log, stopTimeout
	stdout, err := broker.StdoutPipe()
	if err == nil {
		err = broker.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	stop = func() {
		defer time.AfterFunc(stopTimeout, kill).Stop()
		m.stop(ctx)
		_ = broker.Wait() // A failure to start is told below, and no later one matters.
	}
	giveUp := context.AfterFunc(ctx, kill)
	ready, err := bufio.NewReader(stdout).ReadString('\n')
	giveUp()
	if err != nil {
		stop()
		fmt.Fprintln(m.out, log.String())
		return nil, failed(ctx, "broker")
	}
	fmt.Fprintln(m.out, ready)
	return stop, nil
}

// stop ends the machine's daemons, also after Ctrl-C.
func (m machine) stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	_ = m.command(ctx, "stop").Run() // A daemon also ends when its home is removed.
}
