package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"tabwire/broker/api"
)

var (
	kindPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(text|label|placeholder|alt|title|testid|role|css|xpath)\s*=\s*(.*)$`)
	})
	quotedPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')$`) })
	filterPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^\s*\[\s*(name|checked|disabled|expanded|level|pressed|selected)\s*(?:=\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\]]*?)\s*)?\]`)
	})
	// scopingPattern finds each " >> ", and the quoted texts in which one means nothing.
	scopingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`=\s*"(?:[^"\\]|\\.)*"|=\s*'(?:[^'\\]|\\.)*'| >> `) })
	escapePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\\(.)`) })
)

// phrase is a target's words as JavaScript. In quotes they must match whole.
func phrase(body string) (words string, exact bool) {
	if match := quotedPattern().FindStringSubmatch(body); match != nil {
		return expression(escapePattern().ReplaceAllString(match[1]+match[2], "$1"), inText), true
	}
	return expression(body, inText), false
}

func (e *exporter) locatorOf(target string) string {
	scope := e.page
	for _, frame := range e.Frames[target] {
		scope += ".frameLocator(" + literal(strings.ReplaceAll(frame, " >>> ", " ")) + ")"
	}
	start := 0
	for _, at := range scopingPattern().FindAllStringIndex(target, -1) {
		if target[at[0]] == ' ' {
			scope, start = e.locatorIn(scope, target[start:at[0]]), at[1]
		}
	}
	return e.locatorIn(scope, target[start:])
}

func (e *exporter) locatorIn(scope, target string) string {
	kind, body := "css", strings.TrimSpace(target)
	if match := kindPattern().FindStringSubmatch(body); match != nil {
		kind, body = match[1], match[2]
	} else if strings.HasPrefix(strings.TrimPrefix(body, "("), "//") {
		kind = "xpath"
	}
	words, exact := phrase(body)
	switch kind {
	case "css":
		// Playwright's CSS enters open shadow roots by itself.
		return scope + ".locator(" + expression(strings.ReplaceAll(body, ">>>", ""), inTarget) + ")"
	case "xpath":
		return scope + ".locator(" + expression("xpath="+body, inTarget) + ")"
	case "testid":
		return scope + ".getByTestId(" + words + ")"
	case "role":
		return scope + e.byRole(body)
	}
	if exact {
		words += ", { exact: true }"
	}
	method := map[string]string{"text": "Text", "label": "Label", "placeholder": "Placeholder", "alt": "AltText", "title": "Title"}[kind]
	return scope + ".getBy" + method + "(" + words + ")"
}

func (e *exporter) byRole(body string) string {
	role, _, _ := strings.Cut(body, "[")
	var options []string
	for rest := body[len(role):]; rest != ""; {
		match := filterPattern().FindStringSubmatch(rest)
		if match == nil {
			e.refuse("this role= target")
			break
		}
		switch words, exact := phrase(cmp.Or(match[2], "true")); {
		case match[1] == "level":
			options = append(options, "level: Number("+words+")")
		case match[1] != "name":
			options = append(options, fmt.Sprintf("%s: %t", match[1], words == `"true"`))
		case exact:
			options = append(options, "name: "+words, "exact: true")
		default:
			options = append(options, "name: "+words)
		}
		rest = rest[len(match[0]):]
	}
	if role = literal(strings.TrimSpace(role)); len(options) > 0 {
		role += ", { " + strings.Join(options, ", ") + " }"
	}
	return ".getByRole(" + role + ")"
}

// target is the element that the step names.
func (e *exporter) target() string {
	locator := e.locatorOf(e.raw("target"))
	if e.has("nth") {
		return locator + ".nth(" + e.number("nth") + ")"
	}
	return locator
}

func (e *exporter) await(receiver, method, arguments string) {
	e.add("await %s.%s(%s);", receiver, method, arguments)
}

// receiver is the target, or one of the page's devices if the step has none.
func (e *exporter) receiver(device string) string {
	if e.has("target") {
		return e.target()
	}
	return e.page + "." + device
}

func (e *exporter) write() {
	switch name := e.Op.Name; name {
	case "navigate", "back", "next", "reload":
		e.writeNavigation()
	case "click", "hover", "mouse.down", "mouse.up", "drag", "scroll":
		e.writePointer()
	case "assert", "wait":
		e.writeCheck()
	case "focus":
		e.await(e.target(), "focus", e.options(""))
	case "check":
		e.await(e.target(), map[bool]string{false: "check", true: "uncheck"}[e.has("off")], e.options(""))
	case "fill":
		if e.enter(e.raw("target"), e.target(), e.raw("text")); e.has("submit") {
			e.await(e.target(), "press", `"Enter"`)
		}
	case "form.fill":
		e.writeForm()
	case "type":
		if e.has("target") {
			e.await(e.target(), "press", `"ControlOrMeta+End"`)
		}
		e.await(e.receiver("keyboard"), map[bool]string{true: "pressSequentially", false: "type"}[e.has("target")], e.text("text")+e.options(", ", "delay"))
	case "press":
		loop := ""
		if e.has("count") {
			loop = "for (let i = 0; i < " + e.number("count") + "; i++) "
		}
		e.add("%sawait %s.press(%s);", loop, e.receiver("keyboard"), e.text("key"))
	case "key.down", "key.up":
		e.add("for (const key of (%s).split(/(?<=.)\\+/)) await %s.keyboard.%s(key);", e.text("key"), e.page, strings.TrimPrefix(name, "key."))
	case "select":
		e.add("await %s(%s, %s);", e.helper("choose"), e.target(), e.list("option"))
	case "upload":
		e.add("await %s(%s, %s);", e.helper("upload"), e.target(), e.list("file"))
	case "dialog.accept", "dialog.dismiss", "dialog.expect":
		answer := "dismiss()"
		if name == "dialog.accept" || e.raw("answer") == "accept" {
			answer = "accept(" + map[bool]string{true: e.text("text"), false: "dialog.defaultValue()"}[e.has("text")] + ")"
		}
		e.add("%s.once('dialog', (dialog) => dialog.%s);", e.page, answer)
	case "eval":
		if e.has("target") {
			e.await(e.target(), "evaluate", "(el, source) => eval(source), "+e.text("js"))
		} else {
			e.await(e.page, "evaluate", e.text("js"))
		}
	case "screenshot":
		e.await(strings.TrimSuffix(e.receiver(""), "."), "screenshot", e.options("", "file=path", "full=fullPage"))
	case "tabs.close":
		e.await(e.page, "close", "")
	default:
		e.refuse(name)
	}
}

func (e *exporter) writeNavigation() {
	method := map[string]string{"navigate": "goto", "back": "goBack", "next": "goForward", "reload": "reload"}[e.Op.Name]
	e.read["hard"] = true // A test starts with an empty cache.
	if method != "goto" {
		e.await(e.page, method, e.options(""))
	} else if address, err := api.CompleteURL(e.raw("url")); err == nil && !strings.HasPrefix(e.raw("url"), "{{") {
		e.await(e.page, method, expression(address, inURL)+e.options(", "))
	} else {
		e.await(e.page, method, e.text("url")+e.options(", "))
	}
	e.awaitStage("until")
}

func (e *exporter) awaitStage(param string) {
	if stage := map[string]string{api.UntilInteractive: "domcontentloaded", api.UntilLoad: "load", api.UntilIdle: "networkidle"}[e.raw(param)]; stage != "" {
		e.await(e.page, "waitForLoadState", literal(stage))
	}
}

// enter is a plain fill where the target says that it is a text field.
func (e *exporter) enter(target, locator, value string) {
	if strings.HasPrefix(target, "role=textbox") || strings.HasPrefix(target, "role=searchbox") || strings.HasPrefix(target, "placeholder=") {
		e.await(locator, "fill", expression(value, inText))
	} else {
		e.add("await %s(%s, %s);", e.helper("enter"), locator, expression(value, inText))
	}
}

func (e *exporter) writeForm() {
	fields, isObject := e.Params["fields"].(api.Pairs)
	e.read["fields"] = isObject
	for _, field := range fields {
		e.enter(field.Key, e.locatorOf(field.Key), field.Value)
	}
	if e.has("submit") {
		e.await(e.locatorOf(e.raw("submit")), "click", "")
	}
	if e.has("expect") {
		e.await("expect("+e.page+".locator('body'))", "toContainText", e.text("expect")+", { ignoreCase: true, useInnerText: true }")
	}
}

func (e *exporter) writePointer() {
	mouse, name := e.page+".mouse", e.Op.Name
	switch {
	case name == "drag" && e.has("to"):
		e.await(e.locatorOf(e.raw("from")), "dragTo", e.locatorOf(e.raw("to")))
	case name == "drag":
		e.add("{")
		e.add("  const box = await %s.boundingBox();", e.locatorOf(e.raw("from")))
		e.add("  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];")
		e.add("  await %[1]s.move(x, y);\n    await %[1]s.down();", mouse)
		e.add("  await %[1]s.move(x + %[2]s, y + %[3]s, { steps: 10 });\n    await %[1]s.up();", mouse, e.number("dx"), e.number("dy"))
		e.add("}")
	case name == "scroll":
		e.writeScroll()
	case name == "click" && e.has("target"):
		e.await(e.target(), "click", e.options("", "button", "count=clickCount", "modifier=modifiers", "force"))
	case name == "click":
		e.await(mouse, "click", e.number("x")+", "+e.number("y")+e.options(", ", "button", "count=clickCount"))
	default:
		if e.has("target") {
			e.await(e.target(), "hover", e.options(""))
		} else if e.has("x") {
			e.await(mouse, "move", e.number("x")+", "+e.number("y"))
		}
		if way, presses := strings.CutPrefix(name, "mouse."); presses {
			e.await(mouse, way, map[bool]string{true: "{ button: " + e.text("button") + " }"}[e.has("button")])
		}
	}
}

func (e *exporter) writeScroll() {
	const screen, everything = "600", "1e6"
	if !e.has("direction") && !e.has("until") {
		e.await(e.target(), "scrollIntoViewIfNeeded", "")
		return
	}
	if e.has("target") {
		e.await(e.target(), "hover", "")
	}
	far := screen
	if e.has("pixels") {
		far = e.number("pixels")
	}
	by := map[string]string{"": "0, " + far, "down": "0, " + far, "up": "0, -" + far, "right": far + ", 0", "left": "-" + far + ", 0", "bottom": "0, " + everything, "top": "0, -" + everything}[e.raw("direction")]
	switch until := e.raw("until"); {
	case until == "end" || by == "":
		e.refuse("this scroll")
	case until == "":
		e.await(e.page+".mouse", "wheel", by)
	default:
		e.add("await expect(async () => {\n    await %s.mouse.wheel(%s);\n    await expect(%s.first()).toBeAttached({ timeout: 200 });\n  }).toPass();", e.page, by, e.locatorOf(until))
	}
}

func (e *exporter) writeCheck() {
	expect := func(subject, matcher, argument string) {
		lead := map[bool]string{true: ", "}[argument != ""]
		e.await("expect("+subject+")", matcher, argument+e.options(lead))
	}
	e.awaitStage("load")
	if e.has("url") {
		expect(e.page, "toHaveURL", e.helper("matching")+"("+e.text("url")+")")
	}
	if e.has("title") {
		expect(e.page, "toHaveTitle", e.helper("matching")+"("+e.text("title")+")")
	}
	if e.has("js") {
		e.await(e.page, "waitForFunction", e.text("js"))
	}
	if !e.has("target") {
		for _, check := range [][2]string{{"text", "toContainText"}, {"gone", "not.toContainText"}} {
			if e.has(check[0]) {
				shown := strings.Replace(cmp.Or(e.options(""), "{ }"), "{ ", "{ ignoreCase: true, useInnerText: true, ", 1)
				e.await("expect("+e.page+".locator('body'))", check[1], e.text(check[0])+", "+strings.Replace(shown, ", }", " }", 1))
			}
		}
		return
	}
	state, matches := cmp.Or(e.raw("state"), "visible"), e.target()
	// A field's text is its value.
	if strings.HasPrefix(e.raw("target"), "role=textbox") && e.has("text") {
		expect(matches, "toHaveValue", "new RegExp("+e.helper("matching")+"("+e.text("text")+"), 'i')")
	} else if e.has("text") {
		matches += ".filter({ hasText: " + e.text("text") + " })"
	}
	if e.has("gone") {
		matches += ".filter({ hasNotText: " + e.text("gone") + " })"
	}
	if state == "visible" || state == "hidden" {
		matches += ".filter({ visible: true })"
	}
	if e.has("count") || e.has("min") || e.has("max") {
		if state != "visible" && state != "attached" {
			e.refuse("a count of " + state + " elements")
		}
		for _, bound := range [][2]string{{"count", "toBe"}, {"min", "toBeGreaterThanOrEqual"}, {"max", "toBeLessThanOrEqual"}} {
			if e.has(bound[0]) {
				e.await("expect.poll(() => "+matches+".count()"+e.options(", ")+")", bound[1], e.number(bound[0]))
			}
		}
		return
	}
	matcher, known := map[string]string{
		"visible": "toBeVisible", "hidden": "toBeHidden", "attached": "toBeAttached", "detached": "not.toBeAttached",
		"enabled": "toBeEnabled", "disabled": "toBeDisabled", "checked": "toBeChecked", "unchecked": "not.toBeChecked",
	}[state]
	if !known {
		e.refuse("a variable state")
	}
	if expect(matches+".first()", matcher, ""); e.Params["value"] != nil {
		expect(matches, "toHaveValue", e.text("value"))
	}
}
