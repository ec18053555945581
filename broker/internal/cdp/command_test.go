package cdp

import (
	"encoding/json"
	"testing"

	"tabwire/bridge"
	"tabwire/extension"
)

func FuzzAMessageIsRoutedOnlyIfKnownAndAnsweredInJSON(f *testing.F) {
	f.Add([]byte(`{"id":1,"method":"Runtime.evaluate","params":{"expression":"1"},"sessionId":"t.A.1"}`))
	f.Add([]byte(`{"id":-1,"method":"Browser.crash\u2028\"","params":[]}`))
	f.Add([]byte(`{"id":1e99,"method":`))
	f.Fuzz(func(t *testing.T, data []byte) {
		message, args, err := parse(data)
		if err == nil {
			_, err = route(&command{method: message.Method, args: args, view: &view{node: &node{target: new(bridge.Target)}}})
		}
		if method := message.Method; err == nil && !extension.Relays(method) && anywhere()[method] == nil && onPages()[method] == nil {
			t.Fatalf("%q passed the filter", method)
		}
		var out outbox
		out.reply(message.ID, "", encode(nil), err)
		if !json.Valid(out.messages[0]) {
			t.Fatalf("the reply is no JSON: %s", out.messages[0])
		}
	})
}
