package page

import (
	"io"

	"tabwire/bridge"
)

// Screenshot takes Chrome's picture of the page, with forbidden frames blank. width and height are its clip's.
func Screenshot(c *Call, params Params, width, height float64, reply any) (masked int, err error) {
	root, err := c.Tab.raw.Root()
	if err != nil {
		return 0, err
	}
	return WithoutForbidden(c, func() error {
		defer root.Unstick(width, height)()
		return root.Send(c, "Page.captureScreenshot", params, reply)
	})
}

// PrintPDF writes the page as a PDF, with forbidden frames blank.
func PrintPDF(c *Call, params Params, to io.Writer) (masked int, err error) {
	root, err := c.Tab.raw.Root()
	if err != nil {
		return 0, err
	}
	var printed struct{ Stream string }
	defer func() {
		if printed.Stream != "" {
			root.Post("IO.close", Params{"handle": printed.Stream})
		}
	}()
	masked, err = WithoutForbidden(c, func() error {
		// Tags would describe frames that are blanked.
		params["transferMode"], params["generateTaggedPDF"] = "ReturnAsStream", len(c.Tab.ForbiddenFrames()) == 0
		return root.Send(c, "Page.printToPDF", params, &printed)
	})
	if err != nil {
		return 0, err
	}
	return masked, root.CopyStream(c, to, printed.Stream)
}

// Film starts a screencast, which lasts across a detach. take gets each JPEG, or nil for one that may show a
// forbidden site, and must not block. started is Chrome's answer.
func (t *Tab) Film(params Params, take func(picture []byte)) (started *Pending, stop func(), err error) {
	root, err := t.raw.Root()
	if err != nil {
		return nil, nil, err
	}
	release, err := t.raw.TakeScreencast()
	if err != nil {
		return nil, nil, err
	}
	var screening Screening
	screening.Begin(t)
	stopListening := t.raw.Listen(func(event bridge.Event) {
		screening.Note(t, event.Method)
		var shot struct {
			Data      []byte
			SessionID int
		}
		if event.Method != "Page.screencastFrame" || !event.Decode(&shot) {
			return
		}
		event.Target.Post("Page.screencastFrameAck", Params{"sessionId": shot.SessionID})
		if screening.Withholds() {
			shot.Data = nil
		}
		take(shot.Data)
	})
	roll := func(target *bridge.Target) *Pending {
		target.Post("Page.stopScreencast", nil)
		return target.Start("Page.startScreencast", params)
	}
	stopPreparing := t.raw.OnTarget(func(target *bridge.Target) {
		if target.Type == bridge.TargetPage {
			roll(target)
		}
	})
	unpin := t.Pin()
	return roll(root), func() {
		stopPreparing()
		stopListening()
		release()
		unpin()
	}, nil
}
