package page

import (
	"cmp"
	"sync/atomic"

	"tabwire/broker/api"
)

// Emulation holds the settings of every session in a tab, merged, for SharedState.
type Emulation struct{ InForce atomic.Pointer[api.Emulation] }

// Emulated returns what is emulated in the tab.
func (t *Tab) Emulated() api.Emulation {
	return *cmp.Or(SharedState[Emulation](t).InForce.Load(), new(api.Emulation))
}
