package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"tabwire/broker/api"
)

const (
	// maxNamedElements and maxKeyRunes keep a line short enough to be read.
	maxNamedElements = 4
	maxKeyRunes      = 30
)

type verb struct{ present, past string }

// verbs has each operation that a person would not know by its command. A % stands for its elements, or else for "the page".
var verbs = map[string]verb{
	"click": {"click %", "clicked %"}, "hover": {"point at %", "pointed at %"}, "focus": {"focus %", "focused %"},
	"fill": {"fill in %", "filled in %"}, "form.fill": {"fill in %", "filled in %"},
	"type": {"type into %", "typed into %"}, "paste": {"paste into %", "pasted into %"},
	"check": {"switch %", "switched %"}, "select": {"choose in %", "chose in %"},
	"drag": {"drag %", "dragged %"}, "scroll": {"scroll %", "scrolled %"}, "upload": {"upload to %", "uploaded to %"},
	"mouse.down": {"press the mouse on %", "pressed the mouse on %"}, "mouse.up": {"release the mouse", "released the mouse"},
	"key.up": {"release a key", "released a key"}, "dismiss": {"close banners", "closed banners"},
	"dialog.accept": {"accept a dialog", "accepted a dialog"}, "dialog.dismiss": {"dismiss a dialog", "dismissed a dialog"},
	"dialog.expect": {"answer the next dialog", "answered a dialog in advance"},
	"navigate":      {"open a page", "opened a page"}, "reload": {"reload the page", "reloaded the page"},
	"back": {"go back", "went back"}, "next": {"go forward", "went forward"}, "wait": {"wait", "waited"},
	"snapshot": {"read the page", "read the page"}, "read": {"read the page", "read the page"}, "find": {"search the page", "searched the page"},
	"screenshot": {"take a picture", "took a picture"}, "download": {"download a file", "downloaded a file"},
	"eval": {"run a script", "ran a script"}, "fetch": {"send a request", "sent a request"},
	"console": {"read the console", "read the console"}, "network": {"list requests", "listed requests"},
	"tabs": {"list its tabs", "listed its tabs"}, "tabs.open": {"open a tab", "opened a tab"}, "tabs.close": {"close a tab", "closed a tab"},
	"access": {"check its access", "checked its access"}, "access.request": {"ask for access", "asked for access"},
	"handoff": {"ask for your help", "asked for your help"}, "handoff.wait": {"wait for you", "waited for you"},
	"open": {"show you a page", "showed you a page"}, "cdp": {"connect a test tool", "connected a test tool"},
	"session.start": {"start a clean browser", "started a clean browser"}, "cdp.isolated": {"connect a test tool to a clean browser", "connected a test tool to a clean browser"},
	"state": {"check the page", "checked the page"}, "investigate": {"look for errors", "looked for errors"}, "table": {"read a table", "read a table"},
	"forward": {"show its server here", "showed its server here"}, "forward.stop": {"stop showing its server", "stopped showing its server"},
	"tabs.activate": {"bring its tab to the front", "brought its tab to the front"}, "audit": {"check the page", "checked the page"},
	"clipboard.read": {"read your clipboard", "read your clipboard"}, "clipboard.write": {"write to your clipboard", "wrote to your clipboard"},
}

var (
	// label is a description such as `button "Save" [e7]`.
	label = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+)(\S*)(?: (".*"))? \[e\d+\]`) })
	// fieldRoles take their names from their labels. What else can be typed into is named by its content.
	fieldRoles = []string{"textbox", "searchbox", "combobox", "spinbutton", "listbox", "slider", "checkbox", "radio", "switch"}
	typingOps  = []string{"fill", "form.fill", "type", "paste", "press"}
)

// Wording says for the person what a request does, and what it did: `click "Save"` and `clicked "Save"`.
// labels describes its elements, and a form's button comes last. Nothing that the agent types is in either.
func Wording(request *api.Decoded, labels ...string) (present, past string) {
	said, known := verbs[request.Op.Name]
	switch params := request.Params.(type) {
	case *api.PressParams:
		said = pressing(params.Key, len(labels) > 0)
	case *api.FormParams:
		if params.Submit != "" && len(labels) > 0 {
			last := len(labels) - 1
			fields, button := named(labels[:last], true), named(labels[last:], false)
			return "fill in " + fields + " and click " + button, "filled in " + fields + " and clicked " + button
		}
	default:
		if request.Op == api.KeyDown.Operation {
			said = pressing(params.(*api.KeyParams).Key, len(labels) > 0)
		} else if !known {
			said = verb{"use " + request.Op.Command(), "used " + request.Op.Command()}
		}
	}
	elements := named(labels, slices.Contains(typingOps, request.Op.Name))
	switch {
	case len(labels) > 0:
	case request.Op == api.FormFill.Operation:
		elements = "a form"
	case len(request.Values(api.KindTarget)) > 0:
		elements = "an element"
	}
	return strings.Replace(said.present, "%", elements, 1), strings.Replace(said.past, "%", elements, 1)
}

// pressing names no key that types a character: a password can be pressed key by key.
func pressing(key string, hasElement bool) verb {
	isCommand := strings.Contains(key, "Control") || strings.Contains(key, "Meta")
	last := key[strings.LastIndex(key, "+")+1:]
	isCharacter := utf8.RuneCountInString(last) <= 1 || slices.ContainsFunc([]string{"Key", "Digit", "Numpad"}, func(code string) bool { return strings.HasPrefix(last, code) })
	if (isCharacter && !isCommand) || len(key) > maxKeyRunes || strings.ContainsAny(key, `% "`) {
		key = "a key"
	}
	if hasElement {
		key += " in %"
	}
	return verb{"press " + key, "pressed " + key}
}

func named(labels []string, isTypedInto bool) string {
	var names []string
	for _, described := range labels[:min(len(labels), maxNamedElements)] {
		parts := label().FindStringSubmatch(described)
		switch {
		case parts != nil && parts[3] != "" && (!isTypedInto || slices.Contains(fieldRoles, parts[1])):
			names = append(names, parts[3])
		case parts != nil && isTypedInto:
			names = append(names, "a field")
		case parts != nil:
			names = append(names, "an unnamed "+parts[1])
		}
	}
	switch {
	case len(names) == 0:
		return "the page"
	case len(labels) > maxNamedElements:
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(labels)-maxNamedElements)
	}
	return strings.Join(names, ", ")
}
