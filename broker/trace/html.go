package trace

import (
	_ "embed"
	"fmt"

	m "tabwire/broker/api/markup"
)

//go:embed report.css
var reportStyle string

// HTML is a page that shows the traces side by side.
func (c Comparison) HTML() ([]byte, error) {
	sides := []Run{c.A, c.B}
	columns := func() []m.Node {
		return []m.Node{m.E("th", "Count"), m.E("th", "Errors"), m.E("th", "ms"), m.E("th", m.Class("text"), "Messages")}
	}
	return m.Page("Two CDP traces", reportStyle,
		m.E("div", m.Class("sides"), m.Each(sides, Run.summary)),
		m.E("h2", "Methods"),
		m.E("p", "Marked rows differ in count or in errors."),
		m.E("table",
			m.E("tr", m.E("td"), m.Each(sides, func(run Run) m.Node { return m.E("th", m.Attributes{"colspan": "4"}, m.Class("text"), run.File) })),
			m.E("tr", m.E("th", m.Class("text"), "Method"), columns(), columns()),
			m.Each(c.Methods, methodRow)),
		m.E("h2", "Commands in order"),
		m.E("div", m.Class("sides"), m.Each(sides, Run.timeline)))
}

func (r Run) summary() m.Node {
	counts := fmt.Sprintf("commands: %d, events: %d, errors: %d, %.0f ms", r.Commands, r.Events, r.Errors, r.Milliseconds)
	return m.E("p", m.E("b", r.File), m.E("br"), counts)
}

func (r Run) timeline() m.Node {
	return m.E("table",
		m.E("tr", m.E("th", "At, ms"), m.E("th", m.Class("text"), "Method"), m.E("th", "Took, ms")),
		m.Each(r.steps, func(s *step) m.Node {
			return m.E("tr",
				m.E("td", fmt.Sprintf("%.0f", s.At)),
				m.E("td", m.Class("text"), s.Method, " ", m.E("span", m.Class("error"), s.Error)),
				m.E("td", fmt.Sprintf("%.1f", s.Took)))
		}))
}

func methodRow(method Method) m.Node {
	var marked m.Attributes
	if method.Differs() {
		marked = m.Class("differs")
	}
	return m.E("tr", marked, m.E("th", m.Class("text"), method.Name), method.A.cells(), method.B.cells())
}

func (u Use) cells() []m.Node {
	return []m.Node{
		m.E("td", u.Count), m.E("td", u.Failed), m.E("td", fmt.Sprintf("%.0f", u.Milliseconds)),
		m.E("td", m.Class("text error"),
			m.Each(u.Errors, func(message string) m.Node { return m.E("div", message) }),
			m.If(u.Unanswered > 0, m.E("div", u.Unanswered, " with no reply"))),
	}
}
