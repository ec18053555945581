package api

import (
	"fmt"

	"tabwire/auth"
)

// The rules that change a tab's requests.
var (
	Rules = declare[None, RuleList](NeedsTab, readOnly, trusted, Spec{
		Name: "rules", Summary: "List this session's network rules, and how often each applied.",
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true,
	})
	RulesAdd = declare[RuleParams, Rule](NeedsTab, changes, trusted, Spec{
		Name: "rules.add", Summary: "Mock, block, redirect, delay or rewrite the tab's matching requests.",
		Details: URLPatternHelp + " `status`, `body` or `body_file` answers without the server, and allows any origin by CORS. " +
			"The newest rule is asked first. The cache and service workers are bypassed while a rule is active. " +
			"Without the scope `eval`, only pages that the owner serves itself get changed responses.",
		Example: `{"match": "/api/items", "body": "[]"}`, Args: []string{"match"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, PreparesTab: true, TakesDataURL: true,
	})
	RulesReplay = declare[ReplayHARParams, Rule](NeedsTab, changes, trusted, Spec{
		Name: "rules.replay", Summary: "Answer the tab's requests from a HAR file.",
		Details: "It reads HARs from `har --bodies`, DevTools and Playwright, whose zip form too. A request is matched by method and URL, " +
			"and then by body. Repeats are answered in the recorded order.",
		Example: `{"file": "page.har"}`, Args: []string{"file"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, PreparesTab: true,
	})
	RulesAuth = declare[HTTPAuthParams, Rule](NeedsTab, changes, trusted, Spec{
		Name: "rules.auth", Summary: "Answer one origin's Basic or Digest challenges.",
		Details: "Chrome remembers credentials that worked until it closes, as when a person types them.",
		Example: `{"url": "https://example.com", "user": "ada", "password": "secret"}`, Args: []string{"url", "user", "password"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, PreparesTab: true,
	})
	RulesRemove = declare[RulesRemoveParams, Done](NeedsTab, changes, trusted, Spec{
		Name: "rules.remove", Summary: "Remove one network rule, or all.", Example: `{"all": true}`, Args: []string{"id"},
		Group: GroupNetwork, Scope: auth.ScopeNetwork, Unqueued: true,
	})
)

// RuleParams is the parameters of RulesAdd.
type RuleParams struct {
	Match  string   `json:"match" help:"Part of the URL, a * pattern, or regex=" is:"required"`
	Method string   `json:"method,omitempty" help:"Only this method"`
	Type   []string `json:"type,omitempty" help:"Only these kinds of request" enum:"document,fetch,script,stylesheet,image,font,media,ping,manifest,other"`
	Times  int      `json:"times,omitempty" help:"Apply only this often" min:"1"`

	Block    bool     `json:"block,omitempty" help:"Fail the request"`
	Redirect string   `json:"redirect,omitempty" help:"Send it here; $1 is a group of a regex" kind:"url"`
	Status   int      `json:"status,omitempty" help:"Answer with this status" min:"200" max:"599"`
	Body     *string  `json:"body,omitempty" help:"Answer with this body"`
	BodyFile string   `json:"body_file,omitempty" help:"Answer with this file" kind:"infile"`
	Delay    Duration `json:"delay,omitempty" help:"Hold the request first"`

	RequestHeaders  Pairs  `json:"request_headers,omitempty" help:"Set these; an empty value removes one"`
	ResponseHeaders Pairs  `json:"response_headers,omitempty" help:"The same for the response"`
	Find            string `json:"find,omitempty" help:"Text to replace in the body, or regex="`
	Replace         string `json:"replace,omitempty" help:"What replaces it; $1 is a group of a regex"`
	In              string `json:"in,omitempty" help:"Whose body find changes" enum:"response,request" default:"response"`
}

// ReplayHARParams is the parameters of RulesReplay.
type ReplayHARParams struct {
	File    string   `json:"file" help:"A .har, or Playwright's .zip" kind:"infile" is:"required"`
	Match   string   `json:"match,omitempty" help:"Only these URLs"`
	Missing string   `json:"missing,omitempty" help:"What happens to a request that the file lacks" enum:"pass,block" default:"pass"`
	Status  int      `json:"status,omitempty" help:"Answer with this status instead" min:"200" max:"599"`
	Delay   Duration `json:"delay,omitempty" help:"Hold each answer first"`
}

// HTTPAuthParams is the parameters of RulesAuth.
type HTTPAuthParams struct {
	URL      string `json:"url" help:"The origin that may have them" kind:"url" is:"required"`
	User     string `json:"user" help:"User name" is:"required"`
	Password string `json:"password" help:"Password" is:"required"`
}

// RulesRemoveParams is the parameters of RulesRemove.
type RulesRemoveParams struct {
	ID  string `json:"id,omitempty" help:"From rules, such as n1" kind:"handle"`
	All bool   `json:"all,omitempty" help:"Every rule of this session on the tab"`
}

// Rule is a network rule.
type Rule struct {
	ID     string `json:"id"`
	Match  string `json:"match"`
	Action string `json:"action"`
	Hits   int    `json:"hits"`
	// Problem is why the rule last left a matching request alone.
	Problem string `json:"problem,omitempty"`
}

// Text implements Result.
func (r Rule) Text() string { return fmt.Sprintf("%s %s: %s", r.ID, ShortURL(r.Match), r.Action) }

func (r Rule) String() string {
	line := fmt.Sprintf("%s (%s)", r.Text(), Count(r.Hits, "hit"))
	if r.Problem != "" {
		line += "; not applied: " + OneLine(r.Problem)
	}
	return line
}

// RuleList is a tab's rules, oldest first.
type RuleList struct {
	Rules []Rule `json:"rules"`
}

// Text implements Result.
func (l RuleList) Text() string { return linesOr(stringsOf(l.Rules), "no rules") }

func linesOr(lines []string, none string) string {
	if len(lines) == 0 {
		return none
	}
	return Lines(lines...)
}
