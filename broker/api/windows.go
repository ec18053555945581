package api

import (
	"fmt"
	"strings"

	"tabwire/auth"
)

func arranging(spec Spec) Spec {
	spec.Group, spec.Scope = GroupTabs, auth.ScopeAct
	return spec
}

// The operations that arrange tabs and windows. A window that also holds the person's tabs is moved only with their consent.
var (
	TabsActivate = declare[None, Tab](NeedsTab, changes, trusted, arranging(Spec{
		Name: "tabs.activate", Summary: "Bring a tab to the front, for the person to see.", Args: []string{"tab"}, Unqueued: true,
	}))
	TabsMove = declare[TabsMoveParams, Tab](NeedsTab, changes, trusted, arranging(Spec{
		Name: "tabs.move", Summary: "Move a tab along its strip, or to another window.", Example: `{"index": 0}`, Args: []string{"tab"},
	}))
	TabsDuplicate = declare[None, Tab](NeedsPage, changes, trusted, arranging(Spec{
		Name: "tabs.duplicate", Summary: "Open a copy of a tab, and make it the working tab.", Args: []string{"tab"},
	}))
	TabsMute = declare[SwitchParams, Tab](NeedsTab, changes, trusted, arranging(Spec{
		Name: "tabs.mute", Summary: "Silence a tab.", Args: []string{"tab"},
	}))
	TabsDiscard = declare[None, Tab](NeedsTab, changes, trusted, arranging(Spec{
		Name: "tabs.discard", Summary: "Unload a tab's page to free memory; `reload` brings it back.", Args: []string{"tab"},
	}))

	Windows = declare[None, WindowsResult](NeedsGrant, readOnly, trusted, Spec{
		Name: "windows", Summary: "List the windows that hold your tabs.", Group: GroupTabs, Scope: auth.ScopeRead,
	})
	WindowsOpen = declare[WindowsOpenParams, PageResult](NeedsGrant, changes, untrusted, arranging(Spec{
		Name: "windows.open", Summary: "Open a tab in a new window, and make it the working tab.",
		Example: `{"url": "https://example.com", "width": 800, "height": 600}`, Args: []string{"url"},
		Timeout: navigationTimeout,
	}))
	WindowsPlace = declare[WindowsPlaceParams, WindowsResult](NeedsTab, changes, trusted, arranging(Spec{
		Name: "windows.place", Summary: "Move, resize, minimize or maximize the window that holds a tab.",
		Example: `{"width": 800, "height": 600}`, Args: []string{"tab"},
	}))
	WindowsTile = declare[WindowsTileParams, WindowsResult](NeedsGrant, changes, trusted, arranging(Spec{
		Name: "windows.tile", Summary: "Lay out your windows side by side on the main screen.",
		Example: `{"layout": "columns"}`, Args: []string{"layout"},
	}))
	WindowsSave = declare[WindowsSaveParams, Done](NeedsGrant, readOnly, trusted, Spec{
		Name: "windows.save", Summary: "Save your windows' places and URLs to a file.",
		Example: `{"file": "layout.json"}`, Args: []string{"file"}, Group: GroupTabs, Scope: auth.ScopeRead,
	})
	WindowsRestore = declare[WindowsRestoreParams, WindowsResult](NeedsGrant, changes, trusted, arranging(Spec{
		Name: "windows.restore", Summary: "Put windows back as a saved layout has them, opening those that are missing.",
		Details: "A saved window is matched to the open one with which it shares the most URLs.",
		Example: `{"file": "layout.json"}`, Args: []string{"file"}, Timeout: 2 * navigationTimeout,
	}))
)

// TabsMoveParams is the parameters of TabsMove.
type TabsMoveParams struct {
	Index  *int `json:"index,omitempty" help:"Place in the strip, from 0; -1 is the end" default:"-1" min:"-1"`
	Window int  `json:"window,omitempty" help:"A window's id, from windows"`
}

// Bounds is a window's place on the screen. What is left out stays, or is Chrome's choice.
type Bounds struct {
	Left   *int `json:"left,omitempty" help:"Screen px"`
	Top    *int `json:"top,omitempty" help:"Screen px"`
	Width  *int `json:"width,omitempty" help:"Screen px" min:"100"`
	Height *int `json:"height,omitempty" help:"Screen px" min:"100"`
}

// WindowsOpenParams is the parameters of WindowsOpen.
type WindowsOpenParams struct {
	TabsOpenParams
	Bounds
}

// WindowsPlaceParams is the parameters of WindowsPlace.
type WindowsPlaceParams struct {
	Bounds
	State string `json:"state,omitempty" help:"Instead of bounds" enum:"normal,minimized,maximized,fullscreen"`
}

// WindowsTileParams is the parameters of WindowsTile.
type WindowsTileParams struct {
	Layout string `json:"layout,omitempty" help:"How" enum:"grid,columns,rows" default:"grid"`
	All    bool   `json:"all,omitempty" help:"Include windows that also hold the person's tabs"`
}

// WindowsSaveParams is the parameters of WindowsSave.
type WindowsSaveParams struct {
	File string `json:"file" help:"Where to save it" kind:"outfile" is:"required"`
}

// WindowsRestoreParams is the parameters of WindowsRestore.
type WindowsRestoreParams struct {
	File string `json:"file" help:"A saved layout" kind:"infile" is:"required"`
}

// Window is one browser window.
type Window struct {
	ID     int    `json:"id"`
	Left   int    `json:"left"`
	Top    int    `json:"top"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	State  string `json:"state"`
	// Own says that it holds none of the person's tabs. Tabs lists the owner's.
	Own  bool     `json:"own"`
	Tabs []string `json:"tabs"`
}

// WindowsResult lists windows as they now stand.
type WindowsResult struct {
	Windows []Window `json:"windows"`
}

// Text implements Result.
func (r WindowsResult) Text() string {
	if len(r.Windows) == 0 {
		return "no window holds a tab of yours"
	}
	var lines []string
	for _, w := range r.Windows {
		whose := "the person's"
		if w.Own {
			whose = "yours"
		}
		lines = append(lines, fmt.Sprintf("window %d %dx%d at %d,%d %s, %s: %s", w.ID, w.Width, w.Height, w.Left, w.Top, w.State, whose, strings.Join(w.Tabs, " ")))
	}
	return Lines(lines...)
}
