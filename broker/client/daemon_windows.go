package client

import (
	"syscall"

	"golang.org/x/sys/windows"

	machine "tabwire/auth/place"
)

// detached gives a daemon a hidden console of its own, which the commands that it runs share.
// It also leaves this process's job where that is allowed, or it might be killed with this process.
func detached() *syscall.SysProcAttr {
	flags := uint32(windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP)
	if machine.ThisJob().MayLeave() {
		flags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	return &syscall.SysProcAttr{CreationFlags: flags}
}
