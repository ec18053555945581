// Package sketch writes a page's values as a console does, within bounds and without their secrets.
package sketch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
	"tabwire/extension"
)

// Value is extension/page/inspect/sketch.js's Sketch.
type Value struct {
	Key, Kind, Text, Stack string
	Items                  []Value
	More                   int
}

// Bounds limits what the page hands over of one value.
type Bounds struct {
	Depth int `json:"depth"`
	// Items is the most of one list or object, Values the most in all, and Length the most characters of one.
	Items  int `json:"items"`
	Values int `json:"values"`
	Length int `json:"length"`
}

// The bounds of a glance, and of a value that was asked for whole.
var (
	Brief = Bounds{Depth: 5, Items: 30, Values: 150, Length: 1000}
	Whole = Bounds{Depth: 30, Items: 5000, Values: 20_000, Length: 100_000}
)

// Function is the source of the page's function, which takes a value and Bounds.
func Function() (string, error) { return extension.PageFunction("inspect/sketch.js") }

// Mask takes out what is named as a secret, and what the secret fields of a frame hold.
func Mask(frame *page.Frame, values ...*Value) error {
	var places []*string
	var texts []string
	redactor := redact.Unless(false)
	var visit func(v *Value)
	visit = func(v *Value) {
		isFlag := v.Kind == "word" && !strings.ContainsAny(v.Text, "0123456789")
		if len(v.Items) == 0 && !isFlag && v.Text != "" {
			v.Text = redactor.Field(v.Key, v.Text)
		}
		places, texts = append(places, &v.Text), append(texts, v.Text)
		for i := range v.Items {
			visit(&v.Items[i])
		}
	}
	for _, value := range values {
		visit(value)
	}
	if err := frame.Call("secrets.js", "withoutHeldSecrets", &texts, texts); err != nil {
		return err
	}
	for i, place := range places {
		*place = redactor.Scrub(texts[i])
	}
	return nil
}

// Writer writes values. PlaceOf, if set, names where an error inside one was made, given its stack.
type Writer struct {
	PlaceOf func(stack string) string

	depth, length int
	cut           bool
}

// Write returns as much of a value as fits, giving up long texts first and then its deepest levels.
func (w Writer) Write(value Value, maxRunes int) (text string, cut bool) {
	const shortText = 80
	w.depth, w.length = Whole.Depth, maxRunes
	for text = w.write(value, 0); utf8.RuneCountInString(text) > maxRunes && w.depth > 1; text = w.write(value, 0) {
		if w.length > shortText {
			w.length = shortText
		} else {
			w.depth = min(w.depth, Brief.Depth) - 1
		}
	}
	clipped := api.Clip(text, maxRunes)
	return clipped, w.cut || clipped != text
}

func (w *Writer) write(v Value, depth int) string {
	text := api.Clip(v.Text, w.length)
	w.cut = w.cut || strings.HasSuffix(text, "…")
	switch v.Kind {
	case "string":
		return strconv.QuoteToGraphic(text)
	case "word":
		return api.OneLine(text)
	}
	if depth > 0 && v.Stack != "" && w.PlaceOf != nil {
		text += w.PlaceOf(v.Stack)
	}
	if depth >= w.depth {
		v.Items, v.More = nil, v.More+len(v.Items)
	}
	var parts []string
	for _, item := range v.Items {
		if part := w.write(item, depth+1); v.Kind == "list" {
			parts = append(parts, part)
		} else {
			parts = append(parts, api.OneLine(item.Key)+": "+part)
		}
	}
	if w.cut = w.cut || v.More > 0; v.More > 0 && (len(parts) > 0 || v.Kind == "list") {
		parts = append(parts, fmt.Sprintf("… %d more", v.More))
	} else if v.More > 0 {
		parts = append(parts, "…")
	}
	content := "{" + strings.Join(parts, ", ") + "}"
	switch {
	case v.Kind == "list":
		content = "[" + strings.Join(parts, ", ") + "]"
	case v.Kind == "error" && len(parts) == 0:
		content = ""
	}
	return strings.TrimSpace(api.OneLine(text) + " " + content)
}
