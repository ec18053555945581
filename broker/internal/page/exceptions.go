package page

import "tabwire/broker/api"

// This file names all that works while a tab shows a forbidden site. None of it reads that page or acts on it.

// exemptOperations are those that the gate lets run on such a tab. Their handlers still get only a guarded one.
var exemptOperations = setOf(
	// Leaving. A replay starts with a navigation, and each of its steps is judged by itself.
	"navigate", "back", "next", "replay", "tabs.close", "tabs.discard",
	// Getting past a dialog, whose text is withheld. See Tab.AnswerDialog.
	"dialog", "dialog.accept", "dialog.dismiss",
	// Asking the person to sign in there. Any other kind of handoff is refused. See Tab.StartHandoff.
	"handoff",
	// The tab as a thing in the tab strip.
	"tabs.activate", "tabs.keep", "tabs.move", "tabs.mute", "tabs.select", "windows.place",
	// Taking back what the session set up.
	"emulate.reset", "rules", "rules.remove",
)

// exemptCommands are those that a guarded tab sends to such a page.
var exemptCommands = setOf(
	// Overrides belong to the tab and outlast its page, so they are set and undone whatever it shows.
	"Emulation.clearDeviceMetricsOverride", "Emulation.setCPUThrottlingRate", "Emulation.setDeviceMetricsOverride", "Emulation.setEmulatedMedia",
	"Emulation.setLocaleOverride", "Emulation.setTimezoneOverride", "Emulation.setTouchEmulationEnabled", "Emulation.setUserAgentOverride",
	"Network.emulateNetworkConditions", "Network.setCacheDisabled", "Network.setExtraHTTPHeaders", "Network.setUserAgentOverride",
	// Letting go.
	"IO.close", "Input.setInterceptDrags", "Page.setInterceptFileChooserDialog", "Page.stopLoading",
	"Runtime.releaseObject", "Runtime.releaseObjectGroup", "Runtime.removeBinding", "cookies.undo",
	// The tab strip.
	"tabs.activate", "tabs.discard", "tabs.move", "tabs.mute",
)

// Beside these, Tab's methods in navigation.go leave the page, and Tab.ReleaseInput and Tab.CancelDrag let go of what is held.

// WorksOnForbiddenPage reports whether an operation may run on a tab whose site is forbidden.
func WorksOnForbiddenPage(op *api.Operation) bool { return exemptOperations[op.Name] }

func setOf(names ...string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
