package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

// TokenTerms is the parameters that narrow a token.
type TokenTerms struct {
	Scope    []string `json:"scope,omitempty" help:"Give only this scope; default: all" enum:"read,act,eval,network,storage,files,forward,cdp"`
	Site     []string `json:"site,omitempty" help:"Allow only sites that match this pattern"`
	Lifetime Duration `json:"lifetime,omitempty" help:"End the token after this long, such as 8h; default: never"`
}

// InviteParams is the parameters of Invite.
type InviteParams struct {
	Owner   string `json:"owner" help:"Name for the place that will join" is:"required"`
	Address string `json:"address,omitempty" help:"HOST:PORT at which that place reaches this broker; default: where it listens"`
	TokenTerms
}

// InviteResult is the result of Invite.
type InviteResult struct {
	Invite  string    `json:"invite"`
	Owner   string    `json:"owner"`
	Address string    `json:"address"`
	Expires time.Time `json:"expires"`
}

// Text is the invite alone, so that a pipe can pass it on.
func (r InviteResult) Text() string { return r.Invite }

// Invite makes a one-time invite.
var Invite = declare[InviteParams, InviteResult](NeedsToken, changes, trusted, Spec{
	Name: "invite", Summary: "Print a one-time invite for `tabwire join`.",
	Details: "It works once, for ten minutes. Inviting an owner that exists replaces its token when the invite is used, and keeps its grants.",
	Example: `{"owner": "devbox"}`, Group: GroupManage, Args: []string{"owner"}, Admin: true, Solo: true,
})

// OwnerInfo describes an owner to the person at the browser's machine.
type OwnerInfo struct {
	Name      string `json:"name"`
	Connected bool   `json:"connected"`
	// From lists where its open tunnels come from.
	From       []string        `json:"from,omitempty"`
	Scopes     []auth.Scope    `json:"scopes"`
	Sites      []string        `json:"sites,omitempty"`
	Created    time.Time       `json:"created"`
	Expires    time.Time       `json:"expires,omitzero"`
	Attachment *AttachmentInfo `json:"attachment,omitempty"`
}

// OwnersResult is the result of Owners.
type OwnersResult struct {
	Owners []OwnerInfo `json:"owners"`
	// Devcontainers is set while `tabwire attach --devcontainers` holds.
	Devcontainers *DevcontainersInfo `json:"devcontainers,omitempty"`
}

// Text implements Result.
func (r OwnersResult) Text() string {
	lines := make([]string, len(r.Owners))
	for i, owner := range r.Owners {
		lines[i] = owner.Name + ": " + owner.state()
		if len(owner.Scopes) < len(auth.AllScopes) {
			lines[i] += fmt.Sprintf("; scopes %v", owner.Scopes)
		}
		if len(owner.Sites) > 0 {
			lines[i] += fmt.Sprintf("; sites %v", owner.Sites)
		}
		if !owner.Expires.IsZero() {
			lines[i] += "; token ends " + owner.Expires.Format(time.RFC3339)
		}
		if owner.Attachment != nil && owner.Attachment.SetupError != nil {
			lines[i] += "; `tabwire install` failed there: " + explain(owner.Attachment.SetupError)
		}
	}
	if r.Devcontainers != nil {
		lines = append(lines, r.Devcontainers.Text())
	}
	return strings.Join(lines, "\n")
}

func (o OwnerInfo) state() string {
	switch {
	case o.Connected:
		return "connected from " + strings.Join(o.From, ", ")
	case o.Attachment != nil:
		return o.Attachment.Text()
	}
	return "not connected"
}

// Owners lists the owners.
var Owners = declare[None, OwnersResult](NeedsToken, readOnly, trusted, Spec{
	Name: "owners", Summary: "List the owners, and who is connected.", Group: GroupManage, Admin: true, Solo: true,
})

// OwnerParams names an owner.
type OwnerParams struct {
	Owner string `json:"owner" help:"The owner's name" is:"required"`
}

// Revoke withdraws an owner's token.
var Revoke = declare[OwnerParams, Done](NeedsToken, changes, trusted, Spec{
	Name: "revoke", Summary: "Withdraw an owner's token, and end its calls, sessions and forwards.",
	Example: `{"owner": "devbox"}`, Group: GroupManage, Args: []string{"owner"}, Admin: true, Solo: true,
})

// PairResult is the result of PairByCode.
type PairResult struct {
	Code    string    `json:"code"`
	Expires time.Time `json:"expires"`
}

// Text implements Result.
func (r PairResult) Text() string {
	return r.Code + "\nType this into the tabwire popup. It works once, for ten minutes."
}

// PairByCode makes a one-time code that pairs an extension with the broker.
var PairByCode = declare[None, PairResult](NeedsToken, changes, trusted, Spec{
	Name: "pair", Summary: "Print a one-time code that pairs the extension with this broker.",
	Details: "It is needed only for an extension that was not loaded from the folder of `tabwire setup`, such as one from a store.",
	Group:   GroupManage, Admin: true, Solo: true,
})
