package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	keyboardModule = "audit/keyboard.js"
	maxTabPresses  = 400
	// maxInnerStops is how often Tab may stay on one element: a date field or a video has stops inside it.
	maxInnerStops   = 12
	handOverTimeout = 2 * time.Second
)

// tabStop is what has the focus.
type tabStop struct {
	api.Finding
	Number                         int
	IsFrame, InModal, Outside, End bool
}

func checkKeyboard(r *run) error {
	if err := r.RequireScope(auth.ScopeAct); err != nil {
		return err
	}
	frames, err := page.Gather(r.Call, func(frame *page.Frame) (*page.Frame, error) {
		return frame, frame.Call(keyboardModule, "begin", nil, frame.Slot.IsMain(), maxTabPresses)
	})
	defer func() {
		for _, frame := range slices.Backward(frames) {
			frame.Tidy(keyboardModule, "restore")
		}
	}()
	if err != nil {
		return err
	}
	stops, complete, err := walkStops(r)
	if err != nil {
		return err
	}
	for _, frame := range slices.Backward(frames) {
		var findings []api.Finding
		if err := frame.Call(keyboardModule, "finish", &findings, complete); err != nil && !page.IsOutOfReach(err) {
			return err
		}
		r.take(findings...)
	}
	var rows [][]string
	for i, stop := range stops {
		rows = append(rows, []string{fmt.Sprint(i + 1), stop.Element})
	}
	r.table("Tab order", rows, "Stop", "Element")
	r.Summary = api.Count(len(stops), "tab stop") + r.Summary
	return nil
}

func walkStops(r *run) (stops []tabStop, complete bool, err error) {
	tab, err := page.ParseChord("Tab", r.Browser.Profile.OS)
	if err != nil {
		return nil, false, err
	}
	stayed := 0
	for range maxTabPresses {
		if err := page.SendInput(r.Call, func(in *page.Input) { in.Press(tab...) }); err != nil {
			return nil, false, err
		}
		stop, err := awaitFocus(r)
		if err != nil || stop.End {
			return stops, true, err
		}
		at := slices.IndexFunc(stops, func(other tabStop) bool { return other.Ref == stop.Ref })
		switch {
		case stop.Outside:
		case at < 0:
			stops, stayed = append(stops, stop), 0
		case at == len(stops)-1 && stayed < maxInnerStops:
			stayed++
		case stop.InModal:
			r.Summary = ", within the open dialog"
			return stops, false, nil
		default:
			var cycle []string
			for _, other := range stops[at+1:] {
				cycle = append(cycle, other.Element)
			}
			if stop.Rule = "focus-trap"; len(cycle) > 0 {
				stop.Detail = "the focus comes back to it after " + strings.Join(cycle, ", ")
			}
			r.take(stop.Finding)
			r.Summary = ", up to the trap"
			return stops, false, nil
		}
	}
	r.Summary = fmt.Sprintf("; stopped after %d presses", maxTabPresses)
	return stops, false, nil
}

// awaitFocus allows for the moment in which nothing has the focus, as it passes between processes.
func awaitFocus(r *run) (stop tabStop, err error) {
	began := time.Now()
	err = page.Poll(r, func() (bool, error) {
		stop, err = focused(r)
		return !stop.Outside || len(r.Tab.FrameTargets()) == 1 || time.Since(began) > handOverTimeout, err
	})
	return stop, err
}

// focused follows the focus down through frames.
func focused(r *run) (stop tabStop, err error) {
	for frame := r.main; ; {
		stop = tabStop{}
		if err := frame.Call(keyboardModule, "stop", &stop); err != nil || !stop.IsFrame {
			return stop, err
		}
		inner, err := frame.Child(stop.Number)
		if page.IsOutOfReach(err) {
			return stop, frame.Call(keyboardModule, "skipFrame", nil)
		} else if err != nil {
			return stop, err
		}
		frame = inner
	}
}
