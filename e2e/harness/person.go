package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"tabwire/bridge"
	"tabwire/bridge/launch"
	"tabwire/extension"
)

// View is a page, a popup or the extension's worker, reached over the launched browser's own
// debugging pipe. Through it a test plays the person, apart from anything that agents can reach.
type View struct {
	t       Scope
	pipe    *launch.Pipe
	Session string
	// TargetID is Chrome's id of what the view shows.
	TargetID string
}

// TargetInfo is one of the browser's targets.
type TargetInfo struct {
	TargetID, Type, URL string
	Attached            bool
}

// Targets lists the browser's targets whose URL starts with prefix.
func (s *Stack) Targets(t Scope, prefix string) []TargetInfo {
	t.Helper()
	var all struct{ TargetInfos []TargetInfo }
	Check(t, s.Launched().Pipe.Call(Context(t), "", "Target.getTargets", nil, &all))
	var matching []TargetInfo
	for _, target := range all.TargetInfos {
		if strings.HasPrefix(target.URL, prefix) {
			matching = append(matching, target)
		}
	}
	return matching
}

// View waits for a target whose URL starts with prefix, and attaches to it.
func (s *Stack) View(t Scope, prefix string) *View {
	t.Helper()
	view := &View{t: t, pipe: s.Launched().Pipe}
	Eventually(t, "the browser shows "+prefix, func() bool {
		targets := s.Targets(t, prefix)
		if len(targets) == 0 {
			return false
		}
		var attached struct{ SessionID string }
		err := view.pipe.Call(Context(t), "", "Target.attachToTarget", bridge.Params{"targetId": targets[0].TargetID, "flatten": true}, &attached)
		view.Session, view.TargetID = attached.SessionID, targets[0].TargetID
		return err == nil
	})
	return view
}

// Worker is the extension's service worker, where a test can call chrome.tabs as the person would use the tab strip.
func (s *Stack) Worker(t Scope) *View { return s.View(t, extension.Origin+"/worker/") }

const popupURL = extension.Origin + "/ui/popup.html"

// OpenPopup opens the extension's real popup, as a click on its icon does.
func (s *Stack) OpenPopup(t Scope) *View {
	t.Helper()
	worker := s.Worker(t)
	defer worker.Detach()
	Eventually(t, "the popup opens", func() bool {
		_, _ = worker.TryEval("chrome.action.openPopup()") // It fails while a popup is open or closing.
		return len(s.Targets(t, popupURL)) > 0
	})
	return s.View(t, popupURL)
}

// ClosePopup closes the popup, which while it is open draws itself again for every call.
func (s *Stack) ClosePopup(t Scope) {
	t.Helper()
	s.CloseTargets(t, popupURL)
}

// CloseTargets closes the pages whose URL starts with prefix, and waits until they are gone.
func (s *Stack) CloseTargets(t Scope, prefix string) {
	t.Helper()
	Eventually(t, "the browser shows no "+prefix, func() bool {
		pages := slices.DeleteFunc(s.Targets(t, prefix), func(target TargetInfo) bool { return target.Type != "page" })
		for _, page := range pages {
			// It fails for a page that is closing already.
			_ = s.Launched().Pipe.Call(Context(t), "", "Target.closeTarget", bridge.Params{"targetId": page.TargetID}, nil)
		}
		return len(pages) == 0
	})
}

// Press clicks controls of the popup, in turn.
func (s *Stack) Press(t Scope, controls ...string) {
	t.Helper()
	popup := s.OpenPopup(t)
	defer popup.Detach()
	for _, control := range controls {
		popup.Click(control)
	}
}

