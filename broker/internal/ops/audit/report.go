package audit

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	formatMarkdown = "markdown"
	formatHTML     = "html"
)

func formatOf(to api.Reporting) (string, error) {
	return api.FileFormat(to.File, to.Format, formatMarkdown, map[string]string{".md": formatMarkdown, ".html": formatHTML, ".htm": formatHTML})
}

func saveReport(c *page.Call, to api.Reporting, result api.AuditResult) (string, error) {
	taken := time.Now().UTC().Format("2006-01-02 15:04 UTC")
	if format, _ := formatOf(to); format == formatMarkdown {
		return c.Files.Send(api.FileInfo{Path: to.File, Name: "audit.md", MIME: "text/markdown"}, markdown(result, taken))
	}
	content, err := htmlReport(c, result, taken)
	if err != nil {
		return "", err
	}
	return c.Files.Send(api.FileInfo{Path: to.File, Name: "audit.html", MIME: "text/html"}, content)
}

// code keeps a page's text from being markup. Escapes would not: a bare URL still becomes a link.
func code(text string) string {
	if text = api.Printable(api.OneLine(text)); text == "" {
		return ""
	}
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// prose is for our own sentences, which may quote a few words of a page or of axe-core.
func prose(text string) string {
	var escaped strings.Builder
	for _, r := range api.Printable(api.OneLine(text)) {
		if strings.ContainsRune("\\`*_[]<>&|~#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func markdown(result api.AuditResult, taken string) []byte {
	var out bytes.Buffer
	table := func(columns []string, rows [][]string) {
		fmt.Fprintf(&out, "\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
		for _, row := range rows {
			for _, cell := range row {
				// After a backslash, an escaped bar would end the cell in some renderers.
				fmt.Fprintf(&out, "| %s ", strings.ReplaceAll(code(strings.ReplaceAll(cell, `\|`, `\ |`)), "|", `\|`))
			}
			out.WriteString("|\n")
		}
	}
	fmt.Fprintf(&out, "# Audit of %s\n\n%s\n\n", code(result.URL), taken)
	for _, section := range result.Audits {
		fmt.Fprintf(&out, "- %s: %s\n", section.Kind, section.Verdict())
	}
	for _, section := range result.Audits {
		fmt.Fprintf(&out, "\n## %s: %s\n\n%s\n", section.Kind, section.Verdict(), prose(section.Skipped+section.Summary))
		for _, group := range section.ByRule() {
			fmt.Fprintf(&out, "\n### %s: %s (%s)\n", group[0].Level, prose(group[0].Message), code(group[0].Rule))
			gap := "\n"
			for _, finding := range group {
				var parts []string
				for _, part := range []string{finding.Element, finding.Selector, finding.Detail} {
					if part != "" {
						parts = append(parts, code(part))
					}
				}
				if len(parts) > 0 {
					fmt.Fprintf(&out, "%s- %s\n", gap, strings.Join(parts, ", "))
					gap = ""
				}
			}
		}
		for _, each := range section.Tables {
			fmt.Fprintf(&out, "\n### %s\n", each.Title)
			table(each.Columns, each.Rows)
		}
	}
	return out.Bytes()
}
