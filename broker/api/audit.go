package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

const (
	// auditTimeout allows for a page's worth of slow links, or for the person's answer.
	auditTimeout = 3 * time.Minute
	// shownRules of each audit, and shownExamples of each rule, are in the text. The report has all.
	shownRules    = 8
	shownExamples = 3
	maxShownRunes = 160
)

// The checks of a page.
var (
	Audit = declare[AuditParams, AuditResult](NeedsPage, changes, untrusted, Spec{
		Name: "audit", Summary: "Audit the page; returns a summary with refs, and saves the full report.",
		Details: "With no kind, all run. Accessibility uses axe-core if the project's node_modules has it, and built-in checks otherwise. " +
			"The keyboard audit presses Tab, so it needs the scope act. A file named .html gets one self-contained page with pictures.",
		Example: `{"kind": ["accessibility", "seo"]}`, Args: []string{"kind"},
		Group: GroupAudit, Scope: auth.ScopeRead, Timeout: auditTimeout,
	})
	AuditCookies = declare[AuditCookiesParams, AuditResult](NeedsPage, changes, untrusted, Spec{
		Name: "audit.cookies", Summary: "Compare the site's cookies and third parties before and after consent.",
		Details: "It clears the site's cookies and web storage, loads the page, presses the accept button, and puts back what was there. " +
			"If there is anything to clear it needs `clear`, and except under `broker --launch` it also asks the person.",
		Example: `{"clear": true}`,
		Group:   GroupAudit, Scope: auth.ScopeStorage, Solo: true, Timeout: auditTimeout,
	})
	Redirects = declare[RedirectsParams, RedirectsResult](NeedsGrant, readOnly, untrusted, Spec{
		Name: "redirects", Summary: "Follow the redirects of URLs, hop by hop, without loading their pages.",
		Details: "A list is a text or CSV file: a URL in the first column, and optionally where it should end in the second. " +
			"The call fails if a chain is broken or ends elsewhere.",
		Example: `{"url": ["http://example.com/old"]}`, Args: []string{"url"},
		Group: GroupAudit, Scope: auth.ScopeNetwork, Timeout: 10 * time.Minute,
	})
	Evidence = declare[EvidenceParams, EvidenceResult](NeedsPage, readOnly, untrusted, Spec{
		Name: "evidence", Summary: "Save a zip of the screenshot, outline, console and sanitized HAR, with checksums.",
		Details: "It needs the scopes read and network.",
		Example: `{"file": "evidence.zip"}`, Args: []string{"file"},
		Group: GroupAudit, Scope: auth.ScopeNetwork, Timeout: pictureTimeout,
	})
)

// Reporting says where an audit's report goes.
type Reporting struct {
	File   string `json:"file,omitempty" help:"Save the report here" kind:"outfile"`
	Format string `json:"format,omitempty" help:"Of the report; default: by the file's extension, or markdown" enum:"markdown,html"`
	Strict bool   `json:"strict,omitempty" help:"Fail if anything is found, or an audit could not run"`
}

// AuditParams is the parameters of Audit.
type AuditParams struct {
	Kind []string `json:"kind,omitempty" help:"Which audits" enum:"accessibility,keyboard,seo,security,links,vitals,css,resources,caching"`
	Reporting
	Axe      string `json:"axe,omitempty" help:"Path of axe.min.js; default: the project's" kind:"infile"`
	Builtin  bool   `json:"builtin,omitempty" help:"Use the built-in accessibility checks even if there is axe-core"`
	SignedIn bool   `json:"signed_in,omitempty" help:"Send the site's cookies when checking its links" scope:"act"`
}

// AuditCookiesParams is the parameters of AuditCookies.
type AuditCookiesParams struct {
	Clear  bool   `json:"clear,omitempty" help:"Agree to clearing the site's cookies and storage for the length of the audit"`
	Accept string `json:"accept,omitempty" help:"The button that gives consent; default: found by its words" kind:"target"`
	Reporting
}

// The levels of a finding.
const (
	LevelError   = "error"
	LevelWarning = "warning"
)

