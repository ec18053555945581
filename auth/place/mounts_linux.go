package place

import (
	"fmt"

	"github.com/moby/sys/mountinfo"
)

// Mounts reads this process's mount table. It is empty without /proc.
func Mounts() (mounts []Mount) {
	table, _ := mountinfo.GetMounts(nil)
	for _, m := range table {
		mounts = append(mounts, Mount{
			Root: m.Root, Point: m.Mountpoint, Device: fmt.Sprint(m.Major, ":", m.Minor), Type: m.FSType, Source: m.Source, Options: m.VFSOptions,
		})
	}
	return mounts
}
