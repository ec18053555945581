package api

import (
	"encoding/json"
	"strings"

	"tabwire/auth/fault"
)

// DevcontainersRequest is the message on a StreamDevcontainers. Like an AttachRequest, it runs commands, so it is no operation.
type DevcontainersRequest struct {
	// Engines is a list of carrier.Target, one for each engine to watch.
	Engines json.RawMessage `json:"engines,omitempty"`
	// Stop ends the watch, and disconnects what it attached.
	Stop bool `json:"stop,omitempty"`
	SetupChange
	TokenTerms
}

// DevcontainersInfo says how the broker watches for devcontainers. It answers a DevcontainersRequest.
type DevcontainersInfo struct {
	// Engines is empty when it does not.
	Engines []EngineInfo `json:"engines"`
	Setup
	// LeftOut lists the places that the person detached or revoked, which only `tabwire attach` brings back.
	LeftOut []string `json:"left_out,omitempty"`
}

// EngineInfo is one container engine.
type EngineInfo struct {
	Name string `json:"name"`
	// Error is why its devcontainers are not being attached. The broker keeps trying.
	Error *fault.Error `json:"error,omitempty"`
}

// Text implements Result.
func (d DevcontainersInfo) Text() string {
	if len(d.Engines) == 0 {
		return "no longer attaching devcontainers"
	}
	var lines []string
	for _, engine := range d.Engines {
		line := "watching " + engine.Name + " for devcontainers"
		if engine.Error != nil {
			line = "cannot attach the devcontainers of " + engine.Name + " for now: " + explain(engine.Error)
		} else if args := d.Args(); len(args) > 0 {
			line += "; each gets `tabwire install " + strings.Join(args, " ") + "`"
		}
		lines = append(lines, line)
	}
	if len(d.LeftOut) > 0 {
		lines = append(lines, "left out until attached again: "+strings.Join(d.LeftOut, ", "))
	}
	return strings.Join(lines, "\n")
}
