package person

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	h "tabwire/e2e/harness"
	"tabwire/extension"
)

// desktop is a browser under a window manager, with another program beside it.
type desktop struct {
	*h.Stack
	// browser and editor are X windows.
	browser, editor string

	mu    sync.Mutex
	typed strings.Builder
}

var typedKey = regexp.MustCompile(`XmbLookupString gives 1 bytes: \(..\) "(.)"`)

func newDesktop(t h.Scope) *desktop {
	args := []string{"--window-position=0,0", "--window-size=1100,800", "--disable-gpu", "--animation-duration-scale=0", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SystemNotifications,NativeNotifications"}
	d := &desktop{Stack: h.NewStack(t, h.Options{AskConsent: true, Headed: true, BrowserArgs: args})}
	h.Start(t, d.command("openbox", "--sm-disable"))
	h.Eventually(t, "the window manager has the browser", func() bool {
		_, managed, _ := strings.Cut(d.output("xprop", "-root", "_NET_CLIENT_LIST"), "# ")
		d.browser = strings.TrimSpace(managed)
		return d.browser != ""
	})
	editor := d.command("stdbuf", "-oL", "xev", "-name", "Editor", "-geometry", "300x200+1200+400", "-event", "keyboard")
	events, err := editor.StdoutPipe()
	h.Check(t, err)
	h.Start(t, editor)
	go func() {
		for lines := bufio.NewScanner(events); lines.Scan(); {
			if key := typedKey.FindStringSubmatch(lines.Text()); key != nil {
				d.mu.Lock()
				d.typed.WriteString(key[1])
				d.mu.Unlock()
			}
		}
	}()
	d.editor = d.xdotool(t, "search", "--sync", "--onlyvisible", "--name", "^Editor$")
	return d
}

func (d *desktop) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), "DISPLAY="+d.Display)
	return command
}

// output is empty for a program that fails, as one does whose window has just closed.
func (d *desktop) output(program string, args ...string) string {
	text, _ := d.command("timeout", append([]string{fmt.Sprint(h.Timeout.Seconds()), program}, args...)...).Output()
	return strings.TrimSpace(string(text))
}

func (d *desktop) xdotool(t h.Scope, args ...string) string {
	t.Helper()
	text, err := d.command("timeout", append([]string{fmt.Sprint(h.Timeout.Seconds()), "xdotool"}, args...)...).Output()
	if err != nil {
		t.Fatalf("xdotool %v: %v", args, err)
	}
	return strings.TrimSpace(string(text))
}

// turnTo gives a window the keyboard, and waits until the extension knows.
func (d *desktop) turnTo(t *testing.T, window string) {
	t.Helper()
	d.xdotool(t, "windowactivate", "--sync", window)
	d.mu.Lock()
	d.typed.Reset()
	d.mu.Unlock()
	d.until(t, `chrome.windows.getAll().then((all) => all.some((each) => each.focused) === `+fmt.Sprint(window != d.editor)+`)`)
}

// takeTyped returns what the other program has got since it was last asked, once that ends in last.
func (d *desktop) takeTyped(t *testing.T, last string) (text string) {
	t.Helper()
	h.Eventually(t, "the editor has got the last key", func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		if text = d.typed.String(); strings.HasSuffix(text, last) {
			d.typed.Reset()
		}
		return strings.HasSuffix(text, last)
	})
	return text
}

func (d *desktop) eval(t *testing.T, js string) string {
	t.Helper()
	worker := d.Worker(t)
	defer worker.Detach()
	return worker.Eval(js)
}

func (d *desktop) until(t *testing.T, js string) {
	t.Helper()
	worker := d.Worker(t)
	defer worker.Detach()
	worker.Until(js)
}

var toast = regexp.MustCompile(`(?m)^\s+(0x[0-9a-f]+) .*\s3[5-9]\dx\d{2,3}\+\S+\s+\+1\d{3}\+-?\d+$`)

// notification waits for one on the screen, at its right edge, and returns its window.
func (d *desktop) notification(t *testing.T) (window string) {
	t.Helper()
	h.Eventually(t, "a notification is on the screen", func() bool {
		for _, found := range toast.FindAllStringSubmatch(d.output("xwininfo", "-root", "-tree"), -1) {
			if window = found[1]; strings.Contains(d.output("xwininfo", "-id", window), "IsViewable") {
				return true
			}
		}
		return false
	})
	return window
}

// clickNotification returns the approval page that a real click leads to.
func (d *desktop) clickNotification(t *testing.T) *h.View {
	t.Helper()
	h.Eventually(t, "the click opens the approval page", func() bool {
		// One that is replaced, or still sliding in, takes no click.
		d.output("xdotool", "mousemove", "--window", d.notification(t), "200", "55", "click", "1")
		return len(d.Targets(t, approvalPage)) > 0
	})
	return d.View(t, approvalPage)
}

// answer presses controls of the approval page, which then closes.
func (d *desktop) answer(t *testing.T, controls ...string) {
	t.Helper()
	page := d.clickNotification(t)
	for _, control := range controls {
		page.Click(control)
	}
	d.awaitNoApproval(t)
}

func (d *desktop) awaitNoApproval(t *testing.T) {
	t.Helper()
	h.Eventually(t, "the approval page has closed", func() bool { return len(d.Targets(t, approvalPage)) == 0 })
}

// popup opens it over the browser's window. It is closed by the end of the test.
func (d *desktop) popup(t *testing.T) *h.View {
	t.Helper()
	d.turnTo(t, d.browser)
	popup := d.OpenPopup(t)
	t.Cleanup(func() { d.closePopup(t, popup) })
	return popup
}

func (d *desktop) closePopup(t *testing.T, popup *h.View) {
	_, _ = popup.TryEval(`close()`) // It may have closed already.
	h.Eventually(t, "the popup has closed", func() bool { return len(d.Targets(t, extension.Origin+"/ui/popup.html")) == 0 })
}

// keep saves pictures where TABWIRE_TEST_PICTURES names a folder: the whole screen, with any view light and then dark.
func (d *desktop) keep(t *testing.T, name string, view *h.View) {
	t.Helper()
	dir := os.Getenv("TABWIRE_TEST_PICTURES")
	if dir == "" {
		return
	}
	if view != nil {
		view.Until(`!document.querySelector('.primary:disabled')`)
		for _, scheme := range []string{"dark", "light"} {
			view.Call("Emulation.setEmulatedMedia", P{"features": []P{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
			view.Screenshot(filepath.Join(dir, name+"-"+scheme+".png"))
		}
	}
	h.Check(t, d.command("ffmpeg", "-y", "-f", "x11grab", "-i", d.Display, "-frames:v", "1", filepath.Join(dir, name+"-screen.png")).Run())
}

// awaitMenu waits for a context menu where clickPage points.
func (d *desktop) awaitMenu(t *testing.T) {
	t.Helper()
	h.Eventually(t, "a menu is open", func() bool {
		d.output("xdotool", "mousemove", "--window", d.browser, "260", "502")
		_, window, _ := strings.Cut(d.output("xdotool", "getmouselocation"), "window:")
		return strings.Contains(d.output("xprop", "-id", window, "_NET_WM_WINDOW_TYPE"), "MENU")
	})
	d.xdotool(t, "mousemove", "--window", d.browser, "100", "500")
}
