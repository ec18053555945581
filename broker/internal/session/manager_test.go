package session

import (
	"testing"
	"testing/synctest"
	"time"

	"tabwire/auth"
	"tabwire/bridge"
)

func TestASessionIdlesOutUnlessItIsUsedOrHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hub := bridge.NewHub(bridge.Config{})
		defer hub.Close()
		manager := NewManager(hub, nil)
		defer manager.Close()
		caller := Caller{Identity: auth.Identity{ID: "o1"}}
		use := func(name string) *Session {
			s, release, err := manager.Use(caller, name)
			if err != nil {
				t.Fatal(err)
			}
			release()
			return s
		}
		idle, used, held := use("idle"), use("used"), use("held")
		release, err := manager.Hold(caller, "held")
		if err != nil {
			t.Fatal(err)
		}
		ended := func(s *Session) bool {
			synctest.Wait()
			return s.Life().Err() != nil
		}

		time.Sleep(IdleLimit - time.Minute)
		use("used")
		time.Sleep(time.Hour)
		if !ended(idle) || ended(used) || ended(held) {
			t.Fatalf("ended: idle %v, used %v, held %v", ended(idle), ended(used), ended(held))
		}
		release(false)
		time.Sleep(IdleLimit)
		if !ended(used) || !ended(held) || use("idle") == idle {
			t.Fatal("a session outlived its idle limit")
		}
	})
}
