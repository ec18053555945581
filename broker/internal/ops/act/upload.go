package act

import (
	"context"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/spool"
	"tabwire/broker/internal/transfer"
)

const (
	uploadModule = "act/upload.js"
	// pickerTimeout is how long after a click a page may take to open its picker.
	pickerTimeout = 2 * time.Second
)

func upload(c *page.Call, p api.UploadParams) (api.ActionResult, error) {
	if err := c.RequireScope(auth.ScopeAct); err != nil {
		return api.ActionResult{}, err
	}
	if len(p.File) == 0 {
		return api.ActionResult{}, fault.New(fault.InvalidParams, "upload needs a file")
	}
	files, err := c.Files.Uploads(p.File)
	if err != nil {
		return api.ActionResult{}, err
	}
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		label, err := hand(c, p, files)
		if err == nil {
			err = page.CatchUp(c)
		}
		return api.ActionResult{Action: "gave " + api.Count(len(files), "file") + " to", Target: label}, err
	})
}

func hand(c *page.Call, p api.UploadParams, files []*spool.File) (label string, err error) {
	var target struct {
		page.Found
		Input     int
		Pressable bool
	}
	err = page.Retry(c, func() error {
		target.Frame, err = page.CallOn(c, p.Target, uploadModule, "inspectTarget", &target)
		return err
	})
	if err != nil {
		return "", err
	}
	if target.Input != 0 && !p.Drop {
		node, err := target.Frame.Element(target.Input).Node()
		if err != nil {
			return "", err
		}
		return target.Label, transfer.SetFiles(target.Frame, node.BackendNodeID, files)
	}
	if p.Drop || !target.Pressable {
		var taken bool
		if err = transfer.Stage(target.Frame, files); err == nil {
			err = page.Retry(c, func() error { return target.Call(uploadModule, "dropFiles", &taken) })
		}
		if err != nil || taken {
			return target.Label, err
		}
		if p.Drop {
			return "", fault.New(fault.NoEffect, "%s does not accept dropped files", target.Label)
		}
	}
	return target.Label, throughPicker(c, target.Found, files)
}

// throughPicker clicks the target with the system's picker held back, and fills the input that asked for it.
func throughPicker(c *page.Call, button page.Found, files []*spool.File) error {
	type request struct {
		FrameID       string
		BackendNodeID int
	}
	asked := make(chan request, 1)
	defer c.Tab.Listen(func(event page.Event) {
		var opened request
		if event.Decode(&opened) && len(asked) == 0 {
			asked <- opened
		}
	}, "Page.fileChooserOpened")()
	for _, target := range c.Tab.FrameTargets() {
		target.Post("Page.setInterceptFileChooserDialog", page.Params{"enabled": true})
		defer target.Post("Page.setInterceptFileChooserDialog", page.Params{"enabled": false})
	}
	if _, err := clickOn(c, button.AsTarget()); err != nil {
		return err
	}
	select {
	case opened := <-asked:
		holder := c.Tab.Frame(opened.FrameID)
		if holder.Gone() || opened.BackendNodeID == 0 {
			return fault.New(fault.Unsupported, "%s opens a picker that has no file input behind it", button.Label).WithHint("Try `drop`.")
		}
		frame, err := page.Open(c, holder)
		if err != nil {
			return err
		}
		return transfer.SetFiles(frame, opened.BackendNodeID, files)
	case <-time.After(pickerTimeout):
		return fault.New(fault.NoEffect, "%s was clicked, and opened no file picker", button.Label).
			WithHint("Name the file input, the button that opens the picker, or the drop zone.")
	case <-c.Done():
		return context.Cause(c)
	}
}
