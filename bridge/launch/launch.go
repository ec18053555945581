// Package launch starts a throwaway browser with the extension in it.
package launch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/extension"
)

const (
	// startTimeout allows for a cold start on a busy machine.
	startTimeout = 60 * time.Second
	// exitTimeout is how long the browser gets to close by itself before it is killed.
	exitTimeout = 5 * time.Second
	// maxStderrBytes is how much of the browser's last output an error shows.
	maxStderrBytes = 1 << 10
)

// Options describes the browser to start.
type Options struct {
	// Hub, if set, is waited on until the extension has connected to it.
	Hub        *bridge.Hub
	BridgePort int
	Secret     string
	Headless   bool
	// AskConsent leaves out launch mode's standing grant, so the browser behaves as a person's does.
	AskConsent bool
	// Args are further arguments, and Env further variables, for the browser.
	Args []string
	Env  []string
	// Preferences are added to the profile's. Unlike arguments, no other user can read them.
	Preferences map[string]any
	// Bare leaves the extension out. Otherwise it introduces itself with the Ticket, if there is one.
	Bare   bool
	Ticket string
}

// Browser is a running throwaway browser. It exits when this process does, however that happens,
// because it watches its debugging pipe.
type Browser struct {
	// Pipe is the browser-wide debugging connection, which no agent can reach.
	Pipe *Pipe
	// Options are those that it was started with.
	Options Options

	process *exec.Cmd
	folder  *folder
	stderr  tail
	exited  chan struct{}
	close   func() error
	// dismissSweeper ends what would remove the folder if this process were killed.
	dismissSweeper func()
}

// Start launches a browser with a temporary profile. The caller must Close it.
func Start(ctx context.Context, options Options) (*Browser, error) {
	executable, err := Find()
	if err != nil {
		return nil, err
	}
	folder, err := newFolder(executable, options.Preferences)
	if err != nil {
		return nil, fault.New(fault.FileError, "cannot make a temporary profile: %w", err)
	}
	browser := &Browser{Options: options, folder: folder, exited: make(chan struct{})}
	browser.close = sync.OnceValue(browser.shutDown)
	if err := browser.start(ctx, executable, options); err != nil {
		return nil, errors.Join(err, browser.Close())
	}
	return browser, nil
}

// Done is closed when the browser has exited.
func (b *Browser) Done() <-chan struct{} { return b.exited }

// PID is the browser's process id.
func (b *Browser) PID() int { return b.process.Process.Pid }

// Folder holds the profile, and goes with the browser.
func (b *Browser) Folder() string { return b.folder.path }

// Close ends the browser and removes its profile.
func (b *Browser) Close() error { return b.close() }

func (b *Browser) start(ctx context.Context, executable string, options Options) error {
	extensionDir := filepath.Join(b.folder.path, "extension")
	first, params := "Browser.getVersion", bridge.Params{}
	if !options.Bare {
		pairing := extension.Pairing{Port: options.BridgePort, Secret: options.Secret, Throwaway: !options.AskConsent, Ticket: options.Ticket}
		if err := extension.Write(extensionDir, pairing); err != nil {
			return err
		}
		// Branded Chrome ignores --load-extension, and every browser takes this.
		first, params = "Extensions.loadUnpacked", bridge.Params{"path": extensionDir}
	}
	var before []*bridge.Browser
	if options.Hub != nil {
		before = options.Hub.Browsers()
	}
	if err := b.spawn(executable, options); err != nil {
		return fault.New(fault.NoBrowser, "cannot start %s: %w", executable, err).WithHint("Set %s to a working browser.", BrowserVariable)
	}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := b.Pipe.Call(ctx, "", first, params, nil)
	if err == nil && options.Hub != nil {
		err = options.Hub.Await(ctx, func() bool {
			return slices.ContainsFunc(options.Hub.Browsers(), func(now *bridge.Browser) bool { return !slices.Contains(before, now) })
		})
	}
	if err != nil {
		_ = b.Close() // For its last output; Start reports a failure to close.
		return fault.New(fault.NoBrowser, "%s did not start: %w\n%s", executable, err, b.stderr.String()).
			WithHint("With no display, add --headless. To use another browser, set %s.", BrowserVariable)
	}
	return nil
}

func (b *Browser) spawn(executable string, options Options) error {
	browserReads, weWrite, err := os.Pipe()
	if err != nil {
		return err
	}
	defer browserReads.Close()
	weRead, browserWrites, err := os.Pipe()
	if err != nil {
		return errors.Join(err, weWrite.Close())
	}
	defer browserWrites.Close()
	b.Pipe = newPipe(weRead, weWrite)

	piped := []string{"--remote-debugging-pipe", "--enable-unsafe-extension-debugging"}
	if options.Bare {
		piped[1] = "--disable-extensions"
	}
	process := exec.Command(executable, append(piped, Arguments(b.folder.path, options)...)...)
	process.Env = append(os.Environ(), options.Env...)
	if runtime.GOOS == "linux" {
		// Chromium keeps crash reports and caches outside the profile.
		process.Env = append(process.Env, "XDG_CONFIG_HOME="+b.folder.path, "XDG_CACHE_HOME="+b.folder.path)
	}
	process.Stderr = &b.stderr
	process.WaitDelay = exitTimeout
	if err := connectPipes(process, browserReads, browserWrites); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process, b.dismissSweeper = process, sweepAfterUs(process.Process, b.folder.path)
	go func() {
		_ = process.Wait() // How it exited changes nothing about the clean-up.
		close(b.exited)
	}()
	return nil
}

// Arguments are those of a throwaway browser whose profile lies in folder.
func Arguments(folder string, options Options) []string {
	args := []string{
		"--user-data-dir=" + filepath.Join(folder, "profile"),
		"--no-first-run", "--no-default-browser-check", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-quic", "--disable-breakpad", "--password-store=basic", "--use-mock-keychain",
		"--window-size=1280,900",
	}
	if options.Headless {
		args = append(args, "--headless", "--mute-audio")
	}
	if os.Geteuid() == 0 {
		// Chromium refuses to run as root with its sandbox on.
		args = append(args, "--no-sandbox")
	}
	return append(append(args, options.Args...), "about:blank")
}

func (b *Browser) shutDown() error {
	if b.Pipe != nil {
		// The browser exits when its pipe closes.
		b.Pipe.close()
	}
	if b.process != nil {
		select {
		case <-b.exited:
		case <-time.After(exitTimeout):
		}
		killTree(b.process.Process)
		<-b.exited
		defer b.dismissSweeper()
	}
	return b.folder.remove()
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	last []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, p...)
	t.last = t.last[max(len(t.last)-maxStderrBytes, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.last))
}
