package bridgetest

import (
	"fmt"

	"tabwire/bridge"
	"tabwire/extension"
)

// Main is the id of the main frame.
const Main = "main"

// Frame is a frame and the document that it shows.
type Frame struct {
	ID, Parent, URL, Name string
	// Maker is the origin that a blank document inherits.
	Maker string
	// OwnProcess gives the frame a target of its own, whose session is the frame's id.
	OwnProcess bool
}

type shownFrame struct {
	Frame
	session string
	world   int
}

func (f shownFrame) info() bridge.Params {
	return bridge.Params{"id": f.ID, "parentId": f.Parent, "url": f.URL, "name": f.Name, "securityOrigin": f.Maker, "loaderId": "loader of " + f.ID}
}

// Show announces frames of an attached tab, parents first, each with the page's world and the library's.
// A frame that is there already navigates.
func (e *Extension) Show(frames ...Frame) {
	e.t.Helper()
	for _, frame := range frames {
		e.mu.Lock()
		e.worlds += 2
		shown := shownFrame{frame, e.frames[frame.Parent].session, e.worlds}
		if frame.OwnProcess {
			shown.session = frame.ID
		}
		e.frames[frame.ID] = shown
		e.mu.Unlock()
		if frame.OwnProcess {
			e.Emit(frame.Parent, "Target.attachedToTarget", bridge.Params{
				"sessionId": frame.ID, "targetInfo": bridge.Params{"targetId": frame.ID, "type": bridge.TargetIframe, "parentFrameId": frame.Parent},
			})
		}
		e.Emit(frame.ID, "Page.frameNavigated", bridge.Params{"frame": shown.info()})
		e.announceWorld(frame.ID, shown.world, frame.Maker)
		e.announceWorld(frame.ID, shown.world+1, extension.Origin)
	}
}

func (e *Extension) announceWorld(frameID string, id int, origin string) {
	e.Emit(frameID, "Runtime.executionContextCreated", bridge.Params{"context": bridge.Params{
		"id": id, "uniqueId": fmt.Sprint(id), "origin": origin,
		"auxData": bridge.Params{"frameId": frameID, "isDefault": origin != extension.Origin},
	}})
}

// Remove detaches a frame.
func (e *Extension) Remove(frameID string) {
	e.Emit(e.frame(frameID).Parent, "Page.frameDetached", bridge.Params{"frameId": frameID, "reason": "remove"})
}

// World is the id of the page's own context in a frame that Show announced.
func (e *Extension) World(frameID string) int { return e.frame(frameID).world }

func (e *Extension) frame(id string) shownFrame {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.frames[id]
}

func (e *Extension) frameTree(command Command) any {
	id := command.Session
	if id == "" {
		id = Main
	}
	return bridge.Params{"frameTree": bridge.Params{"frame": e.frame(id).info()}}
}
