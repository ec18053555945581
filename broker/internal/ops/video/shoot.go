package video

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

const (
	maxLength     = 10 * time.Minute
	maxStoreBytes = 400 << 20
	jpegQuality   = 85
	// lastFramePatience lets what was done just before the stop reach the screen.
	lastFramePatience = 250 * time.Millisecond
)

// camera keeps the newest frame that may be shown.
type camera struct {
	call *session.Call

	mu        sync.Mutex
	newest    []byte
	seen      int
	withheld  int
	screening page.Screening
}

func (cam *camera) take(event bridge.Event) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	cam.screening.Note(cam.call, event)
	var shot struct {
		Data      []byte
		SessionID int
	}
	if event.Method != "Page.screencastFrame" || !event.Decode(&shot) {
		return
	}
	event.Target.Post("Page.screencastFrameAck", bridge.Params{"sessionId": shot.SessionID})
	switch {
	case isBlind(shot.Data):
		return
	case cam.screening.Withholds():
		cam.withheld++
	default:
		cam.newest = shot.Data
	}
	cam.seen++
	cam.call.Tab.Wake()
}

// shoot starts filming, and returns once the first frame has come.
func shoot(c *session.Call, p api.VideoStartParams) (*film, error) {
	tab := c.Tab
	root, err := tab.Root()
	if err != nil {
		return nil, err
	}
	release, err := tab.TakeScreencast()
	if err != nil {
		return nil, err
	}
	roll := func(target *bridge.Target) *bridge.Pending {
		target.Post("Page.stopScreencast", nil)
		return target.Start("Page.startScreencast", bridge.Params{"format": "jpeg", "quality": jpegQuality, "maxWidth": p.Width, "maxHeight": 2 * p.Width})
	}
	life, end := context.WithTimeout(c.Session.Life(), maxLength)
	cam := &camera{call: c.With(life)}
	cam.screening.Begin(cam.call)
	stopListening, unpin := tab.Listen(cam.take), tab.Pin()
	stopPreparing := tab.OnTarget(func(target *bridge.Target) {
		if target.Type == bridge.TargetPage {
			roll(target)
		}
	})
	f := &film{store: c.Files.Spool.Create(api.FileInfo{Name: "frames"}), fps: p.FPS, end: end, over: make(chan struct{})}
	go func() {
		defer close(f.over)
		f.collect(life, cam)
		stopPreparing()
		stopListening()
		release()
		unpin()
	}()
	if err = roll(root).Wait(c, nil); err == nil {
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
	} else if f.cut == "" && page.Pause(cam.call.Session.Life(), lastFramePatience) == nil {
		keep()
	}
	f.length = time.Since(began)
}
