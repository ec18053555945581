package sources

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestASourcesNameBecomesAPath(t *testing.T) {
	for source, want := range map[string]string{
		"http://localhost:5173/shop/src/App.jsx?t=17":                 "src/App.jsx",
		"http://localhost:5173/shop/src/My%20Form.vue?vue&type=style": "src/My Form.vue",
		"http://localhost:5173/shop/@fs/home/ada/ui/Button.tsx":       "/home/ada/ui/Button.tsx",
		"http://localhost:5173/shop/@fs/C:/ui/Button.tsx":             "C:/ui/Button.tsx",
		"webpack://shop/./src/App.js":                                 "src/App.js",
		"webpack-internal:///(app-pages-browser)/./app/(shop)/a.js":   "app/(shop)/a.js",
		"turbopack:///[project]/app/page.js":                          "app/page.js",
		"about://React/Server/file:///srv/shop/app/page.js?3":         "/srv/shop/app/page.js",
		`C:\shop\src\App.vue`:                                         "C:/shop/src/App.vue",
		"./src/App.svelte":                                            "src/App.svelte",
		"blob:null":                                                   "",
	} {
		if got := pathOf(source, func() string { return "/shop/" }); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestAPathOfTheDiskCountsFromTheProjectsRoot(t *testing.T) {
	known := []string{"App.jsx", "src/App.jsx", "rc/Form.jsx", "/srv/shop/node_modules/react/index.js"}
	for onDisk, want := range map[string]string{
		"/home/ada/shop/src/App.jsx":  "src/App.jsx",
		"/srv/shop/app/page.js":       "app/page.js",
		"/home/ada/shop/src/Form.jsx": "/home/ada/shop/src/Form.jsx",
	} {
		if got := relativeTo(onDisk, known); got != want {
			t.Errorf("%s: got %q, want %q", onDisk, got, want)
		}
	}
}

var overlays = []struct{ text, message, place string }{
	{"Failed to resolve import \"./Gone.jsx\" from \"src/App.jsx\". Does the file exist?\n/srv/shop/src/App.jsx:2:21\n1  |  x",
		`Failed to resolve import "./Gone.jsx" from "src/App.jsx". Does the file exist?`, "/srv/shop/src/App.jsx:2"},
	{"Compiled with problems:\n×\nERROR in ./src/App.js 4:13\nModule parse failed: Unexpected token (4:13)\nFile was processed with these loaders:",
		"Module parse failed: Unexpected token (4:13)", "./src/App.js:4"},
	{"ERROR in ./src/App.js\nModule build failed (from ./node_modules/babel-loader/lib/index.js):\nSyntaxError: Missing semicolon. (7:2)\n\n  6 | a",
		"SyntaxError: Missing semicolon. (7:2)", "./src/App.js:7"},
	{"Runtime TypeError\n\nCannot read properties of undefined\napp/page.js (3:19) @ Page\n\n  1 | export", "Cannot read properties of undefined", "app/page.js:3"},
}

func TestAnOverlayGivesItsMessageAndPlace(t *testing.T) {
	for _, each := range overlays {
		message, places := parseOverlay(each.text)
		if message != each.message || len(places) == 0 || fmt.Sprint(places[0].URL, ":", places[0].Line) != each.place {
			t.Errorf("%q: got %q at %v", each.text, message, places)
		}
	}
}

func FuzzOverlay(f *testing.F) {
	for _, each := range overlays {
		f.Add(each.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		message, places := parseOverlay(text)
		if strings.Contains(message, "\n") || utf8.RuneCountInString(message) > maxMessageRunes {
			t.Errorf("the message is %q", message)
		}
		for _, place := range places {
			relativeTo(pathOf(place.URL, func() string { return "/" }), []string{text})
		}
	})
}
