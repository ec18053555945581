package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// frameTreeTimeout bounds a read of the frame tree that no call is waiting for.
const frameTreeTimeout = 10 * time.Second

// Frame is one frame of an attached tab, in whichever process it runs. The tab's mutex guards it.
type Frame struct {
	// ID is Chrome's. The main frame's is also the page's target id.
	ID string

	debugging *debugging
	order     int
	parentID  string
	target    *Target
	url       string
	origin    string
	name      string
	loaderID  string
	failed    bool
	worlds    worlds
}

type frameInfo struct {
	ID, ParentID, LoaderID, Name                     string
	URL, URLFragment, UnreachableURL, SecurityOrigin string
}

type frameTree struct {
	Frame       frameInfo
	ChildFrames []frameTree
}

// MainFrame returns the top frame.
func (t *Tab) MainFrame() (*Frame, error) {
	t.mu.Lock()
	a := t.attached
	if a != nil && a.main != nil {
		defer t.mu.Unlock()
		return a.main, nil
	}
	t.mu.Unlock()
	return nil, t.errNotAttached()
}

// Frames lists the frames, each before its children.
func (t *Tab) Frames() []*Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil || t.attached.main == nil {
		return nil
	}
	return t.attached.main.tree()
}

// Frame returns the frame with that id, or nil.
func (t *Tab) Frame(id string) *Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		return nil
	}
	return t.attached.frames[id]
}

// Tab is the tab that holds the frame.
func (f *Frame) Tab() *Tab { return f.debugging.tab }

// Parent is nil for the main frame.
func (f *Frame) Parent() *Frame {
	defer f.lock()()
	return f.debugging.frames[f.parentID]
}

// Target is the CDP session of the frame's process.
func (f *Frame) Target() *Target {
	defer f.lock()()
	return f.target
}

// URL is the frame's live URL. On Chrome's error page it is the URL that failed.
func (f *Frame) URL() string {
	defer f.lock()()
	return f.url
}

// Name is the frame's name attribute.
func (f *Frame) Name() string {
	defer f.lock()()
	return f.name
}

// Failed reports whether the frame shows Chrome's error page.
func (f *Frame) Failed() bool {
	defer f.lock()()
	return f.failed
}

// Site is the URL that says whose content the frame holds. A blank, inline or blob frame has its maker's.
func (f *Frame) Site() string {
	defer f.lock()()
	for frame := f; frame != nil; frame = f.debugging.frames[frame.parentID] {
		if url := strings.TrimPrefix(frame.url, "blob:"); strings.HasPrefix(url, "http") {
			return url
		}
		if origin := cmp.Or(frame.worlds.main.Origin, frame.origin); strings.HasPrefix(origin, "http") {
			return origin
		}
	}
	return cmp.Or(f.url, "about:blank")
}

func (f *Frame) lock() (unlock func()) {
	f.debugging.tab.mu.Lock()
	return f.debugging.tab.mu.Unlock
}

// tree lists the frame and its descendants, each before its children.
func (f *Frame) tree() (frames []*Frame) {
	children := map[string][]*Frame{}
	for _, frame := range f.debugging.frames {
		children[frame.parentID] = append(children[frame.parentID], frame)
	}
	var add func(*Frame)
	add = func(frame *Frame) {
		frames = append(frames, frame)
		slices.SortFunc(children[frame.ID], func(a, b *Frame) int { return cmp.Compare(a.order, b.order) })
		for _, child := range children[frame.ID] {
			add(child)
		}
	}
	add(f)
	return frames
}

func (f *Frame) moveTo(target *Target) {
	if f.target != target {
		f.target, f.worlds = target, worlds{}
	}
}

func (f *Frame) removeChildren() {
	for _, descendant := range f.tree()[1:] {
		delete(f.debugging.frames, descendant.ID)
	}
}

// frame finds or adds a frame. Events from different processes come in any order, so its parent may be learned late.
func (a *debugging) frame(id, parentID string, target *Target) *Frame {
	frame := a.frames[id]
	if frame == nil {
		a.framesSeen++
		frame = &Frame{ID: id, debugging: a, target: target, order: a.framesSeen}
		a.frames[id] = frame
	}
	frame.parentID = cmp.Or(parentID, frame.parentID)
	return frame
}

func (a *debugging) commit(info frameInfo, target *Target) *Frame {
	frame := a.frame(info.ID, info.ParentID, target)
	frame.moveTo(target)
	frame.url = cmp.Or(info.UnreachableURL, info.URL+info.URLFragment)
	frame.origin, frame.name, frame.loaderID, frame.failed = info.SecurityOrigin, info.Name, info.LoaderID, info.UnreachableURL != ""
	if info.ParentID == "" && target.Type == TargetPage {
		a.main, a.tab.url = frame, cmp.Or(frame.url, "about:blank")
	}
	return frame
}

func (a *debugging) trackFrames(event Event) {
	var change struct {
		Frame                               frameInfo
		FrameID, ParentFrameID, URL, Reason string
	}
	switch event.Method {
	case "Page.frameAttached":
		if event.Decode(&change) {
			a.frame(change.FrameID, change.ParentFrameID, event.Target)
		}
	case "Page.frameNavigated":
		if event.Decode(&change) {
			a.commit(change.Frame, event.Target).removeChildren()
		}
	case "Page.navigatedWithinDocument":
		if event.Decode(&change) && a.frames[change.FrameID] != nil {
			frame := a.frames[change.FrameID]
			frame.url = change.URL
			if frame == a.main {
				a.tab.url = change.URL
			}
		}
	case "Page.frameDetached":
		// A swap only moves the frame to another process.
		if event.Decode(&change) && change.Reason != "swap" && a.frames[change.FrameID] != nil {
			a.frames[change.FrameID].removeChildren()
			delete(a.frames, change.FrameID)
		}
	}
}

// rereadRestoredFrames covers a page from the back-forward cache, whose frames are not announced again.
func (a *debugging) rereadRestoredFrames(event Event) {
	var navigated struct{ Type string }
	if event.Decode(&navigated) && navigated.Type == "BackForwardCacheRestore" {
		for _, target := range a.tab.Targets() {
			if target.HasFrames() {
				target.readFrameTreeSoon()
			}
		}
	}
}

func (t *Target) readFrameTree(ctx context.Context) error {
	return t.takeFrameTree(ctx, t.Start("Page.getFrameTree", nil))
}

func (t *Target) readFrameTreeSoon() {
	pending := t.StartPatiently("Page.getFrameTree", nil)
	go func() {
		ctx, cancel := context.WithTimeout(t.debugging.life, frameTreeTimeout)
		defer cancel()
		_ = t.takeFrameTree(ctx, pending) // A frame that is gone again has no tree to miss.
	}()
}

func (t *Target) takeFrameTree(ctx context.Context, pending *Pending) error {
	var reply struct{ FrameTree frameTree }
	if err := pending.Wait(ctx, &reply); err != nil {
		return err
	}
	a := t.debugging
	var take func(tree frameTree)
	take = func(tree frameTree) {
		// An event may have overtaken this reply, and then knows better.
		if known := a.frames[tree.Frame.ID]; known == nil || known.loaderID == "" {
			a.commit(tree.Frame, t)
		}
		for _, child := range tree.ChildFrames {
			take(child)
		}
	}
	a.tab.mu.Lock()
	take(reply.FrameTree)
	a.tab.mu.Unlock()
	a.tab.changed.Notify()
	return nil
}
