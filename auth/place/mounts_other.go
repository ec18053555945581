//go:build !linux

package place

// Mounts is empty on this system, so the machine is the keeper of its home.
func Mounts() []Mount { return nil }
