package har

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

func TestAnEntryHasWhatTheFormatRequires(t *testing.T) {
	started := time.Date(2030, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	encoded, err := json.Marshal(NewEntry(activity.Request{Method: "GET", URL: "https://a.test/", Started: started, Failure: "net::ERR_FAILED"}, nil))
	if err != nil || strings.Contains(string(encoded), "null") || strings.Contains(string(encoded), `"text"`) {
		t.Errorf("%s, %v", encoded, err)
	}
	for _, want := range []string{`"2030-01-02T03:04:05.000Z"`, `"httpVersion":"HTTP/1.1"`, `"mimeType":"x-unknown"`, `"_error":"net::ERR_FAILED"`, `"dns":-1`} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("%s lacks %s", encoded, want)
		}
	}
}

func TestAnEntrysURLIsStrictAndItsQueryDecoded(t *testing.T) {
	request := NewEntry(activity.Request{URL: "http://[::1]:81/a|é?b[]=c%20d&&e=100%&f#g=h"}, nil).Request
	if want := "http://[::1]:81/a%7C%C3%A9?b%5B%5D=c%20d&&e=100%25&f#g=h"; request.URL != want {
		t.Error(request.URL)
	}
	if want := (bridge.Headers{{Name: "b[]", Value: "c d"}, {Name: "e", Value: "100%"}, {Name: "f"}}); !slices.Equal(request.QueryString, want) {
		t.Error(request.QueryString)
	}
}

func TestTheStepsOfAnEntryAddUpToItsTime(t *testing.T) {
	for timing, want := range map[activity.Timing]Timings{
		{DNSStart: 1, DNSEnd: 4, ConnectStart: 4, ConnectEnd: 14, SSLStart: 8, SSLEnd: 14, SendStart: 15, SendEnd: 17, ReceiveHeadersEnd: 60}: {
			Blocked: 2, DNS: 3, Connect: 10, SSL: 6, Send: 2, Wait: 43, Receive: 40,
		},
		{DNSStart: -1, ConnectStart: -1, SSLStart: -1, SendStart: 5, SendEnd: 6, ReceiveHeadersEnd: 90}: {
			Blocked: 5, DNS: -1, Connect: -1, SSL: -1, Send: 1, Wait: 84, Receive: 10,
		},
	} {
		if entry := NewEntry(activity.Request{Timing: &timing, Duration: 100 * time.Millisecond}, nil); entry.Timings != want || entry.Time != 100 {
			t.Errorf("%+v in %v, want %+v", entry.Timings, entry.Time, want)
		}
	}
}
