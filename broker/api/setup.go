package api

import (
	"encoding/json"
	"slices"
	"strings"

	"tabwire/auth/fault"
)

// Setup is what `tabwire install` is asked for on a far side, each time that it is attached.
type Setup struct {
	// Install names agents.
	Install []string `json:"install,omitempty"`
	Opener  bool     `json:"opener,omitempty"`
}

// Args is the arguments of that command. With none, it is not run.
func (s Setup) Args() []string {
	if s.Opener {
		return append(slices.Clone(s.Install), "--opener")
	}
	return s.Install
}

// SetupChange asks for another Setup. What is nil stays as it is, so an empty Install names no agent any more.
type SetupChange struct {
	Install []string `json:"install,omitzero"`
	Opener  *bool    `json:"opener,omitempty"`
}

// Apply returns the changed setup.
func (c SetupChange) Apply(to Setup) Setup {
	if c.Install != nil {
		to.Install = c.Install
	}
	if c.Opener != nil {
		to.Opener = *c.Opener
	}
	return to
}

// Outcome reads what the far side's command printed. It is nil if none was to run.
func (s Setup) Outcome(printed string) *Outcome {
	if len(s.Args()) == 0 {
		return nil
	}
	var outcome Outcome
	if json.NewDecoder(strings.NewReader(printed)).Decode(&outcome) != nil || outcome.OK == (outcome.Error != nil) {
		outcome = Failed(fault.New(fault.ProtocolError, "its answer is not tabwire's: %.200q", printed))
	}
	return &outcome
}
