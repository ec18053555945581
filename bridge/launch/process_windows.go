package launch

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// connectPipes passes the pipes as inherited handles, since Windows has no descriptors 3 and 4.
func connectPipes(process *exec.Cmd, browserReads, browserWrites *os.File) error {
	handles := []syscall.Handle{syscall.Handle(browserReads.Fd()), syscall.Handle(browserWrites.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	process.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	process.Args = append(process.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	return nil
}

// killTree relies on the browser's job object, which ends its children with it.
func killTree(process *os.Process) {
	_ = process.Kill() // It has usually exited by now.
}

// sweepAfterUs leaves the folder of a killed broker's browser to the next one's start.
func sweepAfterUs(*os.Process, string) (dismiss func()) { return func() {} }
