package api

import (
	"fmt"
	"time"

	"tabwire/auth"
)

// maxShownValueRunes bounds a field's value in a line of text. The JSON form has it whole.
const maxShownValueRunes = 120

// action fills in what every action's declaration has in common.
func action(spec Spec) Spec {
	spec.Group, spec.Scope = GroupAct, auth.ScopeAct
	return spec
}

// The actions. Each waits until its target is visible, still, enabled and uncovered, sends trusted
// input, and reports what that caused.
var (
	Click = declare[ClickParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "click", Summary: "Click an element, or a point of a screenshot.",
		Example: `{"target": "text=Save"}`, Args: []string{"target"}, Core: true,
	}))
	Hover = declare[PointerParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "hover", Summary: "Move the mouse onto an element or a point.",
		Example: `{"target": "text=Menu"}`, Args: []string{"target"},
	}))
	Focus = declare[TargetParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "focus", Summary: "Give an element the keyboard's focus.",
		Example: `{"target": "label=Email"}`, Args: []string{"target"},
	}))
	Fill = declare[FillParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "fill", Summary: "Replace a field's text and read it back.",
		Details: "It also takes a code editor, an editable region, a date (2026-12-31), a select's option, and true or false for a checkbox. " +
			"It fails if the field rejects or loses the text. If the field only reformats it, the result says what it holds.",
		Example: `{"target": "label=Email", "text": "a@example.test"}`, Args: []string{"target", "text"}, Core: true,
	}))
	Paste = declare[PasteParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "paste", Summary: "Paste text at the caret, without the person's clipboard.",
		Details: "An editor adds no indents or brackets to it, and a terminal or a grid takes it as it takes a real paste.",
		Example: `{"target": "label=Query", "text": "select 1"}`, Args: []string{"target", "text"},
	}))
	TypeText = declare[TypeParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "type", Summary: "Press a key for each character, after what the field holds.",
		Example: `{"target": "label=Search", "text": "oslo"}`, Args: []string{"target", "text"}, Timeout: time.Minute,
	}))
	Press = declare[PressParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "press", Summary: "Press a key or chord: Enter, Control+a.",
		Details: "ControlOrMeta is Meta when the browser runs on macOS. Paste keys need the person's clipboard consent.",
		Example: `{"key": "Enter"}`, Args: []string{"key"}, Core: true,
	}))
	KeyDown = declare[KeyParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "key.down", Summary: "Hold a key down.", Example: `{"key": "Shift"}`, Args: []string{"key"},
	}))
	KeyUp = declare[KeyParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "key.up", Summary: "Release a key.", Example: `{"key": "Shift"}`, Args: []string{"key"},
	}))
	MouseDown = declare[MouseParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "mouse.down", Summary: "Hold a mouse button down, on a target or where the mouse is.", Args: []string{"target"},
	}))
	MouseUp = declare[MouseParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "mouse.up", Summary: "Release a mouse button, on a target or where the mouse is.", Args: []string{"target"},
	}))
	Check = declare[CheckParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "check", Summary: "Turn a checkbox, radio or switch on, or off.",
		Example: `{"target": "label=I agree"}`, Args: []string{"target"},
	}))
	Select = declare[SelectParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "select", Summary: "Pick options of a native or ARIA select.",
		Details: "An option is named by its whole label or its value, in any letter case.",
		Example: `{"target": "label=Country", "option": ["Norway"]}`, Args: []string{"target", "option"}, Core: true,
	}))
	Drag = declare[DragParams, ActionResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "drag", Summary: "Drag an element or a point onto another element, or by a distance; pointer and HTML5 drags alike.",
		Example: `{"from": "#card", "to": "#done"}`, Args: []string{"from", "to"},
	}))
	Scroll = declare[ScrollParams, ScrollResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "scroll", Summary: "Scroll the page or a container, bring an element into view, or scroll until one loads.",
		Details: "With only a target, it is brought into view. With a direction or `until`, the target's container scrolls, " +
			"or with no target the page's main one. Where nothing scrolls natively, as in a map or an editor, it turns the wheel.",
		Example: `{"direction": "down"}`, Args: []string{"target"}, Timeout: 30 * time.Second,
	}))
	FormFill = declare[FormParams, FormResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "form.fill", Summary: "Fill many fields, selects and checkboxes; optionally submit and see what changed.",
		Details: "Fields are filled in order. An autocomplete's option is picked. The form is not submitted if a field fails, or loses its value. " +
			"The command line takes TARGET=VALUE arguments, or one JSON object.",
		Example: `{"fields": {"label=Email": "a@example.test", "label=I agree": "true"}, "submit": "text=Save"}`,
		Args:    []string{"fields"}, Core: true, Timeout: 30 * time.Second,
	}))
	Dismiss = declare[DismissParams, DismissResult](NeedsPage, changes, untrusted, action(Spec{
		Name: "dismiss", Summary: "Close cookie banners and other overlays.",
		Details: "It presses a button that rejects or closes, and agrees to something only with `accept`.",
	}))
)

