package auth

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tabwire/auth/fault"
)

// A policy file has one rule a line, and "#" starts a comment:
//
//	version 1
//	deny bank.example
//	allow github.com for devbox
const (
	// PolicyFile is the file's name in the broker's home.
	PolicyFile    = "policy.txt"
	policyVersion = 1
	// MaxRules keeps the check of a URL quick, and the browser's own rules within Chrome's limits.
	MaxRules = 200
)

// The effects of a rule.
const (
	Allow = "allow"
	Deny  = "deny"
)

// Rule allows or denies one site pattern, to the named owner or else to all.
type Rule struct {
	Effect string `json:"effect"`
	Site   string `json:"site"`
	Owner  string `json:"owner,omitempty"`
}

// NewRule checks a rule's parts, and gives each its one spelling.
func NewRule(effect, site, owner string) (Rule, error) {
	rule := Rule{Effect: strings.ToLower(effect), Owner: strings.ToLower(owner)}
	if rule.Effect != Allow && rule.Effect != Deny {
		return rule, fault.New(fault.InvalidParams, "a rule starts with allow or deny, not %.40q", effect)
	}
	if rule.Owner != "" && rule.Owner != LocalOwner {
		if err := CheckName(rule.Owner); err != nil {
			return rule, err
		}
	}
	pattern, err := ParsePattern(site)
	rule.Site = pattern.String()
	return rule, err
}

// String is the rule's line in the file.
func (r Rule) String() string {
	if r.Owner == "" {
		return r.Effect + " " + r.Site
	}
	return r.Effect + " " + r.Site + " for " + r.Owner
}

// Policy is the site rules of a broker. Their order means nothing.
type Policy []Rule

// Permits reports whether no rule denies the site to the owner, and it is on each allow list that
// applies: the one for all owners, and the owner's own.
func (p Policy) Permits(owner string, site Site) bool {
	var forAll, forOwner struct{ exists, covers bool }
	for _, rule := range p {
		list := &forAll
		if rule.Owner != "" {
			if list = &forOwner; !strings.EqualFold(rule.Owner, owner) {
				continue
			}
		}
		covers := site.Covered(rule.Site)
		if rule.Effect == Allow {
			list.exists, list.covers = true, list.covers || covers
		} else if covers {
			return false
		}
	}
	return forAll.exists == forAll.covers && forOwner.exists == forOwner.covers
}

// ParsePolicy reads a policy file. Its error names the first line that is wrong.
func ParsePolicy(text string) (Policy, error) {
	policy := Policy{}
	for i, line := range policyLines(text) {
		rule, err := parseRule(line)
		if err == nil && rule.Effect != "" && !slices.Contains(policy, rule) {
			if policy = append(policy, rule); len(policy) > MaxRules {
				err = errors.New("a policy has at most " + strconv.Itoa(MaxRules) + " rules")
			}
		}
		if err != nil {
			return nil, fault.New(fault.InvalidFile, "%s, line %d: %v", PolicyFile, i+1, err).
				WithHint("Every site is closed until the file is mended, on the browser's machine. A rule reads: deny example.com [for OWNER]")
		}
	}
	return policy, nil
}

// EditPolicy returns a valid file's text without the rules that drop picks and with those of add.
// Comments and the kind of line ending stay.
func EditPolicy(text string, drop func(Rule) bool, add ...Rule) string {
	lines := slices.DeleteFunc(policyLines(text), func(line string) bool {
		rule, _ := parseRule(line) // A line that is no rule stays.
		return rule.Effect != "" && (drop(rule) || slices.Contains(add, rule))
	})
	if text == "" {
		lines = []string{"version " + strconv.Itoa(policyVersion)}
	}
	for _, rule := range add {
		lines = append(lines, rule.String())
	}
	ending := "\n"
	if strings.Contains(decodePolicy(text), "\r\n") {
		ending = "\r\n"
	}
	return strings.Join(lines, ending) + ending
}

// decodePolicy heeds a byte order mark, since Windows PowerShell writes UTF-16.
func decodePolicy(content string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), content) // What does not decode becomes U+FFFD.
	return text
}

// policyLines also ends a line at a lone CR, or the rules behind a comment would be lost without a word.
func policyLines(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decodePolicy(text))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// parseRule returns the zero Rule for a line that holds none.
func parseRule(line string) (Rule, error) {
	if strings.Contains(line, "\x00") {
		return Rule{}, errors.New("the file is not UTF-8 text")
	}
	line, _, _ = strings.Cut(line, "#")
	switch words := strings.Fields(line); {
	case len(words) == 0:
		return Rule{}, nil
	case len(words) == 2 && strings.EqualFold(words[0], "version"):
		if words[1] != strconv.Itoa(policyVersion) {
			return Rule{}, errors.New("this tabwire reads only version " + strconv.Itoa(policyVersion))
		}
		return Rule{}, nil
	case len(words) == 2:
		return NewRule(words[0], words[1], "")
	case len(words) == 4 && strings.EqualFold(words[2], "for"):
		return NewRule(words[0], words[1], words[3])
	default:
		return Rule{}, errors.New("a rule is allow or deny, one site, and perhaps `for OWNER`")
	}
}
