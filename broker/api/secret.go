package api

import (
	"cmp"
	"fmt"
	"strings"
)

// The operations on values that an agent can enter and never read.
var (
	SecretSet = declare[SecretSetParams, SecretStored](NeedsToken, changes, trusted, Spec{
		Name: "secret.set", Summary: "Store a value from stdin, which agents can enter on its sites and never read.",
		Details: "An agent enters it with `fill TARGET --secret NAME`. It is masked in every result. It replaces one of the same name and owner.",
		Example: `{"name": "shop-password", "site": ["shop.example"], "value": "correct horse"}`, Args: []string{"name"},
		Group: GroupManage, Admin: true, Solo: true,
	})
	SecretList = declare[None, SecretsResult](NeedsToken, readOnly, trusted, Spec{
		Name: "secret.list", Summary: "List the names and sites of the secrets that you may enter.",
		Group: GroupSession,
	})
	SecretRemove = declare[SecretName, Done](NeedsToken, changes, trusted, Spec{
		Name: "secret.remove", Summary: "Forget a secret.",
		Example: `{"name": "shop-password"}`, Args: []string{"name"}, Group: GroupManage, Admin: true, Solo: true,
	})
)

// SecretName names a stored secret.
type SecretName struct {
	Name  string `json:"name" help:"Letters, digits, dots, dashes and underscores" is:"required"`
	Owner string `json:"owner,omitempty" help:"For this owner only; default: all"`
}

// SecretSetParams is the parameters of SecretSet.
type SecretSetParams struct {
	SecretName
	Site  []string `json:"site" help:"Where it may be entered: a host, which includes its subdomains, or HOST:PORT" is:"required"`
	Value string   `json:"value" help:"The command line reads it from stdin" kind:"secret" is:"required"`
}

// SecretInfo is a secret without its value.
type SecretInfo struct {
	Name  string   `json:"name"`
	Sites []string `json:"sites"`
	Owner string   `json:"owner,omitempty"`
}

func (s SecretInfo) String() string {
	return fmt.Sprintf("%s on %s, for %s", s.Name, strings.Join(s.Sites, ", "), cmp.Or(s.Owner, "all owners"))
}

// SecretStored is the result of SecretSet.
type SecretStored struct {
	SecretInfo
	// Warnings name the owners that may use it, and have a way to read it.
	Warnings []string `json:"warnings,omitempty"`
}

// Text implements Result.
func (s SecretStored) Text() string {
	text := "stored " + s.SecretInfo.String()
	for _, warning := range s.Warnings {
		text += "\nwarning: " + warning
	}
	return text
}

// SecretsResult is the result of SecretList.
type SecretsResult struct {
	Secrets []SecretInfo `json:"secrets"`
}

// Text implements Result.
func (r SecretsResult) Text() string {
	return linesOr(stringsOf(r.Secrets), "no secrets; the person stores one with `tabwire secret set NAME --site SITE`")
}
