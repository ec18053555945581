//go:build unix

package launch

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// connectPipes gives the browser descriptors 3 and 4, and a process group that killTree can end.
func connectPipes(process *exec.Cmd, browserReads, browserWrites *os.File) error {
	process.ExtraFiles = []*os.File{browserReads, browserWrites}
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func killTree(process *os.Process) {
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // The group is usually empty by now.
}

// sweepScript waits for the end of its input, gives the browser five seconds to exit, and removes what it leaves.
const sweepScript = `read -r _; n=0
while kill -0 "$1" 2>/dev/null && [ $((n += 1)) -le 50 ]; do sleep 0.1; done
kill -9 -"$1" 2>/dev/null
socket=$(readlink "$2/profile/SingletonSocket") && rm -f "$socket" "${socket%/*}/SingletonCookie" && rmdir "${socket%/*}"
rm -rf "$2" || { sleep 1; rm -rf "$2"; }`

// sweepAfterUs starts a shell that outlives this process, however that ends.
func sweepAfterUs(browser *os.Process, folder string) (dismiss func()) {
	sweeper := exec.Command("/bin/sh", "-c", sweepScript, "sh", strconv.Itoa(browser.Pid), folder)
	sweeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := sweeper.StdinPipe(); err != nil || sweeper.Start() != nil {
		return func() {} // The next browser's start removes the folder.
	}
	return func() { _, _ = sweeper.Process.Kill(), sweeper.Wait() }
}