// Picture waits for the popup to say something, and returns all its text. With TABWIRE_TEST_PICTURES set, it saves it there, light and dark.
func (s *Stack) Picture(t Scope, name, says string) string {
	t.Helper()
	popup := s.OpenPopup(t)
	defer popup.Detach()
	popup.Until(`document.body.innerText.includes(` + strconv.Quote(says) + `)`)
	if dir := os.Getenv("TABWIRE_TEST_PICTURES"); dir != "" {
		popup.Until(`!document.querySelector('.primary:disabled')`)
		for _, scheme := range []string{"dark", "light"} {
			popup.Call("Emulation.setEmulatedMedia", bridge.Params{"features": []bridge.Params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
			popup.Screenshot(dir + "/" + name + "-" + scheme + ".png")
		}
	}
	return popup.Eval(`document.body.innerText`)
}

// PersonOpens opens a tab of the person's own, in front, and waits until it has loaded.
func (s *Stack) PersonOpens(t Scope, address string) *View {
	t.Helper()
	worker := s.Worker(t)
	id := worker.Eval(`chrome.tabs.create({url: '` + address + `'}).then((tab) => tab.id)`)
	t.Cleanup(func() { _, _ = worker.TryEval(`chrome.tabs.remove(` + id + `)`) })
	Eventually(t, "the person's tab loads", func() bool { return worker.Eval(`chrome.tabs.get(`+id+`).then((tab) => tab.status)`) == "complete" })
	return s.View(t, address)
}

// Call runs a CDP command on the view.
func (v *View) Call(method string, params bridge.Params, result any) {
	v.t.Helper()
	if params == nil {
		params = bridge.Params{}
	}
	Check(v.t, v.pipe.Call(Context(v.t), v.Session, method, params, result))
}

// Detach lets go of the view, which stays open.
func (v *View) Detach() {
	_ = v.pipe.Call(Context(v.t), "", "Target.detachFromTarget", bridge.Params{"sessionId": v.Session}, nil)
}

// TryEval returns a script's awaited value: a string as it is, and anything else as JSON.
func (v *View) TryEval(js string) (string, error) {
	var evaluation bridge.Evaluation
	params := bridge.Params{"expression": js, "awaitPromise": true, "returnByValue": true, "userGesture": true}
	if err := v.pipe.Call(Context(v.t), v.Session, "Runtime.evaluate", params, &evaluation); err != nil {
		return "", err
	}
	if thrown := evaluation.Thrown(); thrown != "" {
		return "", fmt.Errorf("%s: %s", js, thrown)
	}
	text := string(evaluation.Result.Value)
	_ = json.Unmarshal(evaluation.Result.Value, &text)
	return text, nil
}

// Eval is TryEval that must succeed.
func (v *View) Eval(js string) string {
	v.t.Helper()
	text, err := v.TryEval(js)
	Check(v.t, err)
	return text
}

// Until waits for a script's value to be true.
func (v *View) Until(js string) {
	v.t.Helper()
	Eventually(v.t, js, func() bool {
		value, _ := v.TryEval(js)
		return value == "true"
	})
}

// Press presses Tab or Enter.
func (v *View) Press(key string) {
	v.t.Helper()
	text := map[string]string{"Tab": "\t", "Enter": "\r"}[key]
	for _, kind := range []string{"keyDown", "keyUp"} {
		v.Call("Input.dispatchKeyEvent", bridge.Params{"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": text[0]}, nil)
	}
}

// aimAtControl unfolds a prompt's options if need be, scrolls to a control and gives its centre.
// A press that then lands elsewhere is swallowed and noted.
const aimAtControl = `(text) => {
	const named = [...document.querySelectorAll('button:enabled, label, summary, a, input')]
		.filter((c) => (c.ariaLabel ?? (c.innerText || c.textContent)).trim() === text);
	if (!named.some((c) => c.checkVisibility())) named[0].closest('.prompt details').open = true;
	const control = named.find((c) => c.checkVisibility());
	control.scrollIntoView({block: 'nearest'});
	const aim = window.personAim = {missed: false, stop: new AbortController()};
	for (const type of ['pointerdown', 'pointerup', 'click']) {
		addEventListener(type, (event) => {
			aim.missed ||= type !== 'click' && !control.contains(event.target);
			if (aim.missed && type === 'click') { event.preventDefault(); event.stopImmediatePropagation(); }
		}, {capture: true, signal: aim.stop.signal});
	}
	const box = control.getBoundingClientRect();
	return {x: box.x + box.width / 2, y: box.y + box.height / 2};
}`

// Click waits for a visible control with that text, and clicks it with the mouse.
func (v *View) Click(text string) {
	v.t.Helper()
	v.ClickSlowly(text, func() {})
}

// ClickSlowly runs during while the button is down. Like a person, it aims again if the control has moved away.
func (v *View) ClickSlowly(text string, during func()) {
	v.t.Helper()
	quoted, err := json.Marshal(text)
	Check(v.t, err)
	Eventually(v.t, "a click lands on "+string(quoted), func() bool {
		var at bridge.Point
		centre, err := v.TryEval("(" + aimAtControl + ")(" + string(quoted) + ")")
		if err != nil || json.Unmarshal([]byte(centre), &at) != nil {
			return false
		}
		event := bridge.Params{"type": "mousePressed", "x": at.X, "y": at.Y, "button": "left", "clickCount": 1}
		v.Call("Input.dispatchMouseEvent", event, nil)
		during()
		event["type"] = "mouseReleased"
		// Only a click that landed can end the page, and then neither of these is answered.
		_ = v.pipe.Call(Context(v.t), v.Session, "Input.dispatchMouseEvent", event, nil)
		missed, _ := v.TryEval(`personAim.stop.abort(), personAim.missed`)
		return missed != "true"
	})
}

// Screenshot saves the view as a PNG file.
func (v *View) Screenshot(path string) {
	v.t.Helper()
	var shot struct{ Data []byte }
	v.Call("Page.captureScreenshot", nil, &shot)
	Check(v.t, os.WriteFile(path, shot.Data, 0o600))
}

// Crash kills the view's renderer.
func (v *View) Crash() {
	// Chrome answers only when the page is loaded again.
	go func() { _ = v.pipe.Call(Context(v.t), v.Session, "Page.crash", bridge.Params{}, nil) }()
}
