// Package audit audits a page, follows redirects, and bundles evidence.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

// maxDetailRunes bounds what a finding or a table quotes of a page.
const maxDetailRunes = 400

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Audit, audit),
		page.Handle(api.AuditCookies, auditCookies),
		page.Handle(api.Redirects, redirects),
		page.Handle(api.Evidence, evidence),
	}
}

// run is one audit at work on the call's page.
type run struct {
	*page.Call
	api.AuditSection
	params api.AuditParams
	main   *page.Frame
	// probing holds a mutex for each URL that is being checked.
	probing sync.Map
}

// kinds is the audits in the order that they run. Pressing keys is last, since it would count as an interaction.
var kinds = []struct {
	name  string
	check func(*run) error
}{
	{"accessibility", checkAccessibility}, {"seo", checkSEO}, {"security", checkSecurity}, {"vitals", checkVitals},
	{"css", checkCSS}, {"resources", checkResources}, {"caching", checkCaching}, {"links", checkLinks}, {"keyboard", checkKeyboard},
}

func audit(c *page.Call, p api.AuditParams) (api.AuditResult, error) {
	if _, err := formatOf(p.Reporting); err != nil {
		return api.AuditResult{}, err
	}
	main, err := siteFrame(c)
	if err != nil {
		return api.AuditResult{}, err
	}
	var sections []api.AuditSection
	for _, kind := range kinds {
		if len(p.Kind) > 0 && !slices.Contains(p.Kind, kind.name) {
			continue
		}
		r := &run{Call: c, params: p, main: main, AuditSection: api.AuditSection{Kind: kind.name}}
		if err := kind.check(r); err != nil {
			// One audit that cannot run must not cost the others' findings.
			if len(p.Kind) == 1 || c.Err() != nil || errors.Is(err, page.ErrDocumentGone) || fault.Is(err, fault.InvalidFile) {
				return api.AuditResult{}, fault.From(err).Within("%s", kind.name)
			}
			r.AuditSection = api.AuditSection{Kind: kind.name, Skipped: err.Error() + ". " + fault.From(err).Hint}
		}
		sections = append(sections, r.AuditSection)
	}
	return conclude(c, p.Reporting, sections)
}

func siteFrame(c *page.Call) (*page.Frame, error) {
	main, err := page.Main(c)
	if err == nil && (main.Slot.Failed() || main.Slot.URL() == "about:blank") {
		return nil, fault.New(fault.Unsupported, "the tab shows no page").WithHint("Load one with `navigate` first.")
	}
	return main, err
}

var urlPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(https?|wss?)://[^\s"]+`) })

// withoutSecrets masks the URLs in a text: reports get passed around.
func withoutSecrets(redactor *redact.Redactor, text string) string {
	return urlPattern().ReplaceAllStringFunc(text, redactor.URL)
}

func conclude(c *page.Call, to api.Reporting, sections []api.AuditSection) (api.AuditResult, error) {
	redactor := redact.Unless(false)
	clean := func(text string) string { return api.Clip(withoutSecrets(redactor, text), maxDetailRunes) }
	result := api.AuditResult{URL: redactor.URL(c.ShownURL(c.Tab.URL())), Audits: sections}
	found, skipped := 0, 0
	for i := range sections {
		section := &sections[i]
		section.Findings = append([]api.Finding{}, section.Findings...)
		slices.SortStableFunc(section.Findings, func(a, b api.Finding) int { return cmp.Compare(a.Level, b.Level) })
		for j := range section.Findings {
			section.Findings[j].Detail = clean(section.Findings[j].Detail)
		}
		for _, table := range section.Tables {
			for _, row := range table.Rows {
				for j := range row {
					row[j] = clean(row[j])
				}
			}
		}
		if found += len(section.Findings); section.Skipped != "" {
			skipped++
		}
	}
	var err error
	if result.File, err = saveReport(c, to, result); err == nil && to.Strict && found+skipped > 0 {
		err = fault.New(fault.AssertionFailed, "%s, and %s not run", api.Count(found, "finding"), api.Count(skipped, "audit")).WithHint("See the report.")
	}
	return result, err
}

// take adds findings that name their rule, and gives each the rule's level and wording.
func (r *run) take(findings ...api.Finding) {
	for _, finding := range findings {
		finding.Level, finding.Message = rules[finding.Rule].level, rules[finding.Rule].message
		r.Findings = append(r.Findings, finding)
	}
}

func (r *run) find(rule, format string, args ...any) {
	r.take(api.Finding{Rule: rule, Detail: fmt.Sprintf(format, args...)})
}

func (r *run) table(title string, rows [][]string, columns ...string) {
	if len(rows) > 0 {
		r.Tables = append(r.Tables, api.AuditTable{Title: title, Columns: columns, Rows: rows})
	}
}
