// Package isolated tests throwaway browsers, from a network namespace and with a person who is asked.
package isolated

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	h "tabwire/e2e/harness"
)

type P = h.P

func TestMain(m *testing.M) { h.Main(m) }

var asking = sync.OnceValue(func() *h.Stack { return h.NewStack(h.Package(), h.Options{AskConsent: true}) })

// box is an agent's machine, with a site on port 3000.
type box struct {
	*h.Island
	t        *testing.T
	requests *atomic.Int64
}

const site = "http://localhost:3000"

func stranger(t *testing.T, flags ...string) box {
	island := asking().NewIsland(t, flags...)
	return box{island, t, serve(t, island.Listen("127.0.0.1:3000"))}
}

func allowed(t *testing.T, flags ...string) box {
	b := stranger(t, flags...)
	ended := make(chan h.Output, 1)
	go func() { ended <- b.Try("access", "request", "--consent", "isolated") }()
	asking().Press(t, "Allow")
	h.Equal(t, (<-ended).Status, 0)
	asking().ClosePopup(t)
	return b
}

// serve runs a site that greets whoever ?as= has signed in, and counts its requests.
func serve(t *testing.T, listener net.Listener) *atomic.Int64 {
	var requests atomic.Int64
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		user := &http.Cookie{Name: "user", Value: r.FormValue("as")}
		if user.Value != "" {
			http.SetCookie(w, user)
		} else if known, err := r.Cookie("user"); err == nil {
			user = known
		}
		fmt.Fprintf(w, `<!doctype html><title>Hello, %s.</title><input type=file><button onclick="this.textContent = 'Pressed'">Press</button><a download=note.txt href="/?as=note">Note</a><script>let ran = 1</script>`, user.Value)
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return &requests
}

// client runs a program as `tabwire cdp --isolated --` does. It has its own deadlines.
func (b box) client(folder string, env []string, program ...string) string {
	b.t.Helper()
	command := b.Tabwire(b.t.Context(), append([]string{"cdp", "--isolated", "--"}, program...)...)
	command.Dir, command.Env = filepath.Join(h.Root(), "e2e", folder), append(command.Env, env...)
	output, err := command.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%v: %v\n%s", program, err, output)
	}
	return string(output)
}

// profiles lists the folders of the browsers that descend from a process and have a proxy.
func profiles(ancestor int) (folders []string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", ancestor))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			line, _ := os.ReadFile("/proc/" + child + "/cmdline")
			_, after, _ := strings.Cut(strings.ReplaceAll(string(line), "\x00", " "), "--user-data-dir=")
			if folder, _, _ := strings.Cut(after, " "); strings.Contains(string(line), ".tabwire.invalid") {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// awaitGone waits until no process names the folders, and they are deleted.
func awaitGone(t *testing.T, folders []string) {
	t.Helper()
	if len(folders) == 0 {
		t.Fatal("no browser ran")
	}
	for _, folder := range folders {
		h.Eventually(t, folder+" and its processes are gone", func() bool {
			lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, path := range lines {
				if line, _ := os.ReadFile(path); strings.Contains(string(line), folder) {
					return false
				}
			}
			_, err := os.Stat(filepath.Dir(folder))
			return os.IsNotExist(err)
		})
	}
}
