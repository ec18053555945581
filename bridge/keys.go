package bridge

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"tabwire/auth/fault"
)

// Modifiers is a set of held modifier keys, in CDP's encoding.
type Modifiers int

// The modifier keys.
const (
	Alt Modifiers = 1 << iota
	Control
	Meta
	Shift
)

// The locations of keys that a keyboard has twice.
const (
	onLeft = 1 + iota
	onRight
	onNumpad
)

// Key is one key of a US keyboard, or a character that has none.
type Key struct {
	Name string
	Code string
	// Text is what the key types, if anything.
	Text     string
	keyCode  int
	shifted  string
	modifier Modifiers
	location int
	// needsShift marks a character that is typed with Shift held.
	needsShift bool
}

// Chord is keys that go down in order and come up in reverse.
type Chord []Key

var keyboard = sync.OnceValue(func() map[string]Key {
	keys := map[string]Key{}
	character := func(code string, keyCode int, plain, shifted rune) {
		keys[string(plain)] = Key{Name: string(plain), Code: code, Text: string(plain), keyCode: keyCode, shifted: string(shifted)}
		keys[string(shifted)] = Key{Name: string(shifted), Code: code, Text: string(shifted), keyCode: keyCode, needsShift: true}
		keys[strings.ToLower(code)] = keys[string(plain)]
	}
	for letter := 'A'; letter <= 'Z'; letter++ {
		character("Key"+string(letter), int(letter), letter-'A'+'a', letter)
	}
	for i, shifted := range ")!@#$%^&*(" {
		character(fmt.Sprint("Digit", i), '0'+i, rune('0'+i), shifted)
	}
	for _, mark := range []struct {
		code    string
		keyCode int
		pair    string
	}{
		{"Semicolon", 186, ";:"}, {"Equal", 187, "=+"}, {"Comma", 188, ",<"}, {"Minus", 189, "-_"}, {"Period", 190, ".>"},
		{"Slash", 191, "/?"}, {"Backquote", 192, "`~"}, {"BracketLeft", 219, "[{"}, {"Backslash", 220, `\|`},
		{"BracketRight", 221, "]}"}, {"Quote", 222, `'"`},
	} {
		character(mark.code, mark.keyCode, rune(mark.pair[0]), rune(mark.pair[1]))
	}

	named := map[string]int{
		"Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "ContextMenu": 93,
		"PrintScreen": 44, "NumLock": 144, "ScrollLock": 145,
	}
	for n := 1; n <= 12; n++ {
		named[fmt.Sprint("F", n)] = 111 + n
	}
	for name, keyCode := range named {
		keys[strings.ToLower(name)] = Key{Name: name, Code: name, keyCode: keyCode}
	}
	keys["enter"] = Key{Name: "Enter", Code: "Enter", Text: "\r", keyCode: 13}
	keys["space"] = Key{Name: " ", Code: "Space", Text: " ", keyCode: 32}
	for _, key := range []Key{
		{Name: "Shift", keyCode: 16, modifier: Shift}, {Name: "Control", keyCode: 17, modifier: Control},
		{Name: "Alt", keyCode: 18, modifier: Alt}, {Name: "Meta", keyCode: 91, modifier: Meta},
	} {
		name := strings.ToLower(key.Name)
		key.Code, key.location = key.Name+"Left", onLeft
		keys[name], keys[name+"left"] = key, key
		if key.Code, key.location = key.Name+"Right", onRight; key.modifier == Meta {
			key.keyCode++
		}
		keys[name+"right"] = key
	}
	numpad := func(name, text string, keyCode int) {
		keys["numpad"+strings.ToLower(name)] = Key{Name: text, Code: "Numpad" + name, Text: text, keyCode: keyCode, location: onNumpad}
	}
	for digit := range 10 {
		numpad(fmt.Sprint(digit), fmt.Sprint(digit), 96+digit)
	}
	numpad("Multiply", "*", 106)
	numpad("Add", "+", 107)
	numpad("Subtract", "-", 109)
	numpad("Decimal", ".", 110)
	numpad("Divide", "/", 111)
	keys["numpadenter"] = Key{Name: "Enter", Code: "NumpadEnter", Text: "\r", keyCode: 13, location: onNumpad}
	for alias, name := range map[string]string{
		" ": "space", "\n": "enter", "\t": "tab", "return": "enter", "esc": "escape", "del": "delete", "ctrl": "control",
		"cmd": "meta", "command": "meta", "option": "alt", "up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	} {
		keys[alias] = keys[name]
	}
	return keys
})

// KeyFor returns the key that types a character.
func KeyFor(character string) Key {
	if key, ok := keyboard()[character]; ok {
		return key
	}
	return Key{Name: character, Text: character}
}

// ParseChord reads "Enter", "a" or "Control+Shift+k". ControlOrMeta is Meta where os is "mac".
func ParseChord(chord, os string) (Chord, error) {
	names := strings.Split(chord, "+")
	if chord == "+" || strings.HasSuffix(chord, "++") {
		names = append(names[:len(names)-2], "+")
	}
	var keys Chord
	for _, name := range names {
		if strings.EqualFold(name, "ControlOrMeta") || strings.EqualFold(name, "Mod") {
			name = "Control"
			if os == "mac" {
				name = "Meta"
			}
		}
		key, known := keyboard()[strings.ToLower(name)]
		switch {
		// Control+A means the A key, as shortcuts are written, and not Control+Shift+A.
		case known && (len(name) > 1 || keys.Modifiers()&^Shift != 0):
		case utf8.RuneCountInString(name) == 1:
			key = KeyFor(name)
		default:
			return nil, fault.New(fault.UnknownKey, "there is no key %.40q", name)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Modifiers is the modifier keys among the chord's.
func (c Chord) Modifiers() Modifiers {
	var held Modifiers
	for _, key := range c {
		held |= key.modifier
	}
	return held
}

// Pastes reports whether the key reads the clipboard while those modifiers are held.
func (k Key) Pastes(held Modifiers) bool {
	return (k.Code == "KeyV" && held&(Control|Meta) != 0) || (k.Code == "Insert" && held&Shift != 0)
}

// macCommand names the editing command of a shortcut. On macOS these come from the system's menus
// and key bindings, which relayed keys never reach.
func macCommand(code string, held Modifiers) string {
	switch held {
	case Meta:
		command := map[string]string{
			"KeyA": "selectAll", "KeyC": "copy", "KeyX": "cut", "KeyV": "paste", "KeyZ": "undo", "Backspace": "deleteToBeginningOfLine",
		}[code]
		if command != "" {
			return command
		}
	case Meta | Shift:
		if code == "KeyZ" {
			return "redo"
		}
	case Alt:
		if command := map[string]string{"Backspace": "deleteWordBackward", "Delete": "deleteWordForward"}[code]; command != "" {
			return command
		}
	}
	move := map[Modifiers]map[string]string{
		Meta: {
			"ArrowLeft": "moveToLeftEndOfLine", "ArrowRight": "moveToRightEndOfLine",
			"ArrowUp": "moveToBeginningOfDocument", "ArrowDown": "moveToEndOfDocument",
		},
		Alt: {"ArrowLeft": "moveWordLeft", "ArrowRight": "moveWordRight"},
	}[held&^Shift][code]
	if move != "" && held&Shift != 0 {
		return move + "AndModifySelection"
	}
	return move
}
