// Package transfer moves files between a page and the agent's machine, for operations and CDP clients alike.
// It never reads Chrome's disk, which the broker may not share.
package transfer

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

const (
	// sharedTabWindow is how long after an action a download in the person's tab counts as the agent's.
	sharedTabWindow = 10 * time.Second
	// transferLimit ends a download that never does.
	transferLimit = time.Hour
	// chunkBytes keeps each message from the extension small, so that other calls pass between them.
	chunkBytes = 512 << 10
	blobModule = "act/blobs.js"
)

// capture takes one session's downloads from one tab, in two ways. A response that Chrome would save
// is read as it arrives, so a POST is not repeated and nothing touches the browser's disk. What
// Chrome does begin to save is read from the page (a blob) or fetched again, and Chrome's copy removed.
type capture struct {
	mu    sync.Mutex
	armed bool
	// actor is the last call that acted on the tab, with the session's life as its context.
	actor   *session.Call
	actedAt time.Time
	// began is the actor's, if it wants to hear of its downloads.
	began  func(Began)
	latest visit
}

// Began is a download that has started, as a CDP client hears of it.
type Began struct {
	FrameID  string
	Finished <-chan struct{}
	Describe func() api.Download
}

// Capture makes the tab's downloads the session's. Actions and navigations call it before they begin.
func Capture(c *page.Call) error { return CaptureFor(session.CallOf(c), nil) }

// CaptureFor is Capture that calls began for each download until another call acts. began must not block.
func CaptureFor(c *session.Call, began func(Began)) error {
	if !c.Caller.Has(auth.ScopeFiles) {
		return nil
	}
	tab := c.Tab
	state := session.State[capture](tab)
	state.mu.Lock()
	armed := state.armed
	state.armed, state.actor, state.actedAt, state.began = true, c.With(c.Session.Life()), time.Now(), began
	state.mu.Unlock()
	if armed {
		return tab.Unhurry(c)
	}
	remove, err := tab.Intercept(c, bridge.Interceptor{Rank: bridge.RankCapture, Patterns: documentResponses, Optional: true, Paused: state.takeResponse})
	if err != nil {
		state.mu.Lock()
		defer state.mu.Unlock()
		state.armed = false
		return err
	}
	stop := tab.Listen(state.takeStarted)
	tab.Defer(func(context.Context) {
		stop()
		remove()
	})
	return nil
}

var documentResponses = []bridge.Pattern{{Type: "Document", Stage: bridge.StageResponse}}

// claimant returns the call that a download is due to: nil if it is the person's or another session's.
func (state *capture) claimant() *session.Call {
	c, at := state.lastAction()
	if c.Tab.Shared && time.Since(at) > sharedTabWindow {
		return nil
	}
	for _, other := range c.Session.Manager().Sessions(c.Session.Owner) {
		for _, tab := range other.Tabs() {
			if tab.Tab != c.Tab.Tab {
				continue
			}
			if _, theirs := session.State[capture](tab).lastAction(); theirs.After(at) {
				return nil
			}
		}
	}
	return c
}

func (state *capture) lastAction() (*session.Call, time.Time) {
	state.mu.Lock()
	defer state.mu.Unlock()
	return state.actor, state.actedAt
}

func (state *capture) listener() func(Began) {
	state.mu.Lock()
	defer state.mu.Unlock()
	return state.began
}

func (state *capture) announce(c *session.Call, d *download, frameID, name string) {
	began := state.listener()
	if began == nil {
		c.Tab.NoteDownload(name)
		return
	}
	began(Began{FrameID: frameID, Finished: d.finished, Describe: d.describe})
}

func (state *capture) takeResponse(ctx context.Context, response *bridge.PausedRequest) bool {
	c, firstURL := state.claimant(), state.firstURLOf(response)
	if c == nil || !(wouldBeSaved(response) || (isDownloading(c) && isFile(response))) || c.Permit(response.Request.URL) != nil {
		return false
	}
	defer c.Tab.Pin()()
	d := shelfOf(c.Session).add(c.Files.Spool, response.Request.URL, nameOf(response))
	state.announce(c, d, response.FrameID, d.describe().Name)
	// Only now, so that the navigation's result tells of it.
	d.navigation.Store(&firstURL)
	c.Tab.Wake()
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	d.run(func() error { return readBody(ctx, response, d) })
	// The page stays where it is, as it does for any download.
	response.Fail("Aborted")
	return true
}

// isDownloading reports whether an action is the click of a `download` that still waits.
func isDownloading(actor *session.Call) bool {
	return actor.Parent != nil && actor.Parent.Request.Op == api.DownloadStart.Operation && actor.Parent.Err() == nil
}

func (state *capture) takeStarted(event bridge.Event) {
	// downloads.began is the extension's word for one that a new tab started before it could be attached.
	if event.Method != "Page.downloadWillBegin" && event.Method != "downloads.began" {
		return
	}
	var began struct{ FrameID, URL, SuggestedFilename string }
	c := state.claimant()
	if !event.Decode(&began) || c == nil || c.Permit(began.URL) != nil {
		return
	}
	d := shelfOf(c.Session).add(c.Files.Spool, began.URL, began.SuggestedFilename)
	// A CDP client is told the name once and for all, so it waits for one that only the response gives.
	waits := began.SuggestedFilename == "" && state.listener() != nil
	if !waits {
		state.announce(c, d, began.FrameID, cmp.Or(began.SuggestedFilename, lastSegment(began.URL)))
	}
	go func() {
		defer c.Tab.Pin()()
		ctx, cancel := context.WithTimeout(c, transferLimit)
		defer cancel()
		c := c.With(ctx)
		copied := d.run(func() error {
			if strings.HasPrefix(began.URL, "http") {
				return fetch(c, d, began.URL)
			}
			return readBlob(c, began.FrameID, began.URL, d)
		})
		if waits {
			state.announce(c, d, began.FrameID, d.describe().Name)
		}
		if copied {
			_ = c.Tab.Request(c, "downloads.discard", bridge.Params{"url": began.URL}, nil) // At worst the browser keeps a copy.
		}
	}()
}

// HoldBlobs makes a document keep the blobs that it downloads, which a page may revoke at once.
func HoldBlobs(frame *page.Frame) error { return frame.Call(blobModule, "holdDownloadedBlobs", nil) }

func readBlob(c *session.Call, frameID, url string, d *download) error {
	guarded := page.Guard(c)
	frame, err := page.Open(guarded, guarded.Tab.Frame(frameID))
	for offset, more := 0, true; more && err == nil; {
		var piece struct {
			Data []byte
			More bool
		}
		if err = frame.Call(blobModule, "readBlob", &piece, url, offset, chunkBytes); err == nil {
			_, err = d.content.Write(piece.Data)
		}
		offset, more = offset+len(piece.Data), piece.More
	}
	return err
}
