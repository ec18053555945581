package activity

import (
	"cmp"
	"encoding/base64"
	"strings"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
)

// Message is a WebSocket frame or a server-sent event.
type Message struct {
	Seq int
	// Request is the number of its socket or stream in Requests. URL, Site and Around are that request's.
	Request   int
	URL, Site string
	Around    []string
	Time      time.Time
	Sent      bool
	// Binary data is in base64.
	Binary bool
	Event  string
	Data   string
	Size   int
}

// takeMessage reports whether the event is a message.
func (l *Log) takeMessage(name string, event bridge.Event) bool {
	if name != "webSocketFrameSent" && name != "webSocketFrameReceived" && name != "eventSourceMessageReceived" {
		return false
	}
	var e struct {
		RequestID, EventName, Data string
		// Size is set if the extension has cut the data.
		Size     int
		Response struct {
			Opcode      int
			PayloadData string
		}
	}
	if !event.Decode(&e) {
		return true
	}
	data := e.Data + e.Response.PayloadData
	message := Message{
		Time: time.Now(), Sent: name == "webSocketFrameSent", Binary: e.Response.Opcode > 1,
		Event: api.Clip(e.EventName, maxStackRunes), Data: api.Clip(data, maxTextRunes), Size: len(data),
	}
	if message.Binary {
		message.Size = base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(data, "=")))
	}
	message.Size = cmp.Or(e.Size, message.Size)
	l.mu.Lock()
	defer l.mu.Unlock()
	// A socket that opened before the record began has no URL to check against policy.
	if known := l.exchanges[e.RequestID]; known != nil && known.seq != 0 {
		message.Request, message.URL, message.Site, message.Around = known.seq, known.url, known.site, known.around
		l.Messages.Add(func(seq int) Message {
			message.Seq = seq
			return message
		})
	}
	return true
}
