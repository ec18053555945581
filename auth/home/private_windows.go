package home

import (
	"errors"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"tabwire/auth/fault"
)

// Windows refuses to replace a file while a reader or a virus scanner has it open.
const (
	replaceTimeout = 2 * time.Second
	replacePoll    = 5 * time.Millisecond
)

// makePrivateDir gives a new folder an access list of this user and the system alone, which its files inherit.
func makePrivateDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, privateDirMode); err != nil {
		return err
	}
	account, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + account.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

func checkPrivate(file *os.File) error {
	descriptor, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return fault.File("read the permissions of", file.Name(), err)
	}
	if list, _, err := descriptor.DACL(); err == nil && list != nil && !admitsOthers(list) {
		return nil
	}
	return fault.New(fault.FileError, "%s holds a secret, and other users can access it", file.Name()).
		WithHint(`Run in cmd.exe: icacls "%[1]s" /reset && icacls "%[1]s" /inheritance:r /grant:r "%%USERNAME%%:F"`, file.Name())
}

func admitsOthers(list *windows.ACL) bool {
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			return true
		}
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE {
			continue
		}
		sid := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if sid.IsWellKnown(windows.WinWorldSid) || sid.IsWellKnown(windows.WinAuthenticatedUserSid) || sid.IsWellKnown(windows.WinBuiltinUsersSid) {
			return true
		}
	}
	return false
}

func shortSocketDir() (string, error) {
	base, err := windows.KnownFolderPath(windows.FOLDERID_LocalAppData, 0)
	if err != nil {
		return "", fault.File("find", "the local application data folder", err)
	}
	dir := filepath.Join(base, "tabwire")
	if err := makePrivateDir(dir); err != nil {
		return "", fault.File("create", dir, err)
	}
	return dir, nil
}

func replaceFile(from, to string) error {
	for deadline := time.Now().Add(replaceTimeout); ; time.Sleep(replacePoll) {
		err := os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || time.Now().After(deadline) {
			return err
		}
	}
}
