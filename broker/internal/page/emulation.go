package page

import (
	"sync"

	"tabwire/bridge"
	"tabwire/broker/api"
)

var emulations sync.Map

// NoteEmulation keeps what is in force in a tab.
func NoteEmulation(tab *bridge.Tab, settings api.Emulation) { emulations.Store(tab, settings) }

// Emulation returns the settings of every session in a tab, merged.
func Emulation(tab *bridge.Tab) api.Emulation {
	settings, _ := emulations.Load(tab)
	known, _ := settings.(api.Emulation)
	return known
}
