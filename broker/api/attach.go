package api

import (
	"encoding/json"
	"fmt"

	"tabwire/auth/fault"
)

// AttachmentState is how an attachment stands.
type AttachmentState string

// The states of an attachment.
const (
	AttachmentConnected AttachmentState = "connected"
	// AttachmentRetrying is being tried again in the background.
	AttachmentRetrying AttachmentState = "retrying"
	// AttachmentStopped waits for the person, since trying again could lock an account or cannot help.
	AttachmentStopped AttachmentState = "stopped"
)

// AttachmentInfo describes an attachment.
type AttachmentInfo struct {
	Target string          `json:"target"`
	State  AttachmentState `json:"state"`
	// Error is why it is not connected.
	Error *fault.Error `json:"error,omitempty"`
	// SetupError is why its agents or its opener are not set up.
	SetupError *fault.Error `json:"setup_error,omitempty"`
}

// Text implements Result.
func (a AttachmentInfo) Text() string {
	text := a.Target + " " + string(a.State)
	if a.Error != nil {
		text += ": " + explain(a.Error)
	}
	return text
}

func explain(err *fault.Error) string { return OneLine(err.Message + ". " + err.Hint) }

// AttachRequest is the message on a StreamAttach. Attaching is no operation of the
// catalogue, because it runs a command: no agent may reach it through `call` or a batch.
type AttachRequest struct {
	// Owner may be empty if the target suggests a name.
	Owner string `json:"owner,omitempty"`
	// Target is a carrier.Target.
	Target json.RawMessage `json:"target"`
	// Foreground says that the client runs the carrier, and hands it over on a StreamCarrier.
	Foreground bool `json:"foreground,omitempty"`
	SetupChange
	TokenTerms
}

// AttachEvent is each message that answers an AttachRequest.
type AttachEvent struct {
	// Ticket asks a foreground client for its carrier.
	Ticket string `json:"ticket,omitempty"`
	// Setup comes with the ticket, for that client to apply.
	Setup *Setup `json:"setup,omitempty"`
	// Sent and Size tell how the install advances.
	Sent int64 `json:"sent,omitempty"`
	Size int64 `json:"size,omitempty"`
	// Attached says that the tunnel is up.
	Attached *AttachResult `json:"attached,omitempty"`
}

// AttachResult is the result of `tabwire attach`.
type AttachResult struct {
	Owner    string `json:"owner"`
	Target   string `json:"target"`
	Platform string `json:"platform"`
	// Installed says that the binary was missing there, or not current.
	Installed bool `json:"installed"`
	// PathLine is the line that makes `tabwire` callable there, if it is not yet.
	PathLine string `json:"path_line,omitempty"`
	// Setup is how the attachment's Setup went, if it has one. The tunnel is up either way.
	Setup *Outcome `json:"setup,omitempty"`
}

// Text implements Result.
func (r AttachResult) Text() string {
	text := fmt.Sprintf("attached %s as %s", r.Target, r.Owner)
	if r.Installed {
		text += fmt.Sprintf(" (installed tabwire for %s)", r.Platform)
	}
	if r.PathLine != "" {
		text += "\nTo call `tabwire` there by name, add this line to its shell's start-up file:\n  " + r.PathLine
	}
	return text
}

// Introduction is the broker's first message on a command carrier, before SSH.
// The far side answers with a Holding, gets an Admission, and sends a ready frame.
type Introduction struct {
	Version     int    `json:"version"`
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	Owner       string `json:"owner"`
	Carrier     string `json:"carrier"`
	// Requested is false when the broker attaches again by itself.
	Requested bool `json:"requested"`
}

// Holding tells which token the far side has for that broker.
type Holding struct {
	TokenHash string `json:"token_hash,omitempty"`
}

// Admission carries a new token, unless the one held is still good.
type Admission struct {
	Token string `json:"token,omitempty"`
}

// Detach ends an attachment.
var Detach = declare[OwnerParams, Done](NeedsToken, changes, trusted, Spec{
	Name: "detach", Summary: "Disconnect an attached owner, and stop attaching to it.",
	Details: "Its forwards end. It keeps its token and grants, so attaching again needs no new approval; `revoke` withdraws those.",
	Example: `{"owner": "devbox"}`, Group: GroupManage, Args: []string{"owner"}, Admin: true, Solo: true,
})
