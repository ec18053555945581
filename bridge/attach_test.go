package bridge_test

import (
	"context"
	"testing"

	"tabwire/bridge"
	"tabwire/bridge/bridgetest"
)

// stalling runs a function whenever a wait on it begins, which holds the waiter at that place.
type stalling struct {
	context.Context
	stall func()
}

func (s stalling) Done() <-chan struct{} {
	s.stall()
	return s.Context.Done()
}

func TestADetachRightAfterChromesReplyMakesAttachAttachAgain(t *testing.T) {
	ext := bridgetest.Start(t, "https://app.test/")
	detached := false
	ctx := stalling{ext.Context, func() {
		// Once Sent lists the command, its reply has been delivered too.
		if !detached && len(ext.Sent("debugger.attach")) == 1 {
			detached = true
			ext.Emit(bridgetest.Main, bridge.EventDetached, nil)
		}
	}}
	if err := ext.Tab.Attach(ctx); err != nil {
		t.Fatal(err)
	}
	if attaches := len(ext.Sent("debugger.attach")); attaches != 2 || !ext.Tab.Attached() {
		t.Errorf("attached is %t after %d attaches, want true after 2", ext.Tab.Attached(), attaches)
	}
}

func TestAttachAsksChromeOnceForEachDetach(t *testing.T) {
	ext := bridgetest.Start(t, "https://app.test/")
	for want := 1; want <= 2; want++ {
		for range 2 {
			if err := ext.Tab.Attach(ext.Context); err != nil {
				t.Fatal(err)
			}
		}
		if got := len(ext.Sent("debugger.attach")); got != want {
			t.Fatalf("%d attaches, want %d", got, want)
		}
		ext.Emit(bridgetest.Main, bridge.EventDetached, nil)
	}
}
