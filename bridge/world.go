package bridge

import (
	"context"
	"errors"
	"time"

	"tabwire/auth/fault"
	"tabwire/extension"
)

const (
	// worldWait bounds the wait for the extension's world in a child frame. Chrome's own answer covers
	// all frames at once, and never comes while one of them has not begun to load.
	worldWait = 2 * time.Second
	// worldTime is generous for one frame's.
	worldTime = 20 * time.Millisecond
	// fallbackWorld names the world made in frames that take no content script, such as about:blank.
	// It cannot see into closed shadow roots.
	fallbackWorld = "tabwire"
	// LocalhostWorld names the world from which a page asks where a localhost port leads.
	LocalhostWorld = "tabwire localhost"
)

// ErrDocumentGone is inside the error of a call whose document was replaced or removed.
var ErrDocumentGone = errors.New("the page changed during the call")

// World is a JavaScript context in a frame's current document.
type World struct {
	ID int `json:"id"`
	// UniqueID never means another document, as ID can after a navigation.
	UniqueID string `json:"uniqueId"`
	Origin   string `json:"origin"`
}

type worlds struct {
	main     World
	isolated World
	document *Document
}

// IsOwnWorld reports whether a context that Chrome announced is one of tabwire's.
func IsOwnWorld(name, origin string) bool {
	return isLibraryWorld(name, origin) || name == LocalhostWorld
}

func isLibraryWorld(name, origin string) bool {
	return origin == extension.Origin || name == fallbackWorld
}

// MainWorld returns the page's own context.
func (f *Frame) MainWorld(ctx context.Context) (World, error) {
	if world := f.currentWorlds().main; world.ID != 0 {
		return world, nil
	}
	// A document that has run no script has no context until another world is made.
	if _, err := f.Document(ctx); err != nil {
		return World{}, err
	}
	if err := f.Target().barrier(ctx); err != nil {
		return World{}, err
	}
	if world := f.currentWorlds().main; world.ID != 0 {
		return world, nil
	}
	return World{}, errDocumentGone()
}

// FrameOf returns the frame whose own context has that id in this target, or nil.
func (t *Target) FrameOf(worldID int) *Frame {
	t.Tab().mu.Lock()
	defer t.Tab().mu.Unlock()
	for _, frame := range t.debugging.frames {
		if frame.target == t && frame.worlds.main.ID == worldID {
			return frame
		}
	}
	return nil
}

func (f *Frame) currentWorlds() worlds {
	defer f.lock()()
	return f.worlds
}

func (f *Frame) isolatedWorld(ctx context.Context) (World, error) {
	exists := func() bool { return f.currentWorlds().isolated.ID != 0 }
	if !exists() {
		f.askForWorld(ctx, exists)
	}
	// The extension's answer can overtake the event that announces the world.
	if !exists() {
		if err := f.Target().barrier(ctx); err != nil {
			return World{}, err
		}
	}
	if !exists() {
		err := f.Target().Send(ctx, "Page.createIsolatedWorld", Params{"frameId": f.ID, "worldName": fallbackWorld}, nil)
		if err != nil && !isChromeRefusal(err) {
			return World{}, err
		}
	}
	if world := f.currentWorlds().isolated; world.ID != 0 {
		return world, nil
	}
	return World{}, errDocumentGone()
}

// WorldsTime is how long Chrome may take to make the extension's world in all frames, which it does in one go.
func (t *Tab) WorldsTime() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		return 0
	}
	return time.Duration(len(t.attached.frames)) * worldTime
}

// askForWorld returns when the world exists, or the extension has done what it can.
func (f *Frame) askForWorld(ctx context.Context, exists func() bool) {
	isChild := f.Parent() != nil
	asking, stop := context.WithCancel(ctx)
	defer stop()
	if isChild {
		if f.URL() == "" {
			return
		}
		asking, stop = context.WithTimeout(asking, worldWait+f.Tab().WorldsTime())
		defer stop()
	}
	tab := f.Tab()
	pending := tab.Browser.start(tab.command("worlds.create", Params{"all_frames": isChild}))
	go func() {
		_ = pending.Wait(asking, nil) // Where Chrome refuses, the fallback world serves.
		stop()
	}()
	_ = tab.Await(asking, func() bool { return exists() || tab.Dialog() != nil || tab.Crashed() })
}

// barrier returns once every event that the target's renderer sent before has been taken in.
func (t *Target) barrier(ctx context.Context) error {
	return goneIfRefused(t.Send(ctx, "Runtime.evaluate", Params{"expression": "0", "silent": true}, nil))
}

func (a *debugging) trackWorlds(event Event) {
	switch event.Method {
	case "Runtime.executionContextCreated":
		a.addWorld(event)
	case "Runtime.executionContextDestroyed":
		var destroyed struct{ ExecutionContextUniqueID string }
		if event.Decode(&destroyed) {
			a.dropWorlds(func(frame *Frame) bool {
				id := destroyed.ExecutionContextUniqueID
				return frame.worlds.main.UniqueID == id || frame.worlds.isolated.UniqueID == id
			})
		}
	case "Runtime.executionContextsCleared":
		a.dropWorlds(func(frame *Frame) bool { return frame.target == event.Target })
	}
}

func (a *debugging) addWorld(event Event) {
	var created struct {
		Context struct {
			World
			Name    string
			AuxData struct {
				FrameID   string
				IsDefault bool
			}
		}
	}
	if !event.Decode(&created) || created.Context.AuxData.FrameID == "" {
		return
	}
	world := created.Context
	frame := a.frame(world.AuxData.FrameID, "", event.Target)
	frame.moveTo(event.Target)
	switch {
	case world.AuxData.IsDefault:
		if frame.worlds.main.ID != 0 {
			frame.worlds = worlds{}
		}
		frame.worlds.main = world.World
	// The first stays, because refs live in it.
	case frame.worlds.isolated.ID == 0 && isLibraryWorld(world.Name, world.Origin):
		frame.worlds.isolated = world.World
	}
}

func (a *debugging) dropWorlds(gone func(*Frame) bool) {
	for _, frame := range a.frames {
		if gone(frame) {
			frame.worlds = worlds{}
		}
	}
}

func isChromeRefusal(err error) bool {
	_, refused := errors.AsType[*ChromeError](err)
	return refused
}

// goneIfRefused reads Chrome's refusal of a well-formed evaluation as the loss of its context.
func goneIfRefused(err error) error {
	if isChromeRefusal(err) {
		return errDocumentGone()
	}
	return err
}

func errDocumentGone() error { return fault.New(fault.StaleRef, "%w", ErrDocumentGone) }
