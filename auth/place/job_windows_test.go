package place

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// limits is no local, so that its address holds while Windows reads it.
var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION

func TestThisJobReadsTheLimitsOfARealOne(t *testing.T) {
	// Closing the job would end this process, so it stays open.
	job, err := windows.CreateJobObject(nil, nil)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	if err == nil {
		_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	}
	if err == nil {
		err = windows.AssignProcessToJobObject(job, windows.CurrentProcess())
	}
	if got := ThisJob(); err != nil || !got.MayLeave() || !got.EndsWithStarter() {
		t.Errorf("%#x, %v", got, err)
	}
}
