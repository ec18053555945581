package video

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxLength     = 10 * time.Minute
	maxStoreBytes = 400 << 20
	jpegQuality   = 85
	// lastFrameTimeout lets what was done just before the stop reach the screen.
	lastFrameTimeout = 250 * time.Millisecond
)

// camera keeps the newest frame that may be shown.
type camera struct {
	call *page.Call

	mu       sync.Mutex
	newest   []byte
	seen     int
	withheld int
}

func (cam *camera) take(picture []byte) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	switch {
	case picture == nil:
		cam.withheld++
	case isBlind(picture):
		return
	default:
		cam.newest = picture
	}
	cam.seen++
	cam.call.Tab.Wake()
}

// shoot starts filming, and returns once the first frame has come.
func shoot(c *page.Call, p api.VideoStartParams) (*film, error) {
	tab := c.Tab
	life, end := context.WithTimeout(c.Session.Life(), maxLength)
	cam := &camera{call: c.With(life)}
	started, stop, err := tab.Film(page.Params{"format": "jpeg", "quality": jpegQuality, "maxWidth": p.Width, "maxHeight": 2 * p.Width}, cam.take)
	if err != nil {
		end()
		return nil, err
	}
	f := &film{store: c.Files.Spool.Create(api.FileInfo{Name: "frames"}), fps: p.FPS, end: end, over: make(chan struct{})}
	go func() {
		defer close(f.over)
		f.collect(life, cam)
		stop()
	}()
	if err = started.Wait(c, nil); err == nil {
		err = tab.Await(c, func() bool {
			cam.mu.Lock()
			defer cam.mu.Unlock()
			return cam.seen > 0
		})
	}
	if err != nil {
		f.discard()
		return nil, err
	}
	return f, nil
}

// collect stores the newest frame at each tick. Chrome sends one only when the picture changes.
func (f *film) collect(life context.Context, cam *camera) {
	var began time.Time
	var offset int64
	keep := func() {
		cam.mu.Lock()
		picture := cam.newest
		cam.newest, f.withheld = nil, cam.withheld
		cam.mu.Unlock()
		if picture == nil {
			return
		}
		if _, err := f.store.Write(picture); err != nil || offset > maxStoreBytes {
			f.cut = "it ended early, when its frames took too much room"
			return
		}
		began = cmp.Or(began, time.Now())
		f.frames = append(f.frames, frame{time.Since(began), offset, int64(len(picture))})
		offset += int64(len(picture))
	}
	// The first frame is kept at once, or one that follows within the tick would take its place.
	_ = cam.call.Tab.Await(life, func() bool {
		keep()
		return len(f.frames) > 0 || f.cut != ""
	})
	for f.cut == "" && page.Pause(life, time.Second/time.Duration(f.fps)) == nil {
		if keep(); cam.call.Tab.Closed() {
			f.cut = "it ended when the tab closed"
		}
	}
	if errors.Is(life.Err(), context.DeadlineExceeded) {
		f.cut = "it ended at the limit of " + maxLength.String()
	} else if f.cut == "" && page.Pause(cam.call.Session.Life(), lastFrameTimeout) == nil {
		keep()
	}
	f.length = time.Since(began)
}
