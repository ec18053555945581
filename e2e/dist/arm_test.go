//go:build dist

package dist

import (
	"crypto/rand"
	"os"
	"runtime"
	"strconv"
	"testing"

	h "tabwire/e2e/harness"
)

// emulated runs its arguments where uname says aarch64 and the kernel hands that machine's programs to qemu.
// The handler is registered in a user namespace, so the real machine's stay as they are. That needs Linux 6.7.
const emulated = `mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register && exec "$@"`

func TestTheArm64BuildWorksAsAFarSide(t *testing.T) {
	h.Equal(t, runtime.GOARCH, "amd64")
	stack, far, bin := h.Shared(), h.NewMachine(t), h.TempDir(t)
	h.WriteProgram(t, bin+"/uname", "#!/bin/sh\n/bin/uname \"$@\" | sed s/x86_64/aarch64/\n")
	prefix := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", emulated, "sh", "env", "HOME=" + far.Dir, "PATH=" + bin + ":/usr/bin:/bin"}
	attach := append([]string{"attach", "--binary", unpacked() + "/tabwire-linux-arm64", "--owner", "arm", "--"}, prefix...)
	h.Contains(t, stack.Local.Run(t, attach...), "installed tabwire for linux/arm64")
	t.Cleanup(func() { _ = stack.Revoke("arm") })
	tabwire := func(args ...string) string {
		return run(t, inHome(t, far.Dir, append([]string{"qemu-aarch64-static", far.Dir + "/.tabwire/bin/tabwire"}, args...)...))
	}
	h.Contains(t, tabwire("version"), "arm64")
	h.Contains(t, tabwire("navigate", h.OnHost("shop.test", h.NewSite(t).Page(`<title>From arm64</title><input type=file>`))), "From arm64")

	content := make([]byte, 2<<20)
	_, _ = rand.Read(content)
	h.Check(t, os.WriteFile(far.Dir+"/sent.bin", content, 0o600))
	tabwire("upload", "input", "sent.bin")
	h.Contains(t, tabwire("eval", "document.querySelector('input').files[0].size"), strconv.Itoa(len(content)))
	tabwire("screenshot", "page.png")
	h.Equal(t, read(t, far.Dir, "page.png")[1:4], "PNG")
}
