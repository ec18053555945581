package api

import (
	"slices"

	"tabwire/auth"
)

const policyDetails = "A deny always wins. The first allow, for all owners or for one, closes every site that is not allowed. " +
	"A change that tightens the policy holds at once; one that loosens it waits for the person to confirm it in each browser."

// The operations on site policy.
var (
	Policy = declare[None, PolicyResult](NeedsToken, readOnly, trusted, Spec{
		Name: "policy", Summary: "Show the site policy, and what still waits for confirmation.", Details: policyDetails,
		Group: GroupManage, Admin: true, Solo: true,
	})
	PolicyAllow = declare[PolicyParams, PolicyResult](NeedsToken, changes, trusted, Spec{
		Name: "policy.allow", Summary: "Add sites to an allow list.",
		Example: `{"site": ["example.com"]}`, Args: []string{"site"}, Group: GroupManage, Admin: true, Solo: true,
	})
	PolicyDeny = declare[PolicyParams, PolicyResult](NeedsToken, changes, trusted, Spec{
		Name: "policy.deny", Summary: "Close sites to agents.",
		Example: `{"site": ["bank.example"]}`, Args: []string{"site"}, Group: GroupManage, Admin: true, Solo: true,
	})
	PolicyRemove = declare[PolicyParams, PolicyResult](NeedsToken, changes, trusted, Spec{
		Name: "policy.remove", Summary: "Remove the rules for sites.",
		Example: `{"site": ["bank.example"]}`, Args: []string{"site"}, Group: GroupManage, Admin: true, Solo: true,
	})
)

// PolicyParams is the parameters of a change to the policy.
type PolicyParams struct {
	Site  []string `json:"site" help:"A host, which includes its subdomains; HOST:PORT; or *" is:"required"`
	Owner string   `json:"owner,omitempty" help:"For this owner only; default: all"`
}

// PolicyResult is the policy as its file has it.
type PolicyResult struct {
	File  string      `json:"file"`
	Rules auth.Policy `json:"rules"`
	// UnknownOwners are named by a rule and do not exist, which may be a typo.
	UnknownOwners []string `json:"unknown_owners,omitempty"`
	// Unconfirmed lists the browsers that still hold to a tighter policy.
	Unconfirmed []UnconfirmedPolicy `json:"unconfirmed,omitempty"`
}

// UnconfirmedPolicy is what one browser enforces in the file's place.
type UnconfirmedPolicy struct {
	Browser string      `json:"browser"`
	Rules   auth.Policy `json:"rules"`
	// Waiting is false once the person has turned the change down.
	Waiting bool `json:"waiting"`
}

// Text implements Result.
func (r PolicyResult) Text() string {
	var lines []string
	for _, rule := range r.Rules {
		lines = append(lines, rule.String())
	}
	if len(lines) == 0 {
		lines = append(lines, "no rules in "+r.File)
	}
	if slices.ContainsFunc(r.Rules, func(rule auth.Rule) bool { return rule.Effect == auth.Allow }) {
		lines = append(lines, "# an allow list closes every site that is not on it")
	}
	for _, name := range r.UnknownOwners {
		lines = append(lines, "# there is no owner "+name+" yet")
	}
	for _, held := range r.Unconfirmed {
		state := "the person turned the change down in " + held.Browser
		if held.Waiting {
			state = "confirm the change in the tabwire popup of " + held.Browser
		}
		lines = append(lines, "# not in force: "+state+", which holds to:")
		for _, rule := range held.Rules {
			lines = append(lines, "#   "+rule.String())
		}
	}
	return Lines(lines...)
}

// RotateParams is the parameters of Rotate.
type RotateParams struct {
	Hash   string `json:"hash" help:"SHA-256 of the new token, in hexadecimal" is:"required"`
	Finish bool   `json:"finish,omitempty" help:"End every other token of this owner"`
}

// Rotate is the broker's half of `tabwire rotate`.
var Rotate = declare[RotateParams, Done](NeedsToken, changes, trusted, Spec{
	Name: "rotate", Summary: "Replace this machine's token with a new one.",
	Details: "`tabwire rotate` makes the token and both calls. The first adds it beside the old one, and the second, sent with it, ends the old one.",
	Example: `{"hash": "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"}`, Group: GroupManage, Solo: true,
})
