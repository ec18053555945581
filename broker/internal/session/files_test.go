package session

import (
	"testing"

	"tabwire/broker/api"
)

func TestOnlyAStepWithAResultSendsItsFiles(t *testing.T) {
	var call Files
	for name, keep := range map[string]bool{"whole": true, "half": false} {
		step, end := call.ForStep()
		if _, err := step.Send(api.FileInfo{Name: name}, []byte(name)); err != nil {
			t.Fatal(err)
		}
		end(keep)
	}
	if sending := call.Sending(); len(sending) != 1 || sending[0].Info().Name != "whole" {
		t.Fatalf("the call sends %d files", len(sending))
	}
}
