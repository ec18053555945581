package pdftext

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestAFifthPDFWaitsForAPlace(t *testing.T) {
	usual := workers
	defer func() { workers = usual }()
	synctest.Test(t, func(t *testing.T) {
		// Only a channel made in here lets synctest see that a goroutine waits on it.
		workers = make(chan struct{}, cap(usual))
		for range 4 {
			workers <- struct{}{}
		}
		extract := func(ctx context.Context) <-chan error {
			done := make(chan error, 1)
			go func() {
				_, err := Extract(ctx, onePage("", ""))
				done <- err
			}()
			return done
		}
		impatient, cancel := context.WithCancel(t.Context())
		defer cancel()
		fifth, sixth := extract(t.Context()), extract(impatient)
		if synctest.Wait(); len(fifth)+len(sixth) > 0 {
			t.Fatal("a PDF was parsed beside four others")
		}
		cancel()
		if err := <-sixth; !errors.Is(err, context.Canceled) {
			t.Errorf("a call that ended while it waited gave %v", err)
		}
		<-workers
		if err := <-fifth; err != nil {
			t.Error(err)
		}
		if len(workers) != 3 {
			t.Errorf("%d places are taken, want the other 3", len(workers))
		}
	})
}
