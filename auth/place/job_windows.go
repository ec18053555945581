package place

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ThisJob is the innermost job that this process is in.
func ThisJob() Job {
	// The call takes the address as a number, so the value must not lie on a stack that may move.
	info := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	var pinner runtime.Pinner
	pinner.Pin(info)
	defer pinner.Unpin()
	if windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), nil) != nil {
		return 0
	}
	return Job(info.BasicLimitInformation.LimitFlags)
}
