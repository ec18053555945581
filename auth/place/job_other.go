//go:build !windows

package place

// ThisJob is the job that this process is in.
func ThisJob() Job { return 0 }
