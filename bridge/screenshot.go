package bridge

import (
	"context"
	"time"
)

const (
	// thinRatio is where a clip, scaled into KeepPainting's screencast, comes to less than a pixel one way.
	thinRatio = 16
	// nudgeInterval doubles at each nudge, since a large picture is slow without being stuck.
	nudgeInterval = 50 * time.Millisecond
)

// Unstick keeps a screenshot with a clip of this size from hanging, until stop is called. For a thin clip
// the screencast has nothing to draw, and Chrome then paints no frame until another screenshot asks for one.
func (t *Target) Unstick(width, height float64) (stop func()) {
	if max(width, height) <= thinRatio*min(width, height) {
		return func() {}
	}
	ctx, stop := context.WithCancel(t.debugging.life)
	go func() {
		for gap := nudgeInterval; ; gap *= 2 {
			select {
			case <-ctx.Done():
				return
			case <-time.After(gap):
				t.Post("Page.captureScreenshot", Params{"format": "jpeg", "quality": 1})
			}
		}
	}()
	return stop
}
