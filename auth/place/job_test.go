package place

import "testing"

func TestWhatAJobMeansForADaemon(t *testing.T) {
	for name, c := range map[string]struct {
		job            Job
		mayLeave, ends bool
	}{
		"no job":                     {0, false, false},
		"Codex's, for an MCP server": {0x2000, false, true},
		"OpenSSH's, for a login":     {0x2800, true, true},
	} {
		if c.job.MayLeave() != c.mayLeave || c.job.EndsWithStarter() != c.ends {
			t.Error(name)
		}
	}
}