// The clipboard is the person's, so both operations need their consent.
var (
	ClipboardRead = declare[None, Clipboard](NeedsGrant, readOnly, untrusted, Spec{
		Name: "clipboard.read", Summary: "Read the text on the browser machine's clipboard.",
		Group: GroupAct, Scope: auth.ScopeRead, Consent: ConsentClipboard,
	})
	ClipboardWrite = declare[Clipboard, Done](NeedsGrant, changes, trusted, Spec{
		Name: "clipboard.write", Summary: "Put text on the browser machine's clipboard.",
		Example: `{"text": "hello"}`, Args: []string{"text"},
		Group: GroupAct, Scope: auth.ScopeAct, Consent: ConsentClipboard,
	})
)

// Clipboard is text for the clipboard, or from it.
type Clipboard struct {
	Content string `json:"text" help:"The text" is:"required"`
}

// Text implements Result.
func (r Clipboard) Text() string { return r.Content }

// Aftermath is what an action can be asked to report besides its effects.
type Aftermath struct {
	Diff bool `json:"diff,omitempty" help:"Show what changed" scope:"read"`
}

// TargetParams is the parameters of an action that needs only a target.
type TargetParams struct {
	Target
	Aftermath
}

// Spot is an element, a point of the viewport, or a point of an element.
type Spot struct {
	OptionalTarget
	X *float64 `json:"x,omitempty" help:"CSS px; from the target's corner, if any"`
	Y *float64 `json:"y,omitempty"`
}

// PointerParams is the parameters of Hover.
type PointerParams struct {
	Spot
	Aftermath
}

// ClickParams is the parameters of Click.
type ClickParams struct {
	Spot
	Button    string   `json:"button,omitempty" help:"Mouse button" enum:"left,right,middle" default:"left" is:"rare"`
	Count     int      `json:"count,omitempty" help:"2 is a double click" default:"1" min:"1" max:"3" is:"rare"`
	Modifiers []string `json:"modifier,omitempty" help:"Keys to hold" enum:"Shift,Control,Alt,Meta,ControlOrMeta" is:"rare"`
	Force     bool     `json:"force,omitempty" help:"Click at the target's place even if it is covered or disabled" is:"rare"`
	Aftermath
}

// MouseParams is the parameters of MouseDown and MouseUp.
type MouseParams struct {
	Spot
	Button string `json:"button,omitempty" help:"Mouse button" enum:"left,right,middle" default:"left"`
	Aftermath
}

// FillParams is the parameters of Fill.
type FillParams struct {
	Target
	Text    string `json:"text" help:"Empty clears it" unless:"secret"`
	Secret  string `json:"secret,omitempty" help:"Or a stored secret's name"`
	Submit  bool   `json:"submit,omitempty" help:"Then press Enter"`
	Replace string `json:"replace,omitempty" help:"Replace only this passage, which must stand in it once" is:"rare"`
	Aftermath
}

// PasteParams is the parameters of Paste.
type PasteParams struct {
	OptionalTarget
	Text string `json:"text" help:"With no target, it goes to what has the focus" is:"required"`
	Aftermath
}

// TypeParams is the parameters of TypeText.
type TypeParams struct {
	OptionalTarget
	Text   string   `json:"text" help:"A newline presses Enter; with no target, keys go to what has the focus" is:"required"`
	Delay  Duration `json:"delay,omitempty" help:"Time between keys"`
	Jitter Duration `json:"jitter,omitempty" help:"Add up to this much to each delay, at random"`
	Aftermath
}

// KeyParams is the parameters of KeyDown and KeyUp.
type KeyParams struct {
	Key string `json:"key" help:"A key, or several joined by +" is:"required"`
	Aftermath
}

// PressParams is the parameters of Press.
type PressParams struct {
	Key string `json:"key" is:"required"`
	OptionalTarget
	Count int `json:"count,omitempty" help:"How many times" default:"1" min:"1" max:"100" is:"rare"`
	Aftermath
}

// CheckParams is the parameters of Check.
type CheckParams struct {
	Target
	Off bool `json:"off,omitempty" help:"Turn it off"`
	Aftermath
}

// SelectParams is the parameters of Select.
type SelectParams struct {
	Target
	Option []string `json:"option" help:"Labels or values" is:"required"`
	Aftermath
}

// DragParams is the parameters of Drag.
type DragParams struct {
	From string   `json:"from,omitempty" help:"What to drag" kind:"target"`
	X    *float64 `json:"x,omitempty" help:"Where to start, in CSS px; from the corner of that, if it is given"`
	Y    *float64 `json:"y,omitempty"`
	To   string   `json:"to,omitempty" help:"Where to drop it" kind:"target"`
	DX   float64  `json:"dx,omitempty" help:"CSS px to the right of that, or of the start"`
	DY   float64  `json:"dy,omitempty" help:"CSS px below that, or below the start"`
	Aftermath
}

