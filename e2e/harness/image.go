package harness

import (
	"archive/tar"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// imagePath has no folder of a user's home in it, as in most images.
const imagePath = "/usr/local/bin:/usr/bin:/bin:/node_modules/.bin"

// Mounts lends a container this machine's node, python3 and libraries, and the checkout's node_modules. Each is SOURCE:TARGET:ro.
var Mounts = sync.OnceValue(func() []string {
	node := succeed(&process, exec.Command("node", "-p", "process.execPath"))
	modules, err := filepath.EvalSymlinks(filepath.Join(Root(), "node_modules"))
	Check(&process, err)
	return []string{"/usr:/host/usr:ro", node + ":/host/node:ro", modules + ":/node_modules:ro"}
})

// onceImage is the image in one engine, from its first use to the package's end.
type onceImage struct {
	once sync.Once
	name string
}

func (i *onceImage) in(t Scope, client, environment string) string {
	t.Helper()
	i.once.Do(func() {
		command := func(ctx context.Context, args ...string) *exec.Cmd {
			return exec.CommandContext(ctx, "sh", append([]string{"-c", environment + `exec "$@"`, "sh", client}, args...)...)
		}
		name := "localhost/" + uniqueName()
		imported := Finish(t, command(Context(t), "import", "--change", "ENV PATH="+imagePath, "-", name), rootFileSystem(t))
		if imported.Status != 0 {
			t.Fatalf("importing the image: %s", imported.Stderr)
		}
		i.name = name
		process.Cleanup(func() {
			ctx, cancel := context.WithTimeout(context.Background(), Timeout)
			defer cancel()
			_ = command(ctx, "rmi", "-f", name).Run()
		})
	})
	if i.name == "" {
		t.Fatalf("the image could not be made")
	}
	return i.name
}

// rootFileSystem is a tar archive, made from this machine's files alone.
func rootFileSystem(t Scope) string {
	t.Helper()
	const dev = 1000
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	add := func(header tar.Header, content string) {
		header.Size = int64(len(content))
		Check(t, archive.WriteHeader(&header))
		_, err := archive.Write([]byte(content))
		Check(t, err)
	}
	link := func(name, target string) {
		add(tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}, "")
	}
	for _, dir := range strings.Fields("bin etc etc/profile.d home usr usr/bin usr/local usr/local/bin var") {
		add(tar.Header{Typeflag: tar.TypeDir, Name: dir, Mode: 0o755}, "")
	}
	add(tar.Header{Typeflag: tar.TypeDir, Name: "root", Mode: 0o700}, "")
	add(tar.Header{Typeflag: tar.TypeDir, Name: "tmp", Mode: 0o1777}, "")
	add(tar.Header{Typeflag: tar.TypeDir, Name: "home/dev", Mode: 0o755, Uid: dev, Gid: dev}, "")
	add(tar.Header{Name: "etc/passwd", Mode: 0o644}, "root:x:0:0::/root:/bin/sh\ndev:x:1000:1000::/home/dev:/bin/sh\n")
	add(tar.Header{Name: "etc/group", Mode: 0o644}, "root:x:0:\ndev:x:1000:\n")
	add(tar.Header{Name: "etc/profile", Mode: 0o644}, "")

	busybox, err := exec.LookPath("busybox")
	Check(t, err)
	program, err := os.ReadFile(busybox)
	Check(t, err)
	add(tar.Header{Name: "bin/busybox", Mode: 0o755}, string(program))
	for applet := range strings.FieldsSeq(succeed(t, exec.Command(busybox, "--list"))) {
		if applet != "busybox" {
			link("bin/"+applet, "busybox")
		}
	}
	link("usr/bin/env", "/bin/busybox")
	link("usr/bin/node", "/host/node")
	for _, lent := range []string{"usr/lib", "usr/lib64", "usr/share", "usr/bin/python3", "usr/bin/bwrap", "usr/bin/bash"} {
		link(lent, "/host/"+lent)
	}
	link("lib", "usr/lib")
	link("lib64", "usr/lib64")
	Check(t, archive.Close())
	return packed.String()
}
