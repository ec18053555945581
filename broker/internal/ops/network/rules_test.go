package network

import (
	"testing"

	"tabwire/auth/fault"
)

func TestReplaysShareOneBudget(t *testing.T) {
	var budget replayBudget
	giveBack, err := budget.take(maxReplayBytes)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := budget.take(1); !fault.Is(err, fault.RateLimited) {
		t.Fatalf("over the budget: %v", err)
	}
	giveBack()
	giveBack()
	if used := budget.used.Load(); used != 0 {
		t.Fatalf("%d bytes are still counted", used)
	}
}
