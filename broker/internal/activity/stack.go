package activity

import (
	"slices"
	"strconv"
	"strings"

	"tabwire/broker/api"
)

// stackOf prefers the stack of a logged error, which says where it was made, to that of the call that logged it.
func stackOf(call stackTrace, values ...loggedValue) []StackFrame {
	for _, value := range values {
		if value.Subtype != "error" {
			continue
		}
		stack := ParseStack(value.Description)
		// Only the call's own frames name their script, which tells apart two that share a URL.
		for i := range stack {
			for _, known := range call.CallFrames {
				if known.URL == stack[i].URL {
					stack[i].ScriptID = known.ScriptID
					break
				}
			}
		}
		if len(stack) > 0 {
			return stack
		}
	}
	return call.CallFrames
}

// ParseStack reads the frames of an error's `stack`, whose lines are "at name (url:1:2)" or "at url:1:2".
func ParseStack(text string) []StackFrame {
	var stack []StackFrame
	for line := range strings.Lines(text) {
		place, ok := strings.CutPrefix(strings.TrimRight(line, "\n"), "    at ")
		if !ok || len(stack) == maxStackFrames {
			continue
		}
		var frame StackFrame
		place = strings.TrimPrefix(place, "async ")
		if name, rest, named := strings.Cut(place, " ("); named {
			frame.FunctionName, place = strings.Clone(name), strings.TrimSuffix(rest, ")")
		}
		place, column := cutNumber(place)
		place, row := cutNumber(place)
		if row > 0 && column > 0 {
			frame.URL, frame.LineNumber, frame.ColumnNumber = strings.Clone(place), row-1, column-1
			stack = append(stack, frame)
		}
	}
	return stack
}

func cutNumber(text string) (before string, number int) {
	at := strings.LastIndexByte(text, ':')
	number, err := strconv.Atoi(text[at+1:])
	if at < 0 || err != nil {
		return text, 0
	}
	return text[:at], number
}

// keptStack copies the start of a stack, within bounds.
func keptStack(stack []StackFrame, most int) []StackFrame {
	stack = slices.Clone(stack[:min(len(stack), most)])
	for i := range stack {
		frame := &stack[i]
		frame.URL, frame.FunctionName = api.Clip(frame.URL, maxStackRunes), api.Clip(frame.FunctionName, maxStackRunes)
	}
	return stack
}
