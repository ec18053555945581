package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

func runAndLeave(r *results, request api.Request, text string, how disconnectReason) {
	c, _, _ := r.join(context.Background(), request, true)
	r.finish(c, api.Outcome{OK: true, Text: text}, nil)
	r.leave(c, how)
}

func TestEvictedCallsNeverRunAgain(t *testing.T) {
	for name, fill := range map[string]struct {
		count int
		text  string
	}{
		"by count":           {maxKeptResults + 1, ""},
		"by size":            {3, strings.Repeat("x", maxBufferedBytes/2)},
		"with even their id": {maxKeptResults + maxForgottenIDs + 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newResults("now")
			defer r.clear()
			for n := range fill.count {
				runAndLeave(r, api.Request{ID: fmt.Sprint(n)}, fill.text, disconnectBroken)
			}
			_, _, err := r.join(t.Context(), api.Request{ID: "0", Epoch: "now"}, true)
			if !fault.Is(err, fault.OutcomeUnknown) {
				t.Fatal(err)
			}
			if _, isNew, err := r.join(t.Context(), api.Request{ID: fmt.Sprint(fill.count - 1), Epoch: "now"}, true); isNew || err != nil {
				t.Fatal("the newest result is gone", err)
			}
			if _, isNew, _ := r.join(t.Context(), api.Request{ID: "fresh"}, true); !isNew {
				t.Fatal("a new call was refused")
			}
		})
	}
}

func TestALateFirstCopyDoesNotRun(t *testing.T) {
	r := newResults("now")
	runAndLeave(r, api.Request{ID: "a", Epoch: "now"}, "", disconnectDone)
	_, _, err := r.join(t.Context(), api.Request{ID: "a"}, true)
	if !fault.Is(err, fault.OutcomeUnknown) {
		t.Fatal(err)
	}
}

func TestAnOrdinaryCallLeavesNothing(t *testing.T) {
	r := newResults("now")
	runAndLeave(r, api.Request{ID: "a"}, "", disconnectDone)
	if len(r.calls)+len(r.kept)+len(r.forgotten) > 0 {
		t.Fatalf("left %+v", r)
	}
}

// FuzzRequest feeds a stream's first frames to what reads them.
func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"version":1,"kind":"call","token":"t","offer":[1]}`), []byte(`{"id":"1","op":"batch","params":{"steps":[{"op":"eval","js":"1"}]},"files":[{"size":1}]}`))
	f.Fuzz(func(t *testing.T, open, message []byte) {
		var stream bytes.Buffer
		for i, payload := range [][]byte{open, message} {
			stream.Write([]byte{"OM"[i], 0, 0, byte(len(payload) >> 8), byte(len(payload))})
			stream.Write(payload)
		}
		conn := tunnel.NewConn(tunnel.AsConn(struct {
			io.ReadCloser
			io.Writer
		}{io.NopCloser(&stream), io.Discard}))
		var request api.Request
		if conn.Receive(tunnel.FrameOpen, new(api.Open)) != nil || conn.Receive(tunnel.FrameMessage, &request) != nil {
			return
		}
		if spooled, err := checkRequest(request, auth.Identity{}); err == nil && (spooled < 0 || spooled > api.MaxFiles*api.MaxFileSize) {
			t.Fatal("accepted files of", spooled)
		}
		if op, err := api.Lookup(request.Op); err == nil {
			if decoded, err := op.Decode(request.Params); err == nil && decoded.Deadline() > api.MaxTimeout {
				t.Fatal("accepted a deadline of", decoded.Deadline())
			}
		}
	})
}
