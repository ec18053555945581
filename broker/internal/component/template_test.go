package component

import (
	"slices"
	"strings"
	"testing"
)

const template = `<script setup>
const markup = '<button>'
</script>
<template>
  <header><button class="plain" @click="close">Close</button></header>
  <ul>
    <li v-for="row in rows">
      <button
        :disabled="row.busy" class="plain">Delete {{ row.name }}</button>
      <order-line :max-count="3" />
    </li>
  </ul>
  <b /><textarea />
  <b />
</template>`

func TestADrawnElementIsFoundInItsTemplate(t *testing.T) {
	for _, each := range []struct {
		name   string
		drawn  tag
		line   int
		others []int
	}{
		{"button", tag{Attributes: map[string]string{"class": "plain", "onClick": ""}, Text: "Close", Within: []string{"header"}}, 5, nil},
		{"button", tag{Attributes: map[string]string{"class": "plain", "disabled": ""}, Text: "Delete Tea", Within: []string{"li", "ul"}, Nth: 7}, 8, nil},
		{"OrderLine", tag{Attributes: map[string]string{"maxCount": ""}}, 10, nil},
		{"b", tag{Nth: 1}, 14, []int{13}},
		{"table", tag{}, 0, nil},
	} {
		if line, others := lineOfTag(template, each.name, each.drawn); line != each.line || !slices.Equal(others, each.others) {
			t.Errorf("%s %+v: got line %d and %v", each.name, each.drawn, line, others)
		}
	}
}

func TestALineThatCountsAPreambleIsMended(t *testing.T) {
	text := "function App() {\n  return (\n    <button>\n  )\n}" + strings.Repeat("\n", 30)
	for _, given := range []int{3, 22} {
		if got := unshifted(text, step{Name: "button", Line: given, Column: 5}); got != 3 {
			t.Errorf("line %d became %d", given, got)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(template, "button")
	f.Fuzz(func(t *testing.T, text, name string) {
		if line, _ := lineOfTag(text, name, tag{Text: name}); line > 1+strings.Count(text, "\n") {
			t.Errorf("line %d is past the end", line)
		}
	})
}