// Finding is one fault.
type Finding struct {
	// Rule is a stable name, and Message the same for each of its findings.
	Rule    string `json:"rule"`
	Level   string `json:"level"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	// Element describes where it is, with Ref in it. Selector finds that again after the session.
	Element  string `json:"element,omitempty"`
	Ref      string `json:"ref,omitempty"`
	Selector string `json:"selector,omitempty"`
}

// AuditTable is measurements that are no fault by themselves.
type AuditTable struct {
	Title   string     `json:"title"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// AuditSection is the outcome of one audit.
type AuditSection struct {
	Kind string `json:"kind"`
	// Summary says what was checked, and with what.
	Summary string `json:"summary,omitempty"`
	// Skipped says why the audit did not run.
	Skipped  string       `json:"skipped,omitempty"`
	Findings []Finding    `json:"findings"`
	Tables   []AuditTable `json:"tables,omitempty"`
}

// ByRule groups the findings, in the order that their rules first appear.
func (s AuditSection) ByRule() [][]Finding {
	var groups [][]Finding
	at := map[string]int{}
	for _, finding := range s.Findings {
		if _, known := at[finding.Rule]; !known {
			at[finding.Rule], groups = len(groups), append(groups, nil)
		}
		groups[at[finding.Rule]] = append(groups[at[finding.Rule]], finding)
	}
	return groups
}

// Verdict is the section's outcome in a few words.
func (s AuditSection) Verdict() string {
	levels := map[string]int{}
	for _, finding := range s.Findings {
		levels[finding.Level]++
	}
	var counts []string
	for _, level := range []string{LevelError, LevelWarning} {
		if levels[level] > 0 {
			counts = append(counts, Count(levels[level], level))
		}
	}
	switch {
	case s.Skipped != "":
		return "not run"
	case len(counts) == 0:
		return "no findings"
	}
	return strings.Join(counts, ", ")
}

// AuditResult is the outcome of audits.
type AuditResult struct {
	URL    string         `json:"url"`
	Audits []AuditSection `json:"audits"`
	File   string         `json:"file"`
}

// IsPartial shows the findings beside the failure of a strict audit.
func (r AuditResult) IsPartial() bool { return r.File != "" }

// Text implements Result.
func (r AuditResult) Text() string {
	var lines []string
	for _, section := range r.Audits {
		lines = append(lines, OneLine(fmt.Sprintf("%s: %s; %s", section.Kind, section.Verdict(), section.Skipped+section.Summary)))
		groups := section.ByRule()
		for _, group := range groups[:min(len(groups), shownRules)] {
			var examples []string
			for _, finding := range group[:min(len(group), shownExamples)] {
				if example := OneLine(finding.Element + " " + Clip(finding.Detail, maxShownRunes)); example != "" {
					examples = append(examples, example)
				}
			}
			if more := len(group) - shownExamples; more > 0 {
				examples = append(examples, fmt.Sprint(more, " more"))
			}
			lines = append(lines, " "+strings.TrimSuffix(OneLine(group[0].Level+" "+group[0].Message+": "+strings.Join(examples, "; ")), ":"))
		}
		if more := len(groups) - shownRules; more > 0 {
			lines = append(lines, " "+Count(more, "more rule")+" in the report")
		}
	}
	return Lines(append(lines, "report: "+r.File)...)
}

// RedirectsParams is the parameters of Redirects.
type RedirectsParams struct {
	URL  []string `json:"url,omitempty" help:"Where to start" kind:"url"`
	CSV  string   `json:"csv,omitempty" help:"Or a file of URLs" kind:"infile"`
	File string   `json:"file,omitempty" help:"Save every chain here, as CSV" kind:"outfile"`
}

// Hop is one request of a chain. It has no status if it got no response.
type Hop struct {
	URL    string `json:"url"`
	Status int    `json:"status,omitempty"`
}

// Chain is where a URL leads.
type Chain struct {
	Hops     []Hop  `json:"hops"`
	Expected string `json:"expected,omitempty"`
	// Problem is why the chain counts as broken.
	Problem string `json:"problem,omitempty"`
}

func (c Chain) String() string {
	var hops []string
	for _, hop := range c.Hops {
		hops = append(hops, strings.TrimSuffix(fmt.Sprintf("%s %d", ShortURL(hop.URL), hop.Status), " 0"))
	}
	if c.Problem != "" {
		return strings.Join(hops, " > ") + ": " + OneLine(c.Problem)
	}
	return strings.Join(hops, " > ")
}

// RedirectsResult has a chain for each URL, in order.
type RedirectsResult struct {
	Chains []Chain `json:"chains"`
	Broken int     `json:"broken"`
	File   string  `json:"file,omitempty"`
}

// ShownChains is how many chains the text has. With more, all go into a file.
const ShownChains = 20

// IsPartial shows the chains beside the failure of some.
func (r RedirectsResult) IsPartial() bool { return len(r.Chains) > 0 }

// Text implements Result.
func (r RedirectsResult) Text() string {
	lines := []string{fmt.Sprintf("%s, %d broken", Count(len(r.Chains), "URL"), r.Broken)}
	for _, chain := range r.Chains {
		if (len(r.Chains) <= ShownChains || chain.Problem != "") && len(lines) <= ShownChains {
			lines = append(lines, chain.String())
		}
	}
	if r.File != "" {
		lines = append(lines, "report: "+r.File)
	}
	return Lines(lines...)
}

// EvidenceParams is the parameters of Evidence.
type EvidenceParams struct {
	File string `json:"file,omitempty" help:"Save here" kind:"outfile"`
	Full bool   `json:"full,omitempty" help:"A picture of the whole page"`
	Note string `json:"note,omitempty" help:"What this shows, for the manifest"`
}

// EvidenceResult is a saved bundle.
type EvidenceResult struct {
	File    string   `json:"file"`
	SHA256  string   `json:"sha256"`
	Entries []string `json:"entries"`
}

// Text implements Result.
func (r EvidenceResult) Text() string {
	return fmt.Sprintf("saved %s: %s\nsha256 %s", r.File, strings.Join(r.Entries, ", "), r.SHA256)
}
