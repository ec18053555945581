package fanout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEachIndexIsDoneOnce(t *testing.T) {
	const workers = 3
	done := make([]int, 100)
	Do(len(done), workers, func(worker, index int) {
		if worker < workers {
			done[index]++
		}
	})
	if slices.Min(done) != 1 || slices.Max(done) != 1 {
		t.Fatal(done)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "broken") || !strings.Contains(cause, "fanout_test.go") {
			t.Fatalf("recovered %s", cause)
		}
	}()
	Do(5, 2, func(_, _ int) { panic("broken") })
}
