package trace

import (
	"fmt"
	"slices"
	"strings"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/redact"
)

// maxTextRunes keeps a script or a long URL to what tells it from another.
const maxTextRunes = 300

// contents are the fields that carry what a page holds or a script types. No name says which of those
// are secrets, so a trace keeps only their size.
var contents = []string{
	"value", "description", "payload", "payloadData", "body", "data", "bytes", "postData", "content", "scriptSource", "outerHTML", "nodeValue",
	"attributes", "strings", "text", "unmodifiedText", "promptText", "userInput", "password", "headersText", "requestHeadersText", "cookieLine", "preview",
	"expression", "functionDeclaration", "source", "title", "defaultPrompt",
}

// keyFields would spell out a password, key by key.
var keyFields = []string{"key", "code", "windowsVirtualKeyCode", "nativeVirtualKeyCode", "keyIdentifier"}

// masker takes the secrets out of decoded messages, in place.
type masker struct{ *redact.Redactor }

func (m masker) params(method string, params any) any {
	if fields, ok := params.(map[string]any); ok && method == "Input.dispatchKeyEvent" {
		for _, name := range keyFields {
			delete(fields, name)
		}
	}
	return m.value("", params)
}

func (m masker) value(name string, value any) any {
	switch value := value.(type) {
	case string:
		if slices.Contains(contents, name) && value != "" {
			return fmt.Sprintf("%s (%d bytes)", redact.Mask, len(value))
		}
		if name == "sessionId" {
			return api.Clip(value, maxTextRunes) // CDP's own, which is no secret.
		}
		return m.text(name, value)
	case nil, bool:
		return value
	}
	if slices.Contains(contents, name) {
		return redact.Mask
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = m.value(name, item)
		}
	case map[string]any:
		isHeaders := strings.HasSuffix(strings.ToLower(name), "headers")
		for key, item := range value {
			if text, isText := item.(string); isHeaders && isText && key != "value" && key != "name" {
				item = m.Headers(bridge.Headers{{Name: key, Value: text}})[0].Value
			}
			value[key] = m.value(key, item)
		}
	}
	return value
}

func (m masker) text(name, text string) string {
	return api.Clip(m.Scrub(m.Field(name, text)), maxTextRunes)
}
