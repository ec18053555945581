package audit

import (
	_ "embed"
	"fmt"

	"tabwire/broker/api"
	m "tabwire/broker/api/markup"
	"tabwire/broker/internal/page"
)

//go:embed report.css
var reportStyle string

func htmlReport(c *page.Call, result api.AuditResult, taken string) ([]byte, error) {
	// A report without a picture is still a report.
	overview, _ := pictureOf(c, "")
	figures := figuresOf(c, result)
	content := []any{
		m.E("p", m.Class("soft"), taken),
		m.E("nav",
			m.E("table", htmlRow("th", "Audit", "Outcome"), m.Each(result.Audits, func(section api.AuditSection) m.Node {
				return m.E("tr", m.E("td", m.E("a", m.Attributes{"href": "#" + section.Kind}, section.Kind)), m.E("td", section.Verdict()))
			})),
			m.If(overview != "", m.E("img", m.Attributes{"src": overview, "alt": "The page"}))),
	}
	for _, section := range result.Audits {
		content = append(content,
			m.E("h2", m.Attributes{"id": section.Kind}, section.Kind, " ", m.E("small", section.Verdict())),
			m.E("p", m.Class("soft"), section.Skipped, section.Summary))
		for _, group := range section.ByRule() {
			first := group[0]
			content = append(content,
				m.E("h3", m.E("span", m.Class(first.Level), first.Level), " ", first.Message, " ", m.E("small", m.E("code", first.Rule))),
				m.E("ul", m.Each(group, func(finding api.Finding) m.Node { return htmlFinding(finding, figures[finding.Ref]) })))
		}
		for _, table := range section.Tables {
			rows := m.Each(table.Rows, func(cells []string) m.Node { return htmlRow("td", cells...) })
			content = append(content, m.E("h3", table.Title), m.E("table", htmlRow("th", table.Columns...), rows))
		}
	}
	return m.Page("Audit of "+result.URL, reportStyle, content...)
}

func htmlRow(cellTag string, cells ...string) m.Node {
	return m.E("tr", m.Each(cells, func(cell string) m.Node { return m.E(cellTag, cell) }))
}

func htmlFinding(finding api.Finding, shown *figure) m.Node {
	if finding.Element == "" && finding.Detail == "" {
		return nil
	}
	words := m.E("div",
		m.If(finding.Element != "", m.E("p", m.E("bdi", finding.Element))),
		m.If(finding.Detail != "", m.E("p", m.E("bdi", finding.Detail))),
		m.If(finding.Selector != "", m.E("p", m.Class("soft"), m.E("code", finding.Selector))))
	if shown == nil {
		return m.E("li", words)
	}
	mark := fmt.Sprintf("left: %gpx; top: %gpx; width: %gpx; height: %gpx", shown.Mark.X, shown.Mark.Y, shown.Mark.Width, shown.Mark.Height)
	return m.E("li", words, m.E("figure",
		m.E("img", m.Attributes{"src": shown.Source, "alt": "The element on the page"}), m.E("span", m.Attributes{"style": mark})))
}
