package place

// Job is the limits of a Windows job object, in which a program may keep all that it starts.
// It is zero for a process in no job, and on other systems.
type Job uint32

// The flags of JOBOBJECT_BASIC_LIMIT_INFORMATION.
const (
	jobBreakawayOK Job = 0x0800
	jobKillOnClose Job = 0x2000
)

// MayLeave reports whether a child may be started outside the job. Where it may not, asking for that fails the start.
func (j Job) MayLeave() bool { return j&jobBreakawayOK != 0 }

// EndsWithStarter reports whether Windows kills the job's processes when the program that made it ends.
func (j Job) EndsWithStarter() bool { return j&jobKillOnClose != 0 }
