// Package handwritten reads JSON as people write it: with comments and trailing commas, and a
// list of objects with or without its brackets. Batches, recordings and parameters all go through it.
package handwritten

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tailscale/hujson"

	"tabwire/auth/fault"
)

// maxBrackets bounds the parser's recursion, which has no limit of its own.
const maxBrackets = 100_000

// Object is one object in standard JSON, and the line that it starts on.
type Object struct {
	Line int
	JSON json.RawMessage
}

// Objects reads objects that follow one another, or one list of them. Comments start with #, // or /*.
// An error names the line and the cause, and quotes no value, which may be a secret.
func Objects(text string) (objects []Object, err error) {
	if strings.Count(text, "{")+strings.Count(text, "[") > maxBrackets {
		return nil, fault.New(fault.InvalidFile, "it has more than %d opening brackets", maxBrackets).WithHint("Split it.")
	}
	rest, line := withoutHashLines(text), 1
	skip := func(n int) { line, rest = line+bytes.Count(rest[:n], []byte("\n")), rest[n:] }
	for listLine, closed := 0, false; ; {
		skip(len(rest) - len(bytes.TrimLeft(rest, " \t\n,\uFEFF")))
		if len(rest) == 0 && listLine != 0 && !closed {
			return nil, atLine(listLine, "the list ends before its closing ]")
		} else if len(rest) == 0 {
			return objects, nil
		}
		switch first := rest[0]; {
		case first == '#' || bytes.HasPrefix(rest, []byte("//")):
			skip(bytes.IndexByte(rest, '\n'))
		case bytes.HasPrefix(rest, []byte("/*")) && bytes.Contains(rest[len("/*"):], []byte("*/")):
			skip(bytes.Index(rest[len("/*"):], []byte("*/")) + len("/**/"))
		case closed:
			return nil, atLine(line, "the list has ended already")
		case first == '[' && listLine == 0 && len(objects) == 0:
			listLine = line
			skip(1)
		case first == ']' && listLine != 0:
			closed = true
			skip(1)
		case first != '{':
			return nil, atLine(line, "it is not a JSON object")
		default:
			// What follows the object is an error to the parser, which has marked the object's end by then.
			value, err := hujson.Parse(rest)
			length := value.EndOffset
			if length == 0 {
				return nil, atLine(line, causeOf(err))
			}
			value = value.Clone()
			value.Minimize()
			objects = append(objects, Object{line, value.Pack()})
			skip(length)
		}
	}
}

// withoutHashLines empties the lines that start with #, and ends every line with \n. No JSON string spans lines.
func withoutHashLines(text string) (kept []byte) {
	for line := range strings.SplitSeq(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept = append(kept, line...)
		}
		kept = append(kept, '\n')
	}
	return kept
}

func causeOf(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "it ends before its closing bracket or quote"
	}
	cause := errors.Unwrap(err).Error()
	if strings.HasPrefix(cause, "invalid literal") {
		cause = `a name or a text lacks its double quotes, or has a line break or a single \ in it`
	}
	return "it is not JSON: " + cause
}

func atLine(line int, cause string) error {
	return fault.New(fault.InvalidFile, "line %d: %s", line, cause).WithHint(`Each step is one object, such as {"op": "click", "target": "text=Save"}.`)
}
