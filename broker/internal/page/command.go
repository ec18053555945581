package page

import (
	"context"
	"maps"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// pageCommands are those that a handler may send to a permitted page. Each is about one object, node, style sheet
// or frame that the handler was given, or else about the target's outermost frame. One that could show or reach
// other frames, such as a capture or input, needs a function of this package instead.
var pageCommands = setOf(
	"Accessibility.getFullAXTree", "CSS.forcePseudoState", "CSS.getMatchedStylesForNode", "CSS.getStyleSheetText",
	"DOM.describeNode", "DOM.getDocument", "DOM.pushNodesByBackendIdsToFrontend", "DOM.resolveNode", "DOMDebugger.getEventListeners",
	"Network.getCookies", "Page.createIsolatedWorld", "Page.getLayoutMetrics", "Page.getResourceContent", "Performance.getMetrics",
	"Runtime.addBinding", "Runtime.callFunctionOn", "Runtime.evaluate", "Runtime.getProperties",
	"cookies.list", "cookies.write",
)

// Target is one CDP session of a tab: its page, a cross-site frame, or a worker. Equal values are the same session.
type Target struct {
	raw *bridge.Target
	tab *Tab
}

// IsPage reports whether the target holds the main frame.
func (t Target) IsPage() bool { return t.raw.Type == bridge.TargetPage }

// HasFrames reports whether the target is a page or a frame, and no worker.
func (t Target) HasFrames() bool { return t.raw.HasFrames() }

// outermost is the frame that the target's content belongs to, or nil while that is not known.
func (t Target) outermost() *bridge.Frame {
	holder := t.raw
	for !holder.HasFrames() && holder.Parent != nil {
		holder = holder.Parent
	}
	if holder.Type == bridge.TargetPage {
		main, _ := t.tab.raw.MainFrame()
		return main
	}
	for _, frame := range t.tab.raw.Frames() {
		if frame.Target() == holder {
			return frame
		}
	}
	return nil
}

// permit checks a frame of the target, or with no id the target as a whole.
func (t Target) permit(frameID string) error {
	frame := t.tab.raw.Frame(frameID)
	if frameID == "" {
		if frame = t.outermost(); frame == nil && t.IsPage() {
			return t.tab.Permit()
		}
	}
	return Slot{frame, t.tab}.Permit()
}

func (t Target) check(method string, params any) error {
	if exemptCommands[method] {
		return nil
	}
	given, _ := params.(Params)
	if !pageCommands[method] || given["pierce"] == true {
		return errUnguarded(method)
	}
	frameID, _ := given["frameId"].(string)
	return t.permit(frameID)
}

func errUnguarded(method string) error {
	return fault.New(fault.Internal, "a handler may not send %s itself", method)
}

// Start sends a CDP command. Waiting for it ends early when a dialog opens or the tab crashes.
func (t Target) Start(method string, params any) *Pending {
	if err := t.check(method, params); err != nil {
		return bridge.Refused(err)
	}
	return t.raw.Start(method, params)
}

// StartPatiently is Start for a command that may outwait a dialog or a crash.
func (t Target) StartPatiently(method string, params any) *Pending {
	if err := t.check(method, params); err != nil {
		return bridge.Refused(err)
	}
	return t.raw.StartPatiently(method, params)
}

// Send is Start and Wait.
func (t Target) Send(ctx context.Context, method string, params, result any) error {
	return t.Start(method, params).Wait(ctx, result)
}

// Post sends a CDP command whose outcome nobody needs.
func (t Target) Post(method string, params any) {
	if t.check(method, params) == nil {
		t.raw.Post(method, params)
	}
}

// Use enables domains, in order, until their last user releases them. Their events reach a handler only through Tab.Listen.
func (t Target) Use(ctx context.Context, domains ...string) (release func(), err error) {
	if err := t.permit(""); err != nil {
		return nil, err
	}
	return t.raw.Use(ctx, domains...)
}

// Announced lists what a domain in use has announced of the permitted frames, such as their scripts.
func (t Target) Announced(domain string) (events []Event) {
	for _, raw := range t.raw.Announced(domain) {
		if event, permitted := t.tab.event(raw); permitted {
			events = append(events, event)
		}
	}
	return events
}

// StyleSheets lists the permitted frames' style sheets by id, while CSS is in use.
func (t Target) StyleSheets() map[string]StyleSheet {
	sheets := t.raw.StyleSheets()
	maps.DeleteFunc(sheets, func(_ string, sheet StyleSheet) bool { return t.permit(sheet.FrameID) != nil })
	return sheets
}