// ActionResult is what an action did.
type ActionResult struct {
	// Action is a verb in the past tense, and Target what it was done to.
	Action string `json:"action"`
	Target string `json:"target,omitempty"`
	// Value is what the field holds now, masked if it is a secret.
	Value *string `json:"value,omitempty"`
	// Differs says that the field reformatted what was entered.
	Differs bool `json:"differs,omitempty"`
	Effects
	Diff string `json:"diff,omitempty"`
}

// Text implements Result.
func (r ActionResult) Text() string {
	return Lines(r.headline(), Lines(r.Effects.Lines()...), r.Diff)
}

func (r ActionResult) headline() string {
	line := OneLine(r.Action + " " + r.Target)
	switch {
	case r.Value == nil:
		return line
	case r.Differs:
		return fmt.Sprintf("%s, but it holds %q", line, Clip(*r.Value, maxShownValueRunes))
	default:
		return fmt.Sprintf("%s = %q", line, Clip(*r.Value, maxShownValueRunes))
	}
}

// FormParams is the parameters of FormFill.
type FormParams struct {
	Fields  Pairs  `json:"fields" help:"Target to value: {\"e3\":\"Ann\",\"e4\":true}" unless:"secrets" kind:"target_keys"`
	Secrets Pairs  `json:"secrets,omitempty" help:"Target to a stored secret's name; entered after the fields" kind:"target_keys" is:"rare"`
	Submit  string `json:"submit,omitempty" help:"Target to click last" kind:"target"`
	Expect  string `json:"expect,omitempty" help:"Then wait for this text" scope:"read"`
}

// FormResult is what FormFill did. After a submit, Diff is what that changed.
type FormResult struct {
	Fields []ActionResult `json:"fields"`
	// Submitted describes what was clicked.
	Submitted string `json:"submitted,omitempty"`
	Effects
	Diff string `json:"diff,omitempty"`
}

// Text names only the fields that do not hold what was asked for.
func (r FormResult) Text() string {
	lines := []string{"filled " + Count(len(r.Fields), "field")}
	for _, field := range r.Fields {
		if field.Differs {
			lines = append(lines, field.headline())
		}
	}
	if r.Submitted != "" {
		lines = append(lines, "clicked "+r.Submitted)
	}
	return Lines(append(append(lines, r.Effects.Lines()...), r.Diff)...)
}

// IsPartial lets a failure show which fields were filled before it.
func (r FormResult) IsPartial() bool { return len(r.Fields) > 0 }

// ScrollParams is the parameters of Scroll.
type ScrollParams struct {
	OptionalTarget
	Direction string `json:"direction,omitempty" help:"Which way" enum:"down,up,left,right,top,bottom"`
	Pixels    int    `json:"pixels,omitempty" help:"How far; default: most of one screen" min:"0"`
	Until     string `json:"until,omitempty" help:"Go on until this target appears, or with \"end\" until no more loads"`
	Aftermath
}

// ScrollResult is where a container now stands, in CSS pixels.
type ScrollResult struct {
	ActionResult
	X    int `json:"x"`
	Y    int `json:"y"`
	MaxX int `json:"max_x"`
	MaxY int `json:"max_y"`
	// Wheel says that a script took a turn of the wheel, and so only it knows the position.
	Wheel bool `json:"wheel,omitempty"`
}

// Text implements Result.
func (r ScrollResult) Text() string {
	if r.Wheel {
		return r.ActionResult.Text()
	}
	place := fmt.Sprintf("; at y %d of %d", r.Y, r.MaxY)
	if r.MaxX > 0 {
		place += fmt.Sprintf(", x %d of %d", r.X, r.MaxX)
	}
	return Lines(r.headline()+place, Lines(r.Effects.Lines()...), r.Diff)
}

// DismissParams is the parameters of Dismiss.
type DismissParams struct {
	Accept bool `json:"accept,omitempty" help:"Where an overlay offers nothing else, press its accept button"`
}

// DismissResult lists the overlays that were closed, and those that were not.
type DismissResult struct {
	Dismissed []string `json:"dismissed"`
	Remaining []string `json:"remaining"`
	Effects
}

// Text implements Result.
func (r DismissResult) Text() string {
	var lines []string
	for _, overlay := range r.Dismissed {
		lines = append(lines, "dismissed "+overlay)
	}
	for _, overlay := range r.Remaining {
		lines = append(lines, "still open: "+overlay)
	}
	if len(lines) == 0 {
		lines = append(lines, "found no overlay")
	}
	return Lines(append(lines, r.Effects.Lines()...)...)
}
