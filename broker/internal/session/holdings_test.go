package session

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestAnUndoThatComesAfterTheCleanUpStillRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held Holdings
		held.undoAll(t.Context())
		undone := false
		held.Defer(func(ctx context.Context) { undone = ctx.Err() == nil })
		synctest.Wait()
		if !undone {
			t.Fatal("it did not run")
		}
	})
}
