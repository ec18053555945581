// Package video films a tab.
package video

import (
	"context"
	"io"
	"path"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/spool"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{page.Handle(api.VideoStart, start), page.Handle(api.VideoStop, stop)}
}

// latest is a session's one video. It outlasts its tab, and its saving.
type latest struct {
	mu     sync.Mutex
	film   *film
	forget func()
}

// film is the JPEG frames of a video, which wait on disk until the format is known.
type film struct {
	frames   []frame
	store    *spool.File
	fps      int
	length   time.Duration
	withheld int
	cut      string

	end func()
	// over is closed once the fields above have stopped changing.
	over chan struct{}
}

type frame struct {
	at           time.Duration
	offset, size int64
}

func (f *film) jpeg(i int) io.Reader {
	return io.NewSectionReader(f.store.Reader(), f.frames[i].offset, f.frames[i].size)
}

// until is when a frame gives way to the next.
func (f *film) until(i int) time.Duration {
	if i+1 < len(f.frames) {
		return f.frames[i+1].at
	}
	return max(f.length, f.frames[i].at+time.Second/time.Duration(f.fps))
}

func (f *film) discard() {
	f.end()
	<-f.over
	f.store.Remove()
}

func start(c *page.Call, p api.VideoStartParams) (api.Done, error) {
	held := page.State[latest](c.Session)
	held.mu.Lock()
	defer held.mu.Unlock()
	if held.film != nil {
		select {
		case <-held.film.over:
		default:
			return api.Done{}, fault.New(fault.InvalidParams, "this session is filming already").WithHint("End that with `video stop`.")
		}
	}
	started, err := shoot(c, p)
	if err != nil {
		return api.Done{}, err
	}
	if held.film != nil {
		held.forget()
		held.film.discard()
	}
	held.film, held.forget = started, c.Session.Defer(func(context.Context) { started.discard() })
	return api.Done{Message: "filming tab " + c.Tab.ID + "; end with video stop"}, nil
}

func stop(c *page.Call, p api.SaveParams) (api.Video, error) {
	held := page.State[latest](c.Session)
	held.mu.Lock()
	defer held.mu.Unlock()
	f := held.film
	if f == nil {
		return api.Video{}, fault.New(fault.UnknownHandle, "this session has no video").WithHint("Start one with `video start`.")
	}
	f.end()
	<-f.over
	if len(f.frames) == 0 {
		return api.Video{}, fault.New(fault.URLForbidden, "the video has no frame: the tab held a forbidden site throughout").WithHint("`screenshot` leaves such frames blank.")
	}
	info, encode := api.FileInfo{Path: p.File, Name: "video.gif", MIME: "image/gif"}, writeGIF
	switch extension := strings.ToLower(path.Ext(p.File)); extension {
	case ".webm":
		info.Name, info.MIME, encode = "video.webm", "video/webm", writeWebM
	case ".gif", "":
	default:
		return api.Video{}, fault.New(fault.InvalidParams, "a video is saved as .gif or .webm, not %.20s", extension).WithHint("It is kept: call `video stop` again.")
	}
	size, err := f.size()
	if err != nil {
		return api.Video{}, err
	}
	file := c.Files.Out(info)
	err = encode(c, file, f, size)
	return api.Video{
		File: file.Info().ID, Width: size.X, Height: size.Y, Frames: len(f.frames),
		MS: f.until(len(f.frames) - 1).Milliseconds(), Withheld: f.withheld, Cut: f.cut,
	}, err
}
